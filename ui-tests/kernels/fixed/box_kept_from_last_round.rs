//! Two boxes are allocated before the loop, and change places in it.

use warpsafe::prelude::*;

#[kernel]
fn smooth(block: Block<64>, rounds: usize, out: Output<[f32]>) {
    let mut old = block.shared::<[f32; 64]>(|i| i as f32);
    let mut new = block.shared::<[f32; 64]>(|_| 0.0);
    for _ in 0..rounds {
        let (cells, next) = block.sync((&old, &mut new));
        next.fill(|i| (cells[i] + cells[63 - i]) / 2.0);
        std::mem::swap(&mut old, &mut new);
    }
    out.set(Thread, block.sync(&old)[block.thread()]);
}

fn main() {}
