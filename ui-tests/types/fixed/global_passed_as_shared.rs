//! The helper names the memory that it reads.

use warpsafe::prelude::*;

fn square(numbers: Global<[i32]>, i: usize) -> i32 {
    numbers[i] * numbers[i]
}

#[kernel]
fn squares(block: Block<32>, numbers: Global<[i32]>, out: Output<[i32]>) {
    let (_, out) = out.chunk(block, 10);
    out.fill(|i| square(numbers, i));
}

fn main() {}
