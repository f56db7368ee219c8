//! The helper names the memory that it reads.

use warpsafe::prelude::*;

fn square(numbers: Shared<[i32; 10]>, i: usize) -> i32 {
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
