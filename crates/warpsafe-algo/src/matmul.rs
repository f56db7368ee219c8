//! The product of two `f32` matrices. Each thread sums a rectangle of the result in its registers, from slabs of
//! both operands that pass through shared memory.

use crate::scratch::Scratch;
use crate::{Algorithms, Result, check};
use std::array::from_fn;
use std::mem::{replace, swap};
use warpsafe::prelude::*;

type Quad = Vec4<f32>;

const ROWS: usize = 8;
/// The depth of a slab.
const DEPTH: usize = 16;
/// The sides of a block's tile.
const LARGE: usize = 128;
const SMALL: usize = 64;
const THREADS: usize = 128;
/// So many tiles keep an H100 busy. With fewer, sums are cut into parts of at least `MIN_SLABS`.
const BUSY_TILES: usize = 264;
const MIN_SLABS: usize = 8;

/// Four quads from each thread, in rows of eight. The padding lets eight lanes read every second or fourth at once.
type Slabs = Tile<Quad, { THREADS / 2 }, 8, 1>;

impl Algorithms<'_> {
    /// Sets `c` to the product of `a` and `b`. It uses fused multiply-adds, in an order that depends only on the sides.
    #[inline]
    #[track_caller]
    pub fn matmul(
        &self,
        a: &Buffer<Matrix<f32>>,
        b: &Buffer<Matrix<f32>>,
        c: &mut Buffer<Matrix<f32>>,
    ) -> Result {
        check::sides("b", b, (a.cols(), b.cols()))?;
        check::sides("c", c, (a.rows(), b.cols()))?;
        let (depth, cols) = (a.cols().next_multiple_of(4), b.cols().next_multiple_of(4));
        // Copying costs less than loads of single elements would.
        let (wide_a, wide_b) = (self.widened(a, depth)?, self.widened(b, cols)?);
        let (a, b) = (wide_a.as_deref().unwrap_or(a), wide_b.as_deref().unwrap_or(b));

        let (tiles, slabs) = (tiles_of(c, SMALL), depth.div_ceil(DEPTH));
        let parts = (BUSY_TILES / tiles.max(1)).min(slabs / MIN_SLABS).max(1);
        let slabs = slabs.div_ceil(parts).next_multiple_of(THREADS / SMALL) as u32;
        let cut = Cut { band: c.rows().next_multiple_of(SMALL) as u32, slabs };
        if parts == 1 && is_in_quads(c) {
            return self.multiply(a, b, cut, c);
        }
        let mut sums = self.scratch_matrix((parts - 1) * cut.band as usize + c.rows(), cols)?;
        self.multiply(a, b, cut, &mut sums)?;
        self.add_bands(&sums, cut.band, c)
    }

    /// A copy of `matrix` with `cols` columns, unless its own rows are whole quads.
    #[inline]
    #[track_caller]
    fn widened(&self, matrix: &Buffer<Matrix<f32>>, cols: usize) -> Result<Option<Scratch<'_, Matrix<f32>>>> {
        if is_in_quads(matrix) {
            return Ok(None);
        }
        let mut copy = self.scratch_matrix(matrix.rows(), cols)?;
        self.add_bands(matrix, matrix.rows() as u32, &mut copy)?;
        Ok(Some(copy))
    }

    #[inline]
    #[track_caller]
    fn add_bands(&self, from: &Buffer<Matrix<f32>>, band: u32, to: &mut Buffer<Matrix<f32>>) -> Result {
        self.device.launch(add_bands::<8, 128>, to.tiles(8, 128), (from, band, to))
    }

    #[inline]
    #[track_caller]
    fn multiply(
        &self,
        a: &Buffer<Matrix<f32>>,
        b: &Buffer<Matrix<f32>>,
        cut: Cut,
        c: &mut Buffer<Matrix<f32>>,
    ) -> Result {
        let (large, small) = (multiply::<LARGE, 16, 1>, multiply::<SMALL, 8, 3>);
        // Large tiles are a tenth faster, but their last wave may leave processors idle. The two add up in different
        // orders, so the choice must not depend on the device.
        let slots = tiles_of(c, LARGE).next_multiple_of(BUSY_TILES);
        if slots * LARGE * LARGE <= tiles_of(c, SMALL) * SMALL * SMALL / 10 * 11 {
            self.device.launch(large, c.tiles(LARGE, LARGE), (a, b, cut, c))
        } else {
            self.device.launch(small, c.tiles(SMALL, SMALL), (a, b, cut, c))
        }
    }
}

#[inline]
fn is_in_quads(matrix: &Buffer<Matrix<f32>>) -> bool {
    (matrix.cols() | matrix.pitch()).is_multiple_of(4)
}

#[inline]
fn tiles_of(matrix: &Buffer<Matrix<f32>>, side: usize) -> usize {
    matrix.rows().div_ceil(side) * matrix.cols().div_ceil(side)
}

/// The sums are cut into parts of so many `slabs`. Each part's result starts `band` rows below the last one's.
#[derive(Clone, Copy, DeviceCopy)]
struct Cut {
    band: u32,
    slabs: u32,
}

