//! A first kernel: it reverses each run of 256 numbers, through shared memory.

use warpsafe::prelude::*;

#[kernel]
fn reverse(block: Block<256>, input: Global<[i32]>, out: Output<[i32]>) {
    let (start, out) = out.chunk(block, 256);
    let tile = block.shared::<[i32; 256]>(|i| input.get_or(start + i, 0));
    let tile: Shared<[i32; 256]> = block.sync(&tile); // the barrier is the only way in
    out.fill(|i| tile[255 - i]);
}

fn main() -> Result<(), warpsafe::Error> {
    let device = Device::best()?;
    let input = device.upload(&Vec::from_iter(0..512))?;
    let mut out = device.zeros(512)?;
    device.launch(reverse, Launch::Threads(512), (&input, &mut out))?;
    println!("{:?}", &device.download(&out)?[..4]);
    Ok(())
}
