//! The output holds the values.

use warpsafe::prelude::*;

#[kernel]
fn publish(block: Block<32>, out: Output<[[i32; 10]]>) {
    let numbers = block.shared::<[i32; 10]>(|i| i as i32 + 1);
    let numbers = block.sync(&numbers);
    out.set(block, std::array::from_fn(|i| numbers[i]));
}

fn main() {}
