//! Kernels that make pictures.

use super::*;
use warpsafe_examples::graphics::{self, Sphere};

pub fn resize(bench: &Bench, side: usize) -> Result<Measured> {
    let from = side * 5 / 7;
    let image =
        bench.random(from * from, |random| Vec4::new(random.u32(..).to_le_bytes()))?.matrix(from, from)?;
    let mut out = bench.poisoned(side * side)?.matrix(side, side)?;
    let arguments = &[Buffer(&image.theirs), Word(from as u32), Buffer(&out.theirs), Word(side as u32)];
    let measured = bench.race(
        |device| device.launch(graphics::resize, out.ours.tiles(32, 32), (&image.ours, &mut out.ours)),
        Twin { name: "resize", grid: (side.div_ceil(32), side.div_ceil(32)), block: 256, arguments },
        Work { bytes: 4 * (from * from + side * side), flops: 0 },
    )?;
    bench.compare(&out).map(|()| measured)
}

pub fn trace(bench: &Bench, len: usize) -> Result<Measured> {
    let count = 64 - len % 2 * 5;
    let sphere =
        |random: &mut Rng| Sphere { centre: from_fn(|_| 10.0 * float(random)), radius: random.f32() };
    let (spheres, rays) =
        (bench.random(count, sphere)?, bench.random(len, |random| from_fn(|_| float(random)))?);
    let mut depths = bench.poisoned(len)?;
    let arguments = &[
        Buffer(&spheres.theirs),
        Word(count as u32),
        Buffer(&rays.theirs),
        Size(len),
        Buffer(&depths.theirs),
    ];
    let measured = bench.race(
        |device| {
            device.launch(
                graphics::trace,
                Launch::Threads(len),
                (&spheres.ours, &rays.ours, &mut depths.ours),
            )
        },
        Twin { name: "trace", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 16 * len, flops: 14 * count * len },
    )?;
    bench.compare(&depths).map(|()| measured)
}
