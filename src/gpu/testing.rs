//! What the tests of any shader need.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::adapter::{Adapter, AdapterKind, adapters};
use super::faults::Faults;

/// The best adapter, with these faults.
pub fn adapter_with(faults: &Faults) -> Adapter {
    Adapter { faults: faults.clone(), ..adapters()[0].clone() }
}

/// The same, taken for a discrete card whatever it is.
pub fn card_with(faults: &Faults) -> Adapter {
    let mut adapter = adapter_with(faults);
    (adapter.identity.kind, adapter.identity.is_conformant) = (AdapterKind::Discrete, true);
    adapter
}

fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// Asserts that `source` needs no optional feature and translates to SPIR-V, MSL and HLSL. The
/// SPIR-V goes through `spirv-val`, which must be installed where `PLYFORGE_SPIRV_VAL` is set.
pub fn assert_portable(source: &str) {
    let module = parse(source);
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));

    let metal = msl::Options { lang_version: (2, 1), ..Default::default() };
    msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
    hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
        .write(&module, &info, None)
        .unwrap();
    assert_valid_spirv(&spv::write_vec(&module, &info, &Default::default(), None).unwrap());
}

fn assert_valid_spirv(words: &[u32]) {
    let mut command = Command::new("spirv-val");
    let mut child = match command.args(["--target-env", "vulkan1.1", "-"]).stdin(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound && std::env::var_os("PLYFORGE_SPIRV_VAL").is_none() => return,
        spawned => spawned.expect("cannot run spirv-val"),
    };
    child.stdin.take().unwrap().write_all(bytemuck::cast_slice(words)).unwrap();
    assert!(child.wait().unwrap().success(), "spirv-val refuses the module");
}

/// The size of the struct `name` as naga lays it out, and the offset of each member.
pub fn layout_of(source: &str, name: &str) -> (usize, Vec<(String, usize)>) {
    let module = parse(source);
    let found = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name));
    let Some((_, naga::Type { inner: naga::TypeInner::Struct { members, span }, .. })) = found else {
        panic!("no struct {name}");
    };
    let offsets = members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    (*span as usize, offsets.collect())
}

/// `assert_layout!(source, Type { every, field })`: the Rust and WGSL structs of that name agree.
macro_rules! assert_layout {
    ($source:expr, $name:ident { $($field:ident),+ }) => {
        assert_eq!(
            $crate::gpu::testing::layout_of($source, stringify!($name)),
            (size_of::<$name>(), vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field))),+]),
        )
    };
}
pub(crate) use assert_layout;
