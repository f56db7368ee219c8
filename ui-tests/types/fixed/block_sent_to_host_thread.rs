//! Only a number goes to that thread.

use warpsafe::prelude::*;

fn report(block: Block<32>) {
    let index = block.index();
    std::thread::spawn(move || println!("{index}"));
}

fn main() {}
