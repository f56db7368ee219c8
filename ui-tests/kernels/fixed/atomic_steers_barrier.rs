//! One thread draws a ticket for the block, and shares it through a box.

use warpsafe::prelude::*;

#[kernel]
fn work(block: Block<64>, jobs: usize, next: Output<[usize]>) {
    let next = next.atomic();
    let mut tile = block.shared::<[usize; 64]>(|_| 0);
    loop {
        let ticket = block.shared::<[usize; 1]>(|_| next[0].add(1));
        let job = block.sync(&ticket)[0];
        if job >= jobs {
            break;
        }
        block.sync(&mut tile).fill(|i| job + i);
    }
}

fn main() {}
