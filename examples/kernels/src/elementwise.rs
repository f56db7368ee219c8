//! Kernels in which each element stands alone.

use warpsafe::prelude::*;

/// Correct for any launch size, since `each` is a grid-stride loop.
#[kernel]
pub fn saxpy(_: Block<256>, a: f32, x: Global<[f32]>, y: Output<[f32]>) {
    for (i, mut y) in y.each() {
        *y += a * x[i];
    }
}

/// Four floats, moved by one 16-byte access.
pub type F4 = Vec4<f32>;

/// `a * x + y`, rounded once.
pub fn mul_add(a: f32, x: F4, y: F4) -> F4 {
    Vec4::from_fn(|k| a.mul_add(x[k], y[k]))
}

/// The same grid-stride loop with 16-byte accesses.
#[kernel]
pub fn saxpy4(block: Block<256>, a: f32, x: Global<[F4]>, y: Output<[F4]>) {
    for ((_, x), (_, mut y)) in x.each(block.grid()).zip(y.each()) {
        *y = mul_add(a, x, *y);
    }
}
