use warpsafe::prelude::*;

#[kernel]
fn histogram(block: Block<64>, input: Global<[u8]>, out: Output<[u32]>) {
    let mut bins = block.shared::<[u32; 4]>(|_| 0);
    block.sync(&mut bins).atomic()[input[block.thread()] as usize % 4].add(1);
    let bins = block.sync(&bins);
    out.chunk(block, 4).1.fill(|i| bins[i]);
}

fn main() {}
