use warpsafe::prelude::*;

#[allow(unconditional_recursion)]
fn retry(attempt: u32, log: &Atomic<u32>) -> ! {
    log.set(attempt);
    retry(attempt.wrapping_add(1), log)
}

#[kernel]
fn start(block: Block<64>, log: Output<[u32]>) {
    let (log, tile) = (log.atomic(), block.shared::<[u32; 64]>(|i| i as u32));
    if block.index() < 3 {
        retry(0, &log[0]);
    }
    log[1].add(block.sync(&tile)[0]);
}

fn main() {}
