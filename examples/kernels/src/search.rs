//! Kernels that look for the best match.

use std::array::from_fn;
use warpsafe::prelude::*;

/// A point in eight dimensions.
pub type Point = [f32; 8];

/// The position of the first of the centroids that are nearest to each point: a step of k-means.
#[kernel]
pub fn nearest_centroid(
    _: Block<256>,
    points: Global<[Point]>,
    centroids: Global<[Point]>,
    labels: Output<[u32]>,
) {
    labels.fill(|i| {
        let point = points[i];
        let (mut best, mut least) = (0, f32::INFINITY);
        for (label, centroid) in centroids.iter().enumerate() {
            let distance = point.iter().zip(centroid).fold(0.0, |sum, (a, b)| (a - b).mul_add(a - b, sum));
            if distance < least {
                (best, least) = (label as u32, distance);
            }
        }
        best
    });
}

/// How many of the sorted `keys` are less than each query.
#[kernel]
pub fn lower_bounds(_: Block<256>, keys: Global<[u32]>, queries: Global<[u32]>, ranks: Output<[u32]>) {
    ranks.fill(|i| {
        let query = queries[i];
        keys.partition_point(|&key| key < query) as u32
    });
}

/// A string of fixed length.
pub type Word = [u8; 16];

/// The Levenshtein distance from each word to `pattern`.
#[kernel]
pub fn edit_distance(_: Block<128>, pattern: Global<[u8]>, words: Global<[Word]>, distances: Output<[u32]>) {
    distances.fill(|i| {
        let word = words[i];
        let mut row: [u32; 17] = from_fn(|j| j as u32);
        for &letter in pattern.iter() {
            let mut diagonal = row[0];
            row[0] += 1;
            for j in 1..=16 {
                let replaced = diagonal + u32::from(word[j - 1] != letter);
                diagonal = row[j];
                row[j] = replaced.min(row[j].min(row[j - 1]) + 1);
            }
        }
        row[16]
    });
}
