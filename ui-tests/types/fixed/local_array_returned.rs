//! The helper returns the array by value.

use warpsafe::prelude::*;

fn triple(x: f32, y: f32, z: f32) -> [f32; 3] {
    let values = [x, y, z];
    values
}

#[kernel]
fn sums(_: Block<32>, out: Output<[[f32; 3]]>) {
    out.fill(|GridIndex(t)| {
        let (a, b) = (triple(t as f32, t as f32 + 1.0, t as f32 + 2.0), triple(10.0, 20.0, 30.0));
        [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
    });
}

fn main() {}
