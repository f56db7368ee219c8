//! The output would hold shared pointers, which mean nothing outside their block.

use warpsafe::prelude::*;

#[kernel]
fn publish(block: Block<32>, out: Output<[Shared<[i32; 10]>]>) {
    let numbers = block.shared::<[i32; 10]>(|i| i as i32 + 1);
    let numbers = block.sync(&numbers);
    out.set(block, numbers);
}

fn main() {}
