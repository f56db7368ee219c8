//! The kernel's record is aligned to 16 bytes, but the launch passes two words that are aligned to 8.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, align(16))]
struct Pair(u64, u64);

#[kernel]
fn digits(_: Block<32>, k: u64, pair: Pair, out: Output<[u64]>) {
    out.fill(|_| 100 * k + 10 * pair.0 + pair.1);
}

fn run(device: &Device, out: &mut Buffer<[u64]>) {
    device.launch(digits, Launch::Threads(1), (1, [2_u64, 3], out)).unwrap();
}

fn main() {}
