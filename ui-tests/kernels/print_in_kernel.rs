//! `println!` needs the host's standard output.

use warpsafe::prelude::*;

#[kernel]
fn copy(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    println!("a thread starts");
    out.set(Thread, input.get_or(block.grid().thread(), 0));
}

fn main() {}
