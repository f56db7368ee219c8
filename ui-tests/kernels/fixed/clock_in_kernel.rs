//! The line is left out of the device build, and runs only on the CPU.

use warpsafe::prelude::*;

#[kernel]
fn copy(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    #[cfg(not(warpsafe_gpu))]
    let _started = std::time::Instant::now();
    out.set(Thread, input.get_or(block.grid().thread(), 0));
}

fn main() {}
