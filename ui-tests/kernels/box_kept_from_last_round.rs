//! Each round allocates a box and keeps the last round's, but one call has only one address.

use warpsafe::prelude::*;

#[kernel]
fn smooth(block: Block<64>, rounds: usize, out: Output<[f32]>) {
    let mut old = block.shared::<[f32; 64]>(|i| i as f32);
    for _ in 0..rounds {
        let cells = block.sync(&old);
        let new = block.shared(|i| (cells[i] + cells[63 - i]) / 2.0);
        old = new;
    }
    out.set(Thread, block.sync(&old)[block.thread()]);
}

fn main() {}
