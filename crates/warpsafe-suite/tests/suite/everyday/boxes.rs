//! Boxes that are moved, swapped, chosen and kept in other values.

use super::*;
use std::mem;

type Row = SharedBox<[u32; 64]>;

fn row(block: Block<64>, value: u32) -> Row {
    block.shared(|_| value)
}

/// What `n` rounds of adding the next element make of `x`.
fn smoothed(x: &[u32], t: usize, n: usize) -> u32 {
    if n == 0 { at(x, t) } else { smoothed(x, t, n - 1) + smoothed(x, t + 1, n - 1) }
}

fn smooth(block: Block<64>, from: &Row, to: &mut Row) {
    let (from, to) = block.sync((from, to));
    to.fill(|i| from[i] + from[(i + 1) % 64]);
}

#[test]
fn double_buffering_by_swapping_the_boxes() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let (mut now, mut next) = (row(block, own(block, input)), row(block, 0));
        for _ in 0..n {
            smooth(block, &now, &mut next);
            mem::swap(&mut now, &mut next);
        }
        out.set(Thread, block.sync(&now)[block.thread()]);
    }
    check_with(kernel, &[0, 3, 4], smoothed);
}

#[test]
fn double_buffering_by_swapping_references() {
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let (mut now, mut next) = (&mut row(block, own(block, input)), &mut row(block, 0));
        for _ in 0..n {
            smooth(block, now, next);
            (now, next) = (next, now);
        }
        out.set(Thread, block.sync(&*now)[block.thread()]);
    }
    check_with(kernel, &[0, 3, 4], smoothed);
}

#[test]
fn double_buffering_by_the_parity_of_the_round() {
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut rows = [row(block, own(block, input)), row(block, 0)];
        for round in 0..n {
            let [from, to] = rows.get_disjoint_mut([round % 2, 1 - round % 2]).unwrap();
            smooth(block, from, to);
        }
        out.set(Thread, block.sync(&rows[n % 2])[block.thread()]);
    }
    check_with(kernel, &[0, 3, 4], smoothed);
}

#[test]
fn a_ring_of_three_boxes_that_is_indexed() {
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut ring = [row(block, own(block, input)), row(block, 0), row(block, 0)];
        for round in 0..n {
            let next = block.sync(&ring[round % 3])[(block.thread() + 1) % 64];
            block.sync(&mut ring[(round + 1) % 3]).set(Thread, next);
        }
        out.set(Thread, block.sync(&ring[n % 3])[block.thread()]);
    }
    check_with(kernel, &[0, 7], |x, t, n| at(x, t + n));
}

#[test]
fn a_ring_of_three_boxes_that_is_rotated() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut ring = [row(block, own(block, input)), row(block, 0), row(block, 0)];
        for _ in 0..n {
            let [from, to, _] = &mut ring;
            smooth(block, from, to);
            ring.rotate_left(1);
        }
        out.set(Thread, block.sync(&ring[0])[block.thread()]);
    }
    check_with(kernel, &[0, 4], smoothed);
}

#[test]
fn an_array_of_boxes_that_is_iterated() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = own(block, input);
        let mut rows = [row(block, value), row(block, 2 * value), row(block, 4 * value)];
        for (k, row) in rows.iter_mut().enumerate() {
            *block.sync(row).mine().1 += k as u32;
        }
        out.set(Thread, rows.iter().map(|row| block.sync(row)[63 - block.thread()]).sum());
    }
    check(kernel, |x, t| 7 * x[63 - t] + 3);
}

#[test]
fn an_array_of_boxes_that_is_consumed() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (value, mut total) = (own(block, input), 0);
        for row in [row(block, value), row(block, value * value)] {
            total += block.sync(&row)[63 - block.thread()];
        }
        out.set(Thread, total);
    }
    check(kernel, |x, t| x[63 - t] * (1 + x[63 - t]));
}

#[test]
fn a_box_that_an_argument_chooses() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, is_doubled: bool, out: Output<[u32]>) {
        let value = own(block, input);
        let row = if is_doubled { row(block, 2 * value) } else { row(block, value) };
        out.set(Thread, block.sync(&row)[63 - block.thread()]);
    }
    check_with(kernel, &[false, true], |x, t, is_doubled| x[63 - t] << u32::from(is_doubled));
}

#[test]
fn each_thread_chooses_between_two_read_views() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = own(block, input);
        let (plain, squared) = (row(block, value), row(block, value * value));
        let (plain, squared) = block.sync((&plain, &squared));
        let chosen = if value < 50 { plain } else { squared };
        out.set(Thread, rotate(block, chosen[63 - block.thread()], 0));
    }
    check(kernel, |x, t| x[63 - t].pow(if x[t] < 50 { 1 } else { 2 }));
}

#[test]
fn an_optional_box() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, is_staged: bool, out: Output<[u32]>) {
        let staged = is_staged.then(|| row(block, own(block, input)));
        out.set(Thread, staged.as_ref().map_or(1, |row| block.sync(row)[63 - block.thread()]));
    }
    check_with(kernel, &[false, true], |x, t, is_staged| if is_staged { x[63 - t] } else { 1 });
}

