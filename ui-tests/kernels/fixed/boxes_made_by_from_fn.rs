//! Each stage has a call of its own.

use warpsafe::prelude::*;

#[kernel]
fn stages(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let stage = |k: usize| block.shared::<[i32; 64]>(|i| input[64 * k + i]);
    let stages: [_; 2] = [stage(0), stage(1)];
    let (first, second) = block.sync((&stages[0], &stages[1]));
    out.set(Thread, first[0] + second[0]);
}

fn main() {}
