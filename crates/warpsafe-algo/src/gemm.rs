//! The product of two 16-bit matrices on Hopper's tensor cores. Each block stays for many tiles of the result, so that
//! the loads for one overlap the stores of the one before.

use crate::tile::window;
use crate::{Algorithms, Function, Result, check};
use warpsafe::WholeGroups;
use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, Half, Swizzled, TensorMap, TensorMapMut};

/// The depth of a stage: one swizzle wide.
const DEPTH: usize = 64;

impl Algorithms<'_> {
    /// Sets `c` to the product of `a` and `b`, which are `f16` or `bf16`. The sums are `f32`, and are rounded once.
    ///
    /// It needs an `sm_90` GPU, or the CPU. A matrix whose rows do not start at multiples of 16 bytes is copied first.
    #[track_caller]
    pub fn gemm<T: Half>(
        &self,
        a: &Buffer<Matrix<T>>,
        b: &Buffer<Matrix<T>>,
        c: &mut Buffer<Matrix<T>>,
    ) -> Result {
        self.gemm_fused(a, b, &*self.scratch::<[u8; 0]>(b.cols())?, |sum, _| sum, c)
    }

    /// As [`gemm`](Self::gemm), but each element is `epilogue(sum, columns[j])`, where `j` is its column.
    ///
    /// `columns` holds a bias, a scale, or any other plain data. Past the edges of `c`, `epilogue` also sees sums that are
    /// not stored.
    #[track_caller]
    pub fn gemm_fused<T: Half, E: DeviceCopy>(
        &self,
        a: &Buffer<Matrix<T>>,
        b: &Buffer<Matrix<T>>,
        columns: &Buffer<[E]>,
        epilogue: impl Fn(f32, E) -> f32 + Function,
        c: &mut Buffer<Matrix<T>>,
    ) -> Result {
        check::sides("b", b, (a.cols(), b.cols()))?;
        check::sides("c", c, (a.rows(), b.cols()))?;
        check::length("columns", columns, b.cols(), "b")?;
        let processors = self.device.properties().processors;
        let band: usize = std::env::var("BAND").map_or(16, |it| it.parse().unwrap());
        macro_rules! launch {
            ($blocks:literal, $threads:literal, $rows:literal, $cols:literal, $piece:literal, $stages:literal, $depth:literal) => {{
                let stacks = c.rows().div_ceil($blocks * $rows) * c.cols().div_ceil($cols);
                let size = Launch::Blocks(stacks.min(processors.div_ceil($blocks)) * $blocks);
                let kernel = gemm::<$blocks, $threads, $rows, $cols, $piece, $stages, $depth, T, E, _>;
                self.device.launch(kernel, size, (a, b, columns, epilogue, band, c))
            }};
        }
        match std::env::var("V").map_or(0, |it| it.parse().unwrap()) {
            0 => launch!(2, 384, 128, 256, 128, 4, 64),
            1 => launch!(2, 384, 128, 256, 256, 3, 64),
            2 => launch!(1, 384, 128, 256, 128, 4, 64),
            3 => launch!(1, 384, 128, 128, 128, 6, 64),
            4 => launch!(1, 256, 64, 64, 64, 6, 128),
            _ => launch!(1, 256, 64, 32, 32, 8, 128),
        }
    }
}

// ANCHOR: kernel
#[kernel(architecture = "sm_90a")]
fn gemm<
    const BLOCKS: usize,
    const THREADS: usize,
    const ROWS: usize,
    const COLS: usize,
    const PIECE: usize,
    const STAGES: usize,
    const DEPTH: usize,
    T,
    E,
    F,
>(
    cluster: Cluster<BLOCKS, THREADS>,
    a: TensorMap<Swizzled<T, ROWS, DEPTH>>,
    b: TensorMap<Swizzled<T, DEPTH, COLS>>,
    columns: Global<[E]>,
    epilogue: Closure<F>,
    band: usize,
    c: TensorMapMut<Swizzled<T, 64, PIECE>>,
) where
    T: Half,
    E: DeviceCopy,
    F: Fn(f32, E) -> f32 + Function,
    Cluster<BLOCKS, THREADS>: WholeGroups,
{
    let (tiles, depth) = (c.deal::<ROWS, COLS>(cluster, band), a.cols());
    let (order, steps) = (tiles.order(), depth.div_ceil(DEPTH));
    let (mut turn, mut k, mut corner) = (0, depth, (0, 0));
    let sources = |_| {
        if k >= depth {
            (corner, turn, k) = (order.corner(turn), turn + 1, 0);
        }
        k += DEPTH;
        (a.tile(corner.0, k - DEPTH), b.tile(k - DEPTH, corner.1).multicast())
    };
    cluster.pipeline::<STAGES, _>(order.len() * steps, sources).in_roles(|group, stages| {
        tiles.store(group, |(_, left), mut outbox| {
            let mut sums = Accumulator::<64, COLS, _>::zero(group);
            for _ in 0..steps {
                warpsafe::unroll::<1>();
                stages.next(|(a, b)| group.mma(&mut sums, a.part::<64, DEPTH>(group.index(), 0), b));
            }
            for piece in 0..COLS / PIECE {
                let (own, pad) = (window(columns, left + piece * PIECE, PIECE), columns[0]);
                outbox.send(&sums.columns::<PIECE>(piece).map_columns(|col| own.get_or(col, pad), *epilogue));
            }
        });
    });
}
// ANCHOR_END: kernel
