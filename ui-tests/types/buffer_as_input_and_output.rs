//! One buffer is passed both as the input, which must not change, and as the output.

use warpsafe::prelude::*;

#[kernel]
fn add_ten(_: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
    out.fill(|i| input[i] + 10);
}

fn run(device: &Device, mut values: Buffer<[i32]>) {
    device.launch(add_ten, Launch::Threads(4), (&values, &mut values)).unwrap();
}

fn main() {}
