//! Kernels that look for the best match.

use super::*;
use warpsafe_examples::search;

pub fn nearest_centroid(bench: &Bench, len: usize) -> Result<Measured> {
    let (count, point) = (64 - len % 2 * 5, |random: &mut Rng| from_fn(|_| float(random)));
    let (points, centroids) = (bench.random(len, point)?, bench.random(count, point)?);
    let mut labels = bench.poisoned(len)?;
    let arguments = &[
        Buffer(&points.theirs),
        Size(len),
        Buffer(&centroids.theirs),
        Word(count as u32),
        Buffer(&labels.theirs),
    ];
    let measured = bench.race(
        |device| {
            let arguments = (&points.ours, &centroids.ours, &mut labels.ours);
            device.launch(search::nearest_centroid, Launch::Threads(len), arguments)
        },
        Twin { name: "nearest_centroid", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 36 * len, flops: 24 * count * len },
    )?;
    bench.compare(&labels).map(|()| measured)
}

pub fn lower_bounds(bench: &Bench, len: usize) -> Result<Measured> {
    let mut keys = Vec::from_iter((0..len / 16).map(|_| fastrand::u32(..)));
    keys.sort_unstable();
    let (keys, queries) = (bench.pair(&keys)?, bench.random(len, |random| random.u32(..))?);
    let mut ranks = bench.poisoned(len)?;
    let arguments =
        &[Buffer(&keys.theirs), Size(len / 16), Buffer(&queries.theirs), Size(len), Buffer(&ranks.theirs)];
    let measured = bench.race(
        |device| {
            device.launch(
                search::lower_bounds,
                Launch::Threads(len),
                (&keys.ours, &queries.ours, &mut ranks.ours),
            )
        },
        Twin { name: "lower_bounds", grid: (len.div_ceil(256), 1), block: 256, arguments },
        Work { bytes: 8 * len, flops: 0 },
    )?;
    bench.compare(&ranks).map(|()| measured)
}

pub fn edit_distance(bench: &Bench, len: usize) -> Result<Measured> {
    let (count, letter) = (20 + len % 2 * 3, |random: &mut Rng| random.u8(b'a'..=b'd'));
    let (pattern, words) =
        (bench.random(count, letter)?, bench.random(len, |random| from_fn(|_| letter(random)))?);
    let mut distances = bench.poisoned(len)?;
    let arguments = &[
        Buffer(&pattern.theirs),
        Word(count as u32),
        Buffer(&words.theirs),
        Size(len),
        Buffer(&distances.theirs),
    ];
    let measured = bench.race(
        |device| {
            let arguments = (&pattern.ours, &words.ours, &mut distances.ours);
            device.launch(search::edit_distance, Launch::Threads(len), arguments)
        },
        Twin { name: "edit_distance", grid: (len.div_ceil(128), 1), block: 128, arguments },
        Work { bytes: 20 * len, flops: 0 },
    )?;
    bench.compare(&distances).map(|()| measured)
}
