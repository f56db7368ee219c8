//! The forward pass of attention, `softmax(Q Kᵀ / √D) V`, which never stores the scores.
//!
//! Each matrix has a row for each position in the sequence, and `D` columns for each head of each batch.

use half::bf16;
use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, FragmentA, PerRow, Swizzled, TensorMap, TensorMapMut};
use warpsafe::{Error, fast};

/// The queries of a block, and the keys of a step.
const SIDE: usize = 128;

/// A matrix of positions by heads.
pub type Heads = Buffer<Matrix<bf16>>;

type Scores = Accumulator<64, SIDE, Warpgroup>;
type Rows = PerRow<64, Warpgroup>;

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
    let blocks = blocks::<CAUSAL>(out.rows().div_ceil(SIDE), out.cols() / D, device.properties().processors);
    device.launch(forward::<D, CAUSAL>, Launch::Blocks(blocks), (q, k, v, out))
}

/// A block that stays for many tiles loads one while it finishes another.
fn blocks<const CAUSAL: bool>(down: usize, heads: usize, processors: usize) -> usize {
    let tiles = down * heads;
    if !CAUSAL {
        return tiles.min(processors);
    }
    // A causal tile costs more the lower it is, so blocks stay only if each then meets every height.
    let is_coprime = |blocks: usize| (2..=blocks).all(|n| blocks % n + down % n > 0);
    let blocks = (1..=processors).rfind(|&blocks| is_coprime(blocks)).unwrap_or(1);
    if tiles.div_ceil(blocks) >= down { tiles.min(blocks) } else { tiles }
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
    // Head after head, so that a head's keys stay in the cache.
    let tiles = out.deal::<SIDE, D>(block, usize::MAX);
    let (order, len) = (tiles.order(), k.rows());
    let key_tiles = |row: usize| if CAUSAL { row / SIDE + 1 } else { len.div_ceil(SIDE) };
    let steps = (0..order.len()).map(|turn| 1 + 2 * key_tiles(order.corner(turn).0)).sum();

    // The keys go from last to first, one tile ahead of the values: Q, K2, K1, V2, K0, V1, V0.
    let (mut turn, mut left, mut keys, (mut top, mut head)) = (0, 0, 0, (0, 0));
    let sources = |_| {
        if left == 0 {
            ((top, head), turn) = (order.corner(turn), turn + 1);
            (keys, left) = (key_tiles(top), 2 * key_tiles(top));
            return q.tile(top, head);
        }
        left -= 1;
        match left + 1 == 2 * keys || left > 0 && left % 2 == 0 {
            true => k.tile((left - 1) / 2 * SIDE, head),
            false => v.tile(left.div_ceil(2) * SIDE, head),
        }
    };
    block.pipeline::<6, _>(steps, sources).in_roles(|group, stages| {
        tiles.store(group, |(first, _), mut outbox| {
            let q = stages.next(|q| FragmentA::load(group, q.part::<64, D>(group.index(), 0)));
            let seen = |row| if CAUSAL { first % SIDE + row + 1 } else { (len - 1) % SIDE + 1 };
            let scores = stages
                .next(|k| group.product(&q, k.transposed()))
                .map_at(|(row, col), x| if col < seen(row) { x } else { f32::NEG_INFINITY });
            let (mut softmax, mut sums) = (Softmax::<D>::new(group), Accumulator::<64, D, _>::zero(group));
            let mut weights = softmax.weigh(&scores).0.to_fragment();
            for _ in 1..key_tiles(first) {
                warpsafe::unroll::<1>();
                let scores = stages.next(|k| group.product(&q, k.transposed()));
                let (next, shrink) =
                    stages.next(|v| group.mma_while(&mut sums, &weights, v, || softmax.weigh(&scores)));
                (weights, sums) = (next.to_fragment(), sums.map_rows(&shrink, |sum, by| sum * by));
            }
            stages.next(|v| group.mma(&mut sums, &weights, v));
            outbox.send(&sums.map_rows(&softmax.total.map(f32::recip), |sum, by| sum * by));
        });
    });
}

/// Each row's largest score so far, and the total of its weights against that.
struct Softmax<const D: usize> {
    most: Rows,
    total: Rows,
}

impl<const D: usize> Softmax<D> {
    fn new(group: Warpgroup) -> Self {
        Self { most: PerRow::splat(group, f32::NEG_INFINITY), total: PerRow::splat(group, 0.0) }
    }

    /// The weights of `scores`, and how much all that was weighed before must shrink to fit them.
    fn weigh(&mut self, scores: &Scores) -> (Scores, Rows) {
        let scale = std::f32::consts::LOG2_E / (D as f32).sqrt();
        let most = scores.reduce_rows(f32::max).zip(&self.most, |x, old| old.max(x * scale));
        let shrink = self.most.zip(&most, |old, new| fast::exp2(old - new));
        let weights = scores.map_rows(&most, |x, most| fast::exp2(x.mul_add(scale, -most)));
        let added = weights.reduce_rows(|a, b| a + b);
        *self =
            Self { most, total: self.total.zip(&shrink, |total, by| total * by).zip(&added, |a, b| a + b) };
        (weights, shrink)
    }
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
