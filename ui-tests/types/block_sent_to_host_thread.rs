//! The block's handle goes to a thread of the host, which is in no block.

use warpsafe::prelude::*;

fn report(block: Block<32>) {
    std::thread::spawn(move || println!("{}", block.index()));
}

fn main() {}
