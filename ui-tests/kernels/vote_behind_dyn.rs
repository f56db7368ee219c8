//! The trait object is chosen at run time, so the build cannot follow the call to its vote.

use warpsafe::prelude::*;

trait Test {
    fn passes(&self, warp: Warp, value: i32) -> bool;
}

struct Own;
struct Anyone;

impl Test for Own {
    fn passes(&self, _: Warp, value: i32) -> bool {
        value > 0
    }
}

impl Test for Anyone {
    fn passes(&self, warp: Warp, value: i32) -> bool {
        warp.any(value > 0)
    }
}

#[kernel]
fn apply(block: Block<32>, together: bool, input: Global<[i32]>, out: Output<[bool]>) {
    let (warp, value) = (block.warp(), input[block.thread()]);
    let test: &dyn Test = if together { &Anyone } else { &Own };
    out.set(Thread, test.passes(warp, value));
}

fn main() {}
