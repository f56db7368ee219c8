//! Each lane pairs the elements at its own stride, so two lanes can get one element.

use warpsafe::prelude::*;

#[kernel]
fn exchange(block: Block<32>, strides: Global<[usize]>) {
    let warp = block.warp();
    let mut values = warp.shared::<[usize; 64]>(|i| i);
    let stride = strides[warp.thread()];
    for (_, [mut a, mut b]) in warp.sync(&mut values).groups::<2>(stride) {
        std::mem::swap(&mut *a, &mut *b);
    }
}

fn main() {}
