//! F4: squares in place through a shared tile, with a last block that is not full.
//!
//! The C++ swapped the grid's index with the block's and ran past the end. Here `chunk` cuts the
//! last block short, so there is no `if i < n` to put the barrier under. A square overflows from
//! 46341 on: a debug build reports that, and a release build wraps.

use warpsafe::prelude::*;

/// With a static tile. Barriers: 1.
#[kernel]
pub fn square(block: Block<256>, data: Output<[i32]>) {
    let mut data = data.chunk(block, 256).1.boxed();
    let input = block.sync(&data);
    let tile = block.shared::<[i32; 256]>(|i| input.get(i).map_or(0, |&x| x * x));
    let (tile, out) = block.sync((&tile, &mut data));
    out.fill(|i| tile[i]);
}

/// With a tile whose length the launch chooses: one block for each tile. Barriers: 1.
#[kernel]
pub fn square_dynamic(block: Block<256>, data: Output<[i32]>, room: DynShared<i32>) {
    let mut data = data.chunk(block, room.len()).1.boxed();
    let input = block.sync(&data);
    let tile = room.init(|i| input.get(i).map_or(0, |&x| x * x));
    let (tile, out) = block.sync((&tile, &mut data));
    out.fill(|i| tile[i]);
}
