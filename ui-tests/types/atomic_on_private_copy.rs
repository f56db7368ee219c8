//! The thread copies the counter to a variable of its own, where an atomic would change nothing.

use warpsafe::prelude::*;

#[kernel]
fn count(block: Block<64>, counters: Output<[i32]>) {
    let counters = counters.atomic();
    let counter = counters[block.thread() % 4];
    counter.add(1);
}

fn main() {}
