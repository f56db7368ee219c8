//! The helper has one thread for each of 64 elements, but the block was cut to 32 threads.

use warpsafe::prelude::*;

fn double(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let (start, out) = out.chunk(block, 64);
    let (i, mut element) = out.mine();
    *element = 2 * input[start + i];
}

#[kernel]
fn doubles(block: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    double(block, input, out);
}

fn main() {}
