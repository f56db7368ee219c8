//! The launch gives the length in elements, and the bytes follow from the type.

use warpsafe::prelude::*;

#[kernel]
fn count(block: Block<32>, out: Output<[usize]>, room: DynShared<usize>) {
    let (start, out) = out.chunk(block, room.len());
    let staged = room.init(|i| start.0 + i + 1);
    let staged = block.sync(&staged);
    out.fill(|i| staged[i]);
}

fn main() -> Result<(), warpsafe::Error> {
    let device = Device::best()?;
    let mut out = device.zeros::<usize>(32)?;
    device.launch(count, Launch::Blocks(4), (&mut out, SharedLen(8)))
}
