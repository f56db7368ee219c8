//! The launch passes an `f32`.

use warpsafe::prelude::*;

#[kernel]
fn scale(_: Block<32>, factor: f32, values: Output<[f32]>) {
    values.each().for_each(|(_, mut value)| *value *= factor);
}

fn run(device: &Device, values: &mut Buffer<[f32]>) {
    device.launch(scale, Launch::Threads(4), (2.0_f32, values)).unwrap();
}

fn main() {}
