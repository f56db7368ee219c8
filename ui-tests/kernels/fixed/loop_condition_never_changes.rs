use warpsafe::prelude::*;

#[kernel]
fn count(block: Block<64>, total: Output<[u32]>) {
    let (total, tile) = (total.atomic(), block.shared::<[u32; 64]>(|i| i as u32));
    if block.thread() < 3 {
        total[0].add(1);
    }
    total[1].add(block.sync(&tile)[0]);
}

fn main() {}
