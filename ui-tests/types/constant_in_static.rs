//! The constant is a global symbol, as in CUDA, where two launches could each write it for themselves.

use warpsafe::prelude::*;

static WEIGHTS: std::sync::OnceLock<Constant<[f32; 4]>> = std::sync::OnceLock::new();

#[kernel]
fn weigh(_: Block<32>, out: Output<[f32]>) {
    let weights = WEIGHTS.get().unwrap();
    out.fill(|i| weights[i.0 % 4]);
}

fn main() {}
