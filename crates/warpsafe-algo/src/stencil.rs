//! Several steps of a 3 x 3 stencil in each pass over memory.
//!
//! A warp walks down a strip of columns, with two rows of every step in its registers. Each row that it reads gives
//! one more row of each step, and so one of the result. The columns at the strip's sides go stale, one more with each
//! step, so strips overlap.

use crate::{Algorithms, Function, LANES, Result, check};
use std::array::from_fn;
use warpsafe::Scalar;
use warpsafe::bits::zeroed;
use warpsafe::prelude::*;

const THREADS: usize = 128;
/// The columns of a lane.
const V: usize = 4;
/// The lanes on each side whose columns go stale.
const HALO_LANES: usize = 2;
const WIDTH: usize = (LANES - 2 * HALO_LANES) * V;
/// The rows that are read ahead. After that many, each row is back in the same registers.
const BATCH: usize = 3;
const MANY_STEPS: usize = HALO_LANES * V;
const FEW_STEPS: usize = V;
/// Fewer cells than this take few steps at a time, in short strips, to keep a GPU busy. So do cells of 8 bytes, for
/// lack of registers.
const FEW_CELLS: usize = 1 << 24;

impl Algorithms<'_> {
    /// Sets `out` to `input` after `steps` steps. In each, every cell becomes `rule` of the 3 x 3 cells around it, as
    /// rows, but those on the matrix's border stay as they are.
    ///
    /// `rule` may run more than once for a cell, but sees only cells that single steps would give it.
    #[track_caller]
    pub fn stencil<T: Scalar>(
        &self,
        input: &Buffer<Matrix<T>>,
        steps: usize,
        rule: impl Fn([[T; 3]; 3]) -> T + Function,
        out: &mut Buffer<Matrix<T>>,
    ) -> Result {
        check::sides("out", out, (input.rows(), input.cols()))?;
        let (rows, cols) = (input.rows(), input.cols());
        let most = if input.len() < FEW_CELLS || size_of::<T>() > 4 { FEW_STEPS } else { MANY_STEPS };
        let passes = steps.div_ceil(most).max(1);
        let mut spare = self.scratch_matrix(if passes == 1 { 0 } else { rows }, cols)?;
        // The last pass must end in `out`.
        let (mut to, mut other) = if passes % 2 == 1 { (out, &mut *spare) } else { (&mut *spare, out) };
        for pass in 0..passes {
            let steps = most.min(steps - pass * most);
            let arguments = (if pass == 0 { input } else { &*other }, steps, rule, &mut *to);
            macro_rules! launch {
                ($fused:ident, $height:literal) => {{
                    let size = Launch::Warps(rows.div_ceil($height) * cols.div_ceil(WIDTH));
                    self.device.launch(advance::<$fused, $height, T, _>, size, arguments)?
                }};
            }
            if input.len() < FEW_CELLS || steps <= FEW_STEPS {
                launch!(FEW_STEPS, 19)
            } else if const { size_of::<T>() <= 4 } {
                launch!(MANY_STEPS, 128)
            }
            (to, other) = (other, to);
        }
        Ok(())
    }
}

