use warpsafe::prelude::*;

#[kernel]
fn serve(block: Block<64>, rounds: Output<[u32]>) {
    let (rounds, mut tile) = (rounds.atomic(), block.shared::<[u32; 64]>(|_| 0));
    loop {
        let round = rounds[0].add(1);
        block.sync(&mut tile).fill(|i| if i < 3 { round } else { 0 });
    }
}

fn main() {}
