//! Rows on their way to a device, which any number of threads write straight into its staging buffers.

use std::ops::Range;

use parking_lot::Mutex;
use plyforge_core::backend::Stop;

use super::device::Device;

/// A table of `N` columns, each bound for a buffer of its own. It grows in blocks, which are kept for reuse.
pub struct Staging<const N: usize> {
    device: Device,
    /// The bytes of a cell in each column.
    widths: [usize; N],
    block_rows: usize,
    filled: Mutex<Filled>,
}

#[derive(Default)]
struct Filled {
    /// Each holds its part of one column after another.
    blocks: Vec<wgpu::Buffer>,
    rows: usize,
}

impl<const N: usize> Staging<N> {
    /// Widths are multiples of 8.
    pub fn new(device: &Device, widths: [usize; N], block_rows: usize) -> Staging<N> {
        Staging { device: device.clone(), widths, block_rows, filled: Mutex::default() }
    }

    pub fn rows(&self) -> usize {
        self.filled.lock().rows
    }

    pub fn append(&self, columns: [&[u8]; N]) -> Result<(), Stop> {
        let mut filled = self.filled.lock();
        let rows = filled.rows..filled.rows + columns[0].len() / self.widths[0];
        while filled.blocks.len() * self.block_rows < rows.end {
            filled.blocks.push(self.device.mapped((self.block_rows * self.widths.iter().sum::<usize>()) as u64)?);
        }
        filled.rows = rows.end;
        let spans = self.spans(&filled.blocks, rows);
        drop(filled);
        for Span { block, column, in_block, offset } in spans {
            let source = &columns[column][offset as usize..][..(in_block.end - in_block.start) as usize];
            let target = block.get_mapped_range_mut(in_block);
            target.map_err(|error| self.device.failure(error))?.copy_from_slice(source);
        }
        Ok(())
    }

    /// Hands the rows over to the device.
    pub fn seal(&mut self) {
        self.used().iter().for_each(wgpu::Buffer::unmap);
    }

    /// Records a copy of some sealed `rows` to the start of `targets`.
    pub fn copy(&self, encoder: &mut wgpu::CommandEncoder, rows: Range<usize>, targets: [&wgpu::Buffer; N]) {
        for Span { block, column, in_block, offset } in self.spans(&self.filled.lock().blocks, rows) {
            encoder.copy_buffer_to_buffer(
                &block,
                in_block.start,
                targets[column],
                offset,
                in_block.end - in_block.start,
            );
        }
    }

    /// Makes it empty and writable again, once all its copies have finished. A map that fails shows at the next write.
    pub fn reopen(&mut self) -> Result<(), Stop> {
        self.used().iter().for_each(|block| block.map_async(wgpu::MapMode::Write, .., drop));
        self.filled.get_mut().rows = 0;
        self.device.wait(None)
    }

    fn used(&mut self) -> &[wgpu::Buffer] {
        let Filled { blocks, rows } = self.filled.get_mut();
        &blocks[..rows.div_ceil(self.block_rows)]
    }

    fn spans(&self, blocks: &[wgpu::Buffer], rows: Range<usize>) -> Vec<Span> {
        let (mut spans, mut row) = (Vec::new(), rows.start);
        while row < rows.end {
            let (block, first) = (&blocks[row / self.block_rows], row % self.block_rows);
            let (count, mut column_start) = ((rows.end - row).min(self.block_rows - first), 0);
            for (column, width) in self.widths.into_iter().enumerate() {
                let in_block = (column_start + first * width) as u64..(column_start + (first + count) * width) as u64;
                spans.push(Span {
                    block: block.clone(),
                    column,
                    in_block,
                    offset: ((row - rows.start) * width) as u64,
                });
                column_start += self.block_rows * width;
            }
            row += count;
        }
        spans
    }
}

/// The part of some rows' column that lies in one block.
struct Span {
    block: wgpu::Buffer,
    column: usize,
    in_block: Range<u64>,
    /// From the first of those rows, in bytes.
    offset: u64,
}
