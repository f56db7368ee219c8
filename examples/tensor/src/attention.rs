//! The forward pass of attention, `softmax(Q Kᵀ / √D) V`, which never stores the scores.
//!
//! Each matrix has a row for each position in the sequence, and `D` columns for each head of each batch.

use half::bf16;
use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, PerRow, Swizzled, TensorMap, TensorMapMut};
use warpsafe::{Error, fast};

/// The queries of a block, and the keys of a step.
const SIDE: usize = 128;

/// A matrix of positions by heads.
pub type Heads = Buffer<Matrix<bf16>>;

/// Sets `out` to the attention of heads of size `D`, which is 64 or 128. If `CAUSAL`, a position sees no later one.
#[track_caller]
pub fn attention<const D: usize, const CAUSAL: bool>(
    device: &Device,
    [q, k, v]: [&Heads; 3],
    out: &mut Heads,
) -> Result<(), Error> {
    for (name, matrix) in [("q", q), ("k", k), ("v", v)] {
        if (matrix.rows(), matrix.cols()) != (out.rows(), out.cols()) || !matrix.cols().is_multiple_of(D) {
            return Err(Error::Argument {
                name,
                problem: format!("must have the sides of `out`, in whole heads of {D} columns"),
            });
        }
    }
    device.launch(forward::<D, CAUSAL>, out.tiles(SIDE, D), (q, k, v, out))
}

// ANCHOR: kernel
#[kernel(architecture = "sm_90a")]
fn forward<const D: usize, const CAUSAL: bool>(
    block: Block<384>,
    q: TensorMap<Swizzled<bf16, SIDE, D>>,
    k: TensorMap<Swizzled<bf16, SIDE, D>>,
    v: TensorMap<Swizzled<bf16, SIDE, D>>,
    out: TensorMapMut<Swizzled<bf16, 64, D>>,
) {
    // One tile for each block, head after head, so that a head's keys stay in the cache.
    let tiles = out.deal::<SIDE, D>(block, usize::MAX);
    let ((top, head), len) = (tiles.order().corner(0), k.rows());
    let q = block.copy(q.tile(top, head));
    let q = block.sync(&q);
    let steps = if CAUSAL { top / SIDE + 1 } else { len.div_ceil(SIDE) };
    let scale = std::f32::consts::LOG2_E / (D as f32).sqrt();

    let sources = |step| (k.tile(step * SIDE, head), v.tile(step * SIDE, head));
    block.pipeline::<2, _>(steps, sources).in_roles(|group, stages| {
        tiles.store(group, |(first, _), mut outbox| {
            let q = q.part::<64, D>(group.index(), 0);
            let mut sums = Accumulator::<64, D, _>::zero(group);
            let (mut most, mut total) = (PerRow::splat(group, f32::NEG_INFINITY), PerRow::splat(group, 0.0));
            for step in 0..steps {
                warpsafe::unroll::<1>();
                stages.next(|(k, v)| {
                    let mut scores = group.product(q, k.transposed());
                    if step + 1 == steps {
                        let seen = |row| if CAUSAL { first % SIDE + row + 1 } else { len - step * SIDE };
                        scores = scores
                            .map_at(|(row, col), x| if col < seen(row) { x } else { f32::NEG_INFINITY });
                    }
                    // All so far was weighed against the old maximum, and shrinks to fit the new one.
                    let new = scores.reduce_rows(f32::max).zip(&most, |x, most| most.max(x * scale));
                    let shrink = most.zip(&new, |old, new| fast::exp2(old - new));
                    let weights = scores.map_rows(&new, |x, most| fast::exp2(x.mul_add(scale, -most)));
                    sums = sums.map_rows(&shrink, |sum, by| sum * by);
                    let added = group.mma_while(&mut sums, &weights.to_fragment(), v, || {
                        weights.reduce_rows(|a, b| a + b)
                    });
                    (most, total) =
                        (new, total.zip(&shrink, |total, by| total * by).zip(&added, |a, b| a + b));
                });
            }
            outbox.send(&sums.map_rows(&total.map(f32::recip), |sum, by| sum * by));
        });
    });
}
// ANCHOR_END: kernel

/// One row of one head, as the formula has it, from matrices of `cols` columns.
pub fn plain_row<const D: usize>(
    [q, k, v]: [&[bf16]; 3],
    cols: usize,
    (row, head): (usize, usize),
    is_causal: bool,
) -> [f64; D] {
    let at = |matrix: &[bf16], row: usize, col: usize| matrix[row * cols + head * D + col].to_f64();
    let score = |key| (0..D).map(|col| at(q, row, col) * at(k, key, col)).sum::<f64>() / (D as f64).sqrt();
    let weights =
        Vec::from_iter((0..if is_causal { row + 1 } else { k.len() / cols }).map(|key| score(key).exp()));
    let total: f64 = weights.iter().sum();
    std::array::from_fn(|col| {
        weights.iter().enumerate().map(|(key, weight)| weight * at(v, key, col)).sum::<f64>() / total
    })
}
