//! The helpers ask about the block, so all its threads get one answer.

use warpsafe::prelude::*;

fn position(block: Block<64>) -> usize {
    block.index() * 64
}

fn has_work(block: Block<64>, len: usize) -> bool {
    position(block) < len
}

#[kernel]
fn reverse(block: Block<64>, input: Global<[i32]>, out: Output<[i32]>) {
    let (start, out) = out.chunk(block, 64);
    let tile = block.shared::<[i32; 64]>(|i| input.get_or(start + i, 0));
    if has_work(block, input.len()) {
        let tile = block.sync(&tile);
        out.fill(|i| tile[63 - i]);
    }
}

fn main() {}
