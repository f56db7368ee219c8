//! The helper's assembly is PTX.

use warpsafe::prelude::*;

fn pause() {
    // SAFETY: it only waits.
    unsafe { warpsafe::ptx!("nanosleep.u32 20;", cpu {}) }
}

#[kernel]
fn wait(_: Block<32>, flag: Output<[u32]>) {
    let flag = flag.atomic();
    while flag[0].get() == 0 {
        pause();
    }
}

fn main() {}
