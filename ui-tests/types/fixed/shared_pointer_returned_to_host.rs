//! The kernel copies the values to a buffer, which the host can download.

use warpsafe::prelude::*;

#[kernel]
fn numbers(block: Block<32>, out: Output<[i32]>) {
    let numbers = block.shared::<[i32; 10]>(|i| i as i32 + 1);
    let numbers = block.sync(&numbers);
    out.chunk(block, 10).1.fill(|i| numbers[i]);
}

fn main() {}
