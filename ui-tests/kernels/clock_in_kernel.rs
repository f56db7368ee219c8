//! A kernel may print, but reading the clock needs the operating system.

use warpsafe::prelude::*;

#[kernel]
fn copy(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let _started = std::time::Instant::now();
    out.set(Thread, input.get_or(block.grid().thread(), 0));
}

fn main() {}
