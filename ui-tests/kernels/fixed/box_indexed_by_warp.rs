//! The round picks the buffer, so the whole block agrees.

use warpsafe::prelude::*;

#[kernel]
fn step(block: Block<64>, round: usize, input: Global<[i32]>) {
    let mut pair = [block.shared::<[i32; 64]>(|i| input[i]), block.shared(|_| 0)];
    pair.swap(0, round % 2);
    let [old, new] = &mut pair;
    let (old, new) = block.sync((&*old, new));
    new.fill(|i| old[63 - i]);
}

fn main() {}
