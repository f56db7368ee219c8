//! Each thread reads its neighbours in the buffer that they are writing.

use warpsafe::prelude::*;

#[kernel]
fn relax(_: Block<32>, b: Global<[f32]>, x: Output<[f32]>) {
    let (next, x) = (x, x.read());
    next.fill(|GridIndex(i)| (b[i] + x.get_or(i.wrapping_sub(1), 0.0) + x.get_or(i + 1, 0.0)) / 2.0);
}

fn main() {}
