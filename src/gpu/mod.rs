//! The device layer: adapters, buffers, compiling, paced and proven submissions, and retries. It knows no chess.
//!
//! Every failure of a device, reported by its driver or not, comes out of here as `Stop::Device`.

mod adapter;
pub mod cache;
mod choice;
mod device;
mod directx;
#[cfg(test)]
pub mod faults;
mod pacer;
mod pipeline;
mod readback;
mod session;
mod source;
mod staging;
mod stream;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod transfer;
mod vulkan;

#[cfg(test)]
pub use adapter::AdapterKind;
pub use adapter::{Adapter, Identity, adapters, may_have_hardware};
pub use choice::{choose, choose_indices};
pub use device::Device;
pub use pipeline::{Access, MOST_WORKGROUPS, Pipeline, storage};
pub use session::{Attempts, Session};
pub use source::{WORKGROUP_SIZE, shader_source};
pub use staging::Staging;
pub use stream::{Dispatch, Finished, Stream};
