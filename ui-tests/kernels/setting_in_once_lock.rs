//! The host sets the scale in a `OnceLock`, but the GPU's copy of that would stay empty.

use std::sync::OnceLock;
use warpsafe::prelude::*;

static SCALE: OnceLock<f32> = OnceLock::new();

fn scaled(value: f32) -> f32 {
    value * SCALE.get().unwrap_or(&1.0)
}

#[kernel]
fn scale(_: Block<64>, input: Global<[f32]>, out: Output<[f32]>) {
    out.fill(|i| scaled(input[i]));
}

fn main() {}
