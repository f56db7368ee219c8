//! The product of two 16-bit matrices on Hopper's tensor cores. Each block stays for many tiles of the result, so that
//! the loads for one overlap the stores of the one before.

use crate::tile::window;
use crate::{Algorithms, Function, Result, check};
use warpsafe::WholeGroups;
use warpsafe::prelude::*;
use warpsafe::tensor::{Accumulator, Factor, Half, Swizzled, TensorMap, TensorMapMut};

/// An H100's. The order of adding follows from it, and so must not depend on the device.
const PROCESSORS: usize = 132;
/// The sides of the smallest tile, and the depth of its stages.
const SMALL: usize = 64;
const DEEP: usize = 128;
/// Sums are cut into parts only if each has this depth.
const MIN_PART: usize = 1024;
/// With so many tiles down, the large ones that run at once form a square, and so load the least.
const BAND: usize = 16;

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
        self.gemm_fused(a, b, &*self.scratch::<Nothing>(b.cols())?, unchanged, c)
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
        macro_rules! multiply {
            ([$blocks:expr, $threads:expr, $rows:expr, $cols:expr, $($more:expr),*], $cut:expr, $columns:expr, $epilogue:expr, $c:expr) => {{
                let stacks = $c.rows().div_ceil($blocks * $rows) * $c.cols().div_ceil($cols);
                let blocks = stacks.min(self.device.properties().processors.div_ceil($blocks)) * $blocks;
                let kernel = gemm::<$blocks, $threads, $rows, $cols, $($more,)* T, _, _, _>;
                self.device.launch(kernel, Launch::Blocks(blocks), (a, b, $cut, $columns, $epilogue, $c))
            }};
        }
        let (m, k, n) = (a.rows(), a.cols(), b.cols());
        let tiles = |rows: usize, cols: usize| m.div_ceil(rows) * n.div_ceil(cols);
        let parts = (PROCESSORS / tiles(SMALL, SMALL).max(1)).min(k / MIN_PART).max(1);
        let cut = Cut { rows: m.next_multiple_of(SMALL), steps: k.div_ceil(parts * DEEP) };
        if parts > 1 {
            let mut sums = self.scratch_matrix::<f32>(parts * cut.rows, n.next_multiple_of(SMALL))?;
            let nothing = self.scratch::<Nothing>(n)?;
            multiply!([1, 256, SMALL, SMALL, SMALL, 6, DEEP], Some(cut), &*nothing, unchanged, &mut *sums)?;
            return self.device.launch(
                add_parts,
                c.tiles(4, SMALL),
                (&*sums, cut.rows, columns, epilogue, c),
            );
        }
        // Each tile's time is as measured, in tenths of a microsecond for a depth of 2048.
        let time = |tiles: usize, each: usize| tiles.div_ceil(PROCESSORS) * each;
        let times = [
            time(2 * tiles(256, 256), 243),
            time(2 * tiles(384, 192), 275),
            time(2 * tiles(256, 192), 186),
            time(tiles(128, 128), 140),
            time(tiles(64, 128), 83),
            time(tiles(SMALL, SMALL), 65),
        ];
        match (0..times.len()).min_by_key(|&i| times[i]) {
            // A second piece waits for the first to leave. With no epilogue to hide that, one piece is worth a stage.
            Some(0) => match const { size_of::<E>() == 0 } {
                true => multiply!([2, 384, 128, 256, 256, 3, 64], None, columns, epilogue, c),
                false => multiply!([2, 384, 128, 256, 128, 4, 64], None, columns, epilogue, c),
            },
            Some(1) => multiply!([2, 512, 192, 192, 64, 4, 64], None, columns, epilogue, c),
            Some(2) => multiply!([2, 384, 128, 192, 192, 4, 64], None, columns, epilogue, c),
            Some(3) => multiply!([1, 384, 128, 128, 128, 6, 64], None, columns, epilogue, c),
            Some(4) => multiply!([1, 256, 64, 128, 128, 4, DEEP], None, columns, epilogue, c),
            _ => multiply!([1, 256, SMALL, SMALL, SMALL, 6, DEEP], None, columns, epilogue, c),
        }
    }
}

type Nothing = [u8; 0];

fn unchanged(sum: f32, _: Nothing) -> f32 {
    sum
}

/// Each sum is cut into parts of so many `steps`. Each part's result starts so many `rows` below the last one's.
#[derive(Clone, Copy, DeviceCopy)]
struct Cut {
    rows: usize,
    steps: usize,
}

// ANCHOR: kernel
/// Each block makes tiles of `ROWS` x `COLS`, and stores them `PIECE` columns at a time.
#[kernel(architecture = "sm_90a")]
fn gemm<
    const BLOCKS: usize,
    const THREADS: usize,
    const ROWS: usize,
    const COLS: usize,
    const PIECE: usize,
    const STAGES: usize,
    const DEPTH: usize,
    T: Half,
    U: Factor,
    E: DeviceCopy,
    F: Fn(f32, E) -> f32 + Function,
>(
    cluster: Cluster<BLOCKS, THREADS>,
    a: TensorMap<Swizzled<T, ROWS, DEPTH>>,
    b: TensorMap<Swizzled<T, DEPTH, COLS>>,
    cut: Option<Cut>,
    columns: Global<[E]>,
    epilogue: Closure<F>,
    c: TensorMapMut<Swizzled<U, 64, PIECE>>,
) where
    Cluster<BLOCKS, THREADS>: WholeGroups,
{
    let tiles = c.deal::<ROWS, COLS>(cluster, BAND);
    let (order, steps) = (tiles.order(), cut.map_or(a.cols().div_ceil(DEPTH), |cut| cut.steps));
    let (mut turn, mut step, (mut row, mut col), mut first) = (0, steps, (0, 0), 0);
    let sources = |_| {
        if step == steps {
            ((row, col), turn, step) = (order.corner(turn), turn + 1, 0);
            if let Some(cut) = cut {
                (row, first) = (row % cut.rows, row / cut.rows * steps);
            }
        }
        let k = (first + step) * DEPTH;
        step += 1;
        (a.tile(row, k), b.tile(k, col).multicast())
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

#[kernel(architecture = "sm_90a")]
fn add_parts<T: Half, E: DeviceCopy, F: Fn(f32, E) -> f32 + Function>(
    block: Block<256>,
    sums: Global<Matrix<f32>>,
    rows: usize,
    columns: Global<[E]>,
    epilogue: Closure<F>,
    c: Output<Matrix<T>>,
) {
    let ((top, left), c) = c.tile::<4, SMALL, _>(block);
    c.fill(|(row, col)| {
        let parts =
            (0..sums.rows() / rows).map(|part| sums.get_or((part * rows + top + row, left + col), 0.0));
        T::from_f32(epilogue(parts.sum(), columns[left + col]))
    });
}
