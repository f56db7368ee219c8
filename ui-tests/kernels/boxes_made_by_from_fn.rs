//! `from_fn` is a loop around one allocation, so all the stages would be the same memory.

use warpsafe::prelude::*;

#[kernel]
fn stages(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let stage = |k: usize| block.shared::<[i32; 64]>(|i| input[64 * k + i]);
    let stages: [_; 2] = std::array::from_fn(stage);
    let (first, second) = block.sync((&stages[0], &stages[1]));
    out.set(Thread, first[0] + second[0]);
}

fn main() {}