#[test]
fn a_box_that_is_made_on_first_use() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let (mut cache, mut total) = (None, 0);
        for by in 0..n {
            let row = cache.get_or_insert_with(|| row(block, own(block, input)));
            total += block.sync(&*row)[(block.thread() + by) % 64];
        }
        out.set(Thread, total);
    }
    check_with(kernel, &[0, 3], |x, t, n| (0..n).map(|by| at(x, t + by)).sum());
}

#[test]
fn an_enum_that_holds_a_box_or_a_threads_own_value() {
    enum Source<'a> {
        Staged(Row),
        Direct(Global<'a, [u32]>),
        Own(u32),
    }
    impl Source<'_> {
        fn get(&self, block: Block<64>, i: usize) -> u32 {
            match self {
                Self::Staged(row) => block.sync(row)[i],
                Self::Direct(values) => values[i],
                Self::Own(value) => *value,
            }
        }
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, mode: u8, out: Output<[u32]>) {
        let source = match mode {
            0 => Source::Staged(row(block, own(block, input))),
            1 => Source::Direct(ours(block, input)),
            _ => Source::Own(own(block, input)),
        };
        out.set(Thread, source.get(block, 63 - block.thread()));
    }
    check_with(kernel, &[0, 1, 2], |x, t, mode| if mode < 2 { x[63 - t] } else { x[t] });
}

#[test]
fn a_struct_that_holds_boxes_a_count_and_a_threads_own_history() {
    struct Solver {
        rows: (Row, Row),
        steps: usize,
        history: [u32; 4],
    }
    impl Solver {
        fn step(&mut self, block: Block<64>) {
            smooth(block, &self.rows.0, &mut self.rows.1);
            mem::swap(&mut self.rows.0, &mut self.rows.1);
            self.history[self.steps % 4] = block.sync(&self.rows.0)[block.thread()];
            self.steps += 1;
        }
    }
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let rows = (row(block, own(block, input)), row(block, 0));
        let mut solver = Solver { rows, steps: 0, history: [0; 4] };
        while solver.steps < n {
            solver.step(block);
        }
        out.set(Thread, solver.history.iter().sum());
    }
    check_with(kernel, &[6], |x, t, n| (n - 3..=n).map(|k| smoothed(x, t, k)).sum());
}

#[test]
fn a_box_that_passes_through_a_fold() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let row = (0..n).fold(row(block, own(block, input)), |mut row, _| {
            let next = block.sync(&row)[(block.thread() + 1) % 64];
            *block.sync(&mut row).mine().1 += next;
            row
        });
        out.set(Thread, block.sync(&row)[block.thread()]);
    }
    check_with(kernel, &[0, 3], smoothed);
}

#[test]
fn a_box_that_is_replaced_outside_a_loop() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut current = row(block, own(block, input));
        let old = mem::replace(&mut current, row(block, 0));
        smooth(block, &old, &mut current);
        out.set(Thread, block.sync(&current)[block.thread()]);
    }
    check(kernel, |x, t| smoothed(x, t, 1));
}

#[test]
fn a_box_that_is_dropped_and_made_again_in_a_loop() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut current = row(block, own(block, input));
        for _ in 0..n {
            let next = block.sync(&current)[(block.thread() + 1) % 64];
            drop(current);
            current = row(block, next);
        }
        out.set(Thread, block.sync(&current)[block.thread()]);
    }
    check_with(kernel, &[0, 3], |x, t, n| at(x, t + n));
}

#[test]
fn allocations_in_nested_loops() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (t, mut total) = (block.thread(), 0);
        for outer in input.chunks_exact(64) {
            let a = row(block, outer[t]);
            for inner in input.chunks_exact(64) {
                let b = row(block, inner[t]);
                let (a, b) = block.sync((&a, &b));
                total += a[63 - t] * b[t / 2];
            }
        }
        out.set(Thread, total);
    }
    let column = |i: usize| values().iter().skip(i).step_by(64).sum::<u32>();
    check(kernel, |_, t| column(63 - t) * column(t / 2));
}

#[test]
fn a_split_that_a_reduction_places() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let odd = block_sum(block, own(block, input) % 2) as usize;
        let (low, high) = out.chunk(block, 64).1.split_at(odd);
        low.fill(|_| 1);
        if !high.is_empty() {
            high.fill(|i| 2 + i as u32);
        }
    }
    check(kernel, |x, t| (t as u32 + 2).saturating_sub(x.iter().map(|value| value % 2).sum()).max(1));
}

#[test]
fn a_wider_view_if_the_address_allows() {
    #[kernel]
    fn kernel(block: Block<64>, _: Global<[u32]>, skip: usize, out: Output<[u32]>) {
        match out.chunk(block, 64).1.split_at(skip).1.try_cast::<Vec4<u32>>() {
            Ok(wide) => wide.fill(|_| Vec4::splat(4)),
            Err(narrow) => narrow.fill(|_| 1),
        }
    }
    check_with(kernel, &[3, 4], |_, t, skip| if t < skip { 0 } else { [1, 4][skip - 3] });
}