/// Sets each element to the sum of those at its place in each `band` of rows, or to zero past their end.
#[kernel]
fn add_bands<const R: usize, const C: usize>(
    block: Block<C>,
    from: Global<Matrix<f32>>,
    band: u32,
    to: Output<Matrix<f32>>,
) {
    let ((mut top, left), to) = to.tile::<R, C, _>(block);
    let mut sums = [-0.0; R];
    while top < from.rows() {
        sums = from_fn(|r| sums[r] + from.get_or((top + r, left + block.thread()), 0.0));
        top += band as usize;
    }
    to.fill(|(r, _)| sums[r]);
}

/// A block has `N` x `N` of the result, and each thread `ROWS` x `COLS`. That takes `N` threads, so the two halves of a
/// block with a small tile take every other slab.
#[kernel(blocks_per_processor = BLOCKS)]
fn multiply<const N: usize, const COLS: usize, const BLOCKS: u32>(
    block: Block<THREADS>,
    a: Global<Matrix<f32>>,
    b: Global<Matrix<f32>>,
    cut: Cut,
    c: Output<Matrix<f32>>,
) {
    let ((top, left), c) = c.tile::<N, N, _>(block);
    let (_, c) = c.tile::<ROWS, COLS, _>(Thread);
    let (halves, half, thread) = (THREADS / N, block.thread() / N, block.thread() % N);
    let (row, col) = (thread / (N / COLS) * ROWS, thread % (N / COLS) * COLS);
    let steps = cut.slabs / halves as u32;
    let (first_step, top) = (top as u32 / cut.band * steps, top as u32 % cut.band);
    let [a, b] = [a, b].map(|matrix| matrix.try_cast_rows::<Quad>().expect("rows are made of whole quads"));
    let quad = |of: Global<Matrix<Quad>>, row: u32, col: u32| {
        of.get_or((row as usize, col as usize), Quad::default())
    };
    // A thread loads a square of `a`, and stores it transposed.
    let load = |step: u32| -> ([Quad; 4], [Quad; 4]) {
        let (thread, across, slab) = (thread as u32, N as u32 / 4, step * halves as u32 + half as u32);
        let square =
            from_fn(|i| quad(a, top + thread / 4 * 4 + i as u32, slab * (DEPTH as u32 / 4) + thread % 4));
        let of_b = |at: u32| quad(b, slab * DEPTH as u32 + at / across, left as u32 / 4 + at % across);
        (square, from_fn(|i| of_b((i * N) as u32 + thread)))
    };
    let turn = |(r, _): (usize, usize)| r / (THREADS / 8);
    let column = |square: [Quad; 4], k: usize| Quad::from_fn(|i| square[i][k]);
    let first = load(first_step);
    let stage = || {
        (block.shared::<Slabs>(|at| column(first.0, turn(at))), block.shared::<Slabs>(|at| first.1[turn(at)]))
    };
    let (mut now, mut next) = (stage(), stage());
    let mut sums = [[0.0_f32; COLS]; ROWS];

    // Adding the last operands only after the next barrier hides the wait for the first ones.
    let mut held = ([0.0; ROWS], [0.0; COLS]);
    for step in first_step..first_step + steps {
        let ((a, b), (next_a, next_b)) = block.sync(((&now.0, &now.1), (&mut next.0, &mut next.1)));
        let ahead = load(step + 1);
        for k in 0..DEPTH {
            warpsafe::unroll::<{ DEPTH as u32 }>();
            let line = |turn: usize| (turn * THREADS + half * N) / 8;
            let (of_a, of_b) = (line(k % 4) + row / 8, line(k / 4) + k % 4 * N / 32 + col / 32);
            let a: [f32; ROWS] = from_fn(|i| a[(of_a, i / 4 * 4 + k / 4)][i % 4]);
            let b: [f32; COLS] = from_fn(|j| b[(of_b, col / 4 % 8 + j / 4)][j % 4]);
            add_product(&mut sums, replace(&mut held, (a, b)));
        }
        next_a.fill(|at| column(ahead.0, turn(at)));
        next_b.fill(|at| ahead.1[turn(at)]);
        swap(&mut now, &mut next);
    }
    add_product(&mut sums, held);
    // Sums that went straight to a vector store would be tied to the same register banks as `b`.
    let mut sums = sums.map(|row| row.map(|sum| sum + 0.0));
    if const { N < THREADS } {
        drop((now, next));
        let both = block.shared::<Tile<f32, SMALL, THREADS>>(|(at, _)| sums[at / COLS][at % COLS]);
        let both = block.sync(&both);
        sums = from_fn(|i| from_fn(|j| sums[i][j] + both[(i * COLS + j, N + thread)]));
    }

    let Ok(mut c) = c.try_cast_rows::<Quad>() else { return };
    for (i, sums) in sums.iter().enumerate() {
        for (j, &quad) in sums.as_chunks().0.iter().enumerate() {
            if i < c.rows() && j < c.cols() {
                c[(i, j)] = Quad::new(quad);
            }
        }
    }
}

/// It goes down one column and up the next, so each step can reuse an operand of the one before.
#[inline]
fn add_product<const COLS: usize>(sums: &mut [[f32; COLS]; ROWS], (a, b): ([f32; ROWS], [f32; COLS])) {
    for step in 0..ROWS * COLS {
        let (down, j) = (step % ROWS, step / ROWS);
        let i = if j % 2 == 0 { down } else { ROWS - 1 - down };
        sums[i][j] = a[i].mul_add(b[j], sums[i][j]);
    }
}
