//! Kernels whose warps find themselves by arithmetic on a position.

use super::*;

#[test]
fn the_first_warp_is_found_by_comparing_the_threads_position() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut total = own(block, input) + rotate(block, own(block, input), 32);
        if block.thread() < 32 {
            total = warp_sum(block.warp(), total);
        }
        out.set(Thread, rotate(block, total, 64 - block.thread()));
    }
    check(kernel, |x, _| sum(x));
}

#[test]
fn the_warp_is_found_by_dividing_the_threads_position() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp_id, mut value) = (block.thread() / 32, own(block, input));
        if warp_id == 1 {
            value = warp_sum(block.warp(), value);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| if t < 32 { x[t] } else { sum(&x[32..]) });
}

#[test]
fn warps_past_the_last_row_return() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, rows: usize, out: Output<[u32]>) {
        let (GridIndex(i), mut out) = out.mine();
        let row = i / 32;
        if row >= rows {
            return;
        }
        *out = warp_sum(block.warp(), input[i]);
    }
    check_with(kernel, &[3], |x, t, rows| {
        let is_early = values().chunks(32).take(rows).any(|row| row == lanes(x, t));
        if is_early { sum(lanes(x, t)) } else { 0 }
    });
}
