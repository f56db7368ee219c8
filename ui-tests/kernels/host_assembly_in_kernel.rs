//! The helper's assembly is for the host's processor.

use warpsafe::prelude::*;

fn pause() {
    // SAFETY: it only waits.
    unsafe { std::arch::asm!("nop") }
}

#[kernel]
fn wait(_: Block<32>, flag: Output<[u32]>) {
    let flag = flag.atomic();
    while flag[0].get() == 0 {
        pause();
    }
}

fn main() {}
