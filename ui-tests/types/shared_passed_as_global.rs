//! The helper reads global memory, but it is given shared memory.

use warpsafe::prelude::*;

fn square(numbers: Global<[i32; 10]>, i: usize) -> i32 {
    numbers[i] * numbers[i]
}

#[kernel]
fn squares(block: Block<32>, out: Output<[i32]>) {
    let (_, out) = out.chunk(block, 10);
    let numbers = block.shared::<[i32; 10]>(|i| i as i32 + 1);
    let numbers = block.sync(&numbers);
    out.fill(|i| square(numbers, i));
}

fn main() {}
