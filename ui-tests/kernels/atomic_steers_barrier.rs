//! Each thread draws its own ticket, so they leave the loop in different rounds.

use warpsafe::prelude::*;

#[kernel]
fn work(block: Block<64>, jobs: usize, next: Output<[usize]>) {
    let next = next.atomic();
    let mut tile = block.shared::<[usize; 64]>(|_| 0);
    loop {
        let job = next[0].add(1);
        if job >= jobs {
            break;
        }
        block.sync(&mut tile).fill(|i| job + i);
    }
}

fn main() {}
