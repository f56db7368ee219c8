//! The helper returns a view of a box that ends with the helper, so its memory can be reused.

use warpsafe::prelude::*;

fn one_to_ten(block: Block<32>) -> Shared<'static, [i32; 10]> {
    let numbers = block.shared(|i| i as i32 + 1);
    block.sync(&numbers)
}

fn main() {}
