//! A loop that never ends is no excuse: in each round, only three threads reach the barrier.

use warpsafe::prelude::*;

#[kernel]
fn serve(block: Block<64>, rounds: Output<[u32]>) {
    let (rounds, mut tile) = (rounds.atomic(), block.shared::<[u32; 64]>(|_| 0));
    loop {
        let round = rounds[0].add(1);
        if block.thread() < 3 {
            block.sync(&mut tile).fill(|_| round);
        }
    }
}

fn main() {}
