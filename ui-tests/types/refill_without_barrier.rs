//! The next round fills the tile while slow threads may still be reading this round's.

use warpsafe::prelude::*;

#[kernel]
fn transpose(block: Block<256>, input: Global<Matrix<f32>>, out: Output<[f32]>) {
    let ((row, col), mut total) = (block.thread_2d::<16, 16>(), 0.0);
    let mut tile = block.shared::<Tile<f32, 16, 16>>(|_| 0.0);
    for round in 0..3 {
        tile.fill(|_| input[(16 * round + row, col)]);
        total += block.sync(&tile)[(col, row)];
    }
    out.set(Thread, total);
}

fn main() {}
