//! The helper reads shared memory, but it is given global memory.

use warpsafe::prelude::*;

fn square(numbers: Shared<[i32]>, i: usize) -> i32 {
    numbers[i] * numbers[i]
}

#[kernel]
fn squares(block: Block<32>, numbers: Global<[i32]>, out: Output<[i32]>) {
    let (_, out) = out.chunk(block, 10);
    out.fill(|i| square(numbers, i));
}

fn main() {}
