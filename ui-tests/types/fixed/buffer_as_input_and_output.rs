//! The kernel works in place, through one parameter.

use warpsafe::prelude::*;

#[kernel]
fn add_ten(_: Block<32>, values: Output<[i32]>) {
    values.each().for_each(|(_, mut value)| *value += 10);
}

fn run(device: &Device, mut values: Buffer<[i32]>) {
    device.launch(add_ten, Launch::Threads(4), (&mut values,)).unwrap();
}

fn main() {}
