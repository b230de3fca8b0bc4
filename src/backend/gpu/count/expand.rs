//! Making a level from the children of the one above it.

use plyforge_core::backend::Stop;

use super::blocks::Blocks;
use super::executor::Executor;
use super::level::DeviceLevel;
use super::pool::ShardSize;

impl Executor<'_> {
    /// Expands `blocks` of `parents` until they run out or the next level is full. By then all are measured.
    pub fn next_level(&mut self, parents: &DeviceLevel, blocks: &mut Blocks) -> Result<DeviceLevel, Stop> {
        let mut level = DeviceLevel::empty(parents.ply + 1);
        if self.plies.is_merged(level.ply) {
            self.merge_into(parents, blocks, &mut level)?;
        } else {
            level.shards = self.take(&[ShardSize::plain(self.sizes.fitting(blocks.all_children()))])?;
            let target = &mut level.shards[0];
            while self.has_blocks(blocks)?
                && let Some(chunk) = blocks.take(target.size.capacity - target.len)
            {
                self.expand(parents, &chunk, target, 0)?;
                target.len += chunk.children;
            }
            level.offered = target.len.into();
        }
        // A level that took no block would be asked for again and again.
        if level.offered == 0 {
            return Err(self.device.failure("the device reported more moves than positions can have"));
        }
        self.await_blocks(blocks, Blocks::is_measured).map(|()| level)
    }
}