/// The first lanes have the strip's own columns, the next two those to its right, and the last two those to its left.
#[kernel]
fn advance<const FUSED: usize, const HEIGHT: usize, T: Scalar, Rule: Fn([[T; 3]; 3]) -> T + Function>(
    block: Block<THREADS>,
    input: Global<Matrix<T>>,
    steps: usize,
    rule: Closure<Rule>,
    out: Output<Matrix<T>>,
) {
    let (warp, halo) = (block.warp(), HALO_LANES * V);
    let ((top, left), mut out) = out.tile::<HEIGHT, WIDTH, _>(warp);
    if out.rows() == 0 {
        return;
    }
    let first = (warp.thread() + HALO_LANES) % LANES * V;
    let col = (left + first).wrapping_sub(halo);
    let is_inner = |at: u32, len: usize| at.wrapping_sub(1) < len.saturating_sub(2) as u32;
    let fresh_steps = |v: usize| match is_inner(col.wrapping_add(v) as u32, input.cols()) {
        true => steps.min(first + v).min(LANES * V - 1 - first - v) as u32,
        false => 0,
    };
    let strip = Strip { warp, top: top as i32, rows: out.rows() as i32, steps: from_fn(fresh_steps) };
    let is_inside = top > FUSED && top + HEIGHT + FUSED + BATCH < input.rows();

    if let Some(input) = input.try_cast_rows::<Vec4<T>>().filter(|_| is_inside) {
        match out.try_cast_rows::<Vec4<T>>() {
            Ok(out) => {
                let (_, mut out) = out.tile::<HEIGHT, 1, _>(Thread);
                let read = |row: i32| *input.get_or((row as u32 as usize, col / V), zeroed());
                let write = |row: usize, cells: [T; V]| {
                    if row < out.rows() && out.cols() > 0 {
                        out[(row, 0)] = Vec4::new(cells);
                    }
                };
                return strip.walk::<FUSED, T>(read, |_| true, *rule, write);
            }
            Err(unaligned) => out = unaligned,
        }
    }
    let (_, mut out) = out.tile::<HEIGHT, V, _>(Thread);
    let read = |row: i32| from_fn(|v| input.get_or((row as u32 as usize, col.wrapping_add(v)), zeroed()));
    let write = |row: usize, cells: [T; V]| {
        for (v, cell) in cells.into_iter().enumerate() {
            if row < out.rows() && v < out.cols() {
                out[(row, v)] = cell;
            }
        }
    };
    strip.walk::<FUSED, T>(read, |row| is_inner(row as u32, input.rows()), *rule, write);
}

#[derive(Clone, Copy)]
struct Strip {
    warp: Warp,
    top: i32,
    rows: i32,
    /// How many steps change each column of the lane, before it goes stale.
    steps: [u32; V],
}

impl Strip {
    /// `read` and `changes` get a row of the matrix. `write` gets a row of the strip, which may be past its end.
    #[inline]
    fn walk<const FUSED: usize, T: Scalar>(
        self,
        read: impl Fn(i32) -> [T; V],
        changes: impl Fn(i32) -> bool,
        rule: impl Fn([[T; 3]; 3]) -> T,
        mut write: impl FnMut(usize, [T; V]),
    ) {
        let read_batch =
            |first: i32| -> [_; BATCH] { from_fn(|i| read(self.top.wrapping_add(first + i as i32))) };
        let (mut windows, mut first) = ([[[zeroed::<T>(); V + 2]; 2]; FUSED], -(FUSED as i32));
        let mut ahead = read_batch(first);
        while first < self.rows + FUSED as i32 {
            let batch = std::mem::replace(&mut ahead, read_batch(first + BATCH as i32));
            for (i, &cells) in batch.iter().enumerate() {
                let (mut cells, mut row) = (cells, first + i as i32);
                // Each step starts two rows after the one before.
                let steps = self.steps.map(|steps| steps.min((row + FUSED as i32) as u32 / 2));
                for (step, window) in windows.iter_mut().enumerate() {
                    let rows = [window[0], window[1], self.with_sides(cells)];
                    (*window, row) = ([rows[1], rows[2]], row - 1);
                    cells =
                        from_fn(|v| match changes(self.top.wrapping_add(row)) & ((step as u32) < steps[v]) {
                            true => rule(from_fn(|r| from_fn(|c| rows[r][v + c]))),
                            false => rows[1][v + 1],
                        });
                }
                write(row as u32 as usize, cells);
            }
            first += BATCH as i32;
        }
    }

    #[inline]
    fn with_sides<T: Scalar>(self, cells: [T; V]) -> [T; V + 2] {
        let lane = self.warp.thread();
        let (left, right) =
            (self.warp.shuffle(cells[V - 1], lane + LANES - 1), self.warp.shuffle(cells[0], lane + 1));
        from_fn(|v| {
            if v == 0 {
                left
            } else if v <= V {
                cells[v - 1]
            } else {
                right
            }
        })
    }
}
