//! The result goes to a second buffer.

use warpsafe::prelude::*;

#[kernel]
fn relax(_: Block<32>, b: Global<[f32]>, x: Global<[f32]>, next: Output<[f32]>) {
    next.fill(|GridIndex(i)| (b[i] + x.get_or(i.wrapping_sub(1), 0.0) + x.get_or(i + 1, 0.0)) / 2.0);
}

fn main() {}
