//! Barriers behind generics, traits, closures and structs.

use super::*;
use std::cell::{Cell, RefCell};
use std::ops::Add;

#[test]
fn a_helper_that_is_generic_in_its_type_and_block_size() {
    fn total<T: DeviceCopy + Add<Output = T>, const N: usize>(block: Block<N>, value: T) -> T {
        let values = block.shared::<[T; N]>(|_| value);
        block.sync(&values).iter().copied().reduce(T::add).unwrap()
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = own(block, input);
        out.set(Thread, total(block, value) + total(block, f64::from(value)) as u32);
    }
    check(kernel, |x, _| 2 * sum(x));
}

trait Stage {
    fn apply(&self, block: Block<64>, value: u32) -> u32;

    fn twice(&self, block: Block<64>, value: u32) -> u32 {
        self.apply(block, self.apply(block, value))
    }
}

struct Shift(usize);

impl Stage for Shift {
    fn apply(&self, block: Block<64>, value: u32) -> u32 {
        rotate(block, value, self.0)
    }
}

struct AddPeak;

impl Stage for AddPeak {
    fn apply(&self, block: Block<64>, value: u32) -> u32 {
        value + block_max(block, value)
    }
}

impl<A: Stage, B: Stage> Stage for (A, B) {
    fn apply(&self, block: Block<64>, value: u32) -> u32 {
        self.1.apply(block, self.0.apply(block, value))
    }
}

#[test]
fn stages_that_are_composed_by_their_types() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, by: usize, out: Output<[u32]>) {
        out.set(Thread, (Shift(by), AddPeak).twice(block, own(block, input)));
    }
    check_with(kernel, &[4], |x, t, by| at(x, t + 2 * by) + 3 * max(x));
}

#[test]
fn a_trait_object_of_a_known_type() {
    fn run(block: Block<64>, stage: &dyn Stage, value: u32) -> u32 {
        stage.twice(block, value)
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        out.set(Thread, run(block, &AddPeak, run(block, &Shift(3), own(block, input))));
    }
    check(kernel, |x, t| at(x, t + 6) + 3 * max(x));
}

#[test]
fn a_function_pointer_that_holds_a_barrier() {
    fn centre(block: Block<64>, value: u32, reduce: fn(Block<64>, u32) -> u32) -> u32 {
        reduce(block, value) - value
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = own(block, input);
        out.set(Thread, centre(block, value, block_sum) + centre(block, value, block_max));
    }
    check(kernel, |x, t| sum(x) + max(x) - 2 * x[t]);
}

#[test]
fn an_operator_that_an_argument_chooses() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, is_max: bool, out: Output<[u32]>) {
        let operator: fn(u32, u32) -> u32 = if is_max { u32::max } else { u32::wrapping_add };
        out.set(Thread, block_reduce(block, own(block, input), operator));
    }
    check_with(kernel, &[false, true], |x, _, is_max| if is_max { max(x) } else { sum(x) });
}

#[test]
fn a_closure_behind_dyn() {
    fn repeat(times: usize, body: &mut dyn FnMut(usize)) {
        (0..times).for_each(body);
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut value = own(block, input);
        repeat(n, &mut |by| value = rotate(block, value, by));
        out.set(Thread, value);
    }
    check_with(kernel, &[0, 5], |x, t, n| at(x, t + (0..n).sum::<usize>()));
}

#[test]
fn an_iterator_behind_dyn() {
    fn shift_by_all(block: Block<64>, mut value: u32, steps: &mut dyn Iterator<Item = usize>) -> u32 {
        for by in steps {
            value = rotate(block, value, by);
        }
        value
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        out.set(Thread, shift_by_all(block, own(block, input), &mut (0..n).map(|k| 2 * k + 1)));
    }
    check_with(kernel, &[0, 5], |x, t, n| at(x, t + n * n));
}

#[test]
fn a_closure_that_owns_a_box() {
    fn exchanger(block: Block<64>) -> impl FnMut(u32, usize) -> u32 {
        let mut slots = block.shared::<[u32; 64]>(|_| 0);
        move |value, mask| {
            block.sync(&mut slots).set(Thread, value);
            block.sync(&slots)[block.thread() ^ mask]
        }
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (mut exchange, mut total) = (exchanger(block), own(block, input));
        for bit in 0..6 {
            total += exchange(total, 1 << bit);
        }
        out.set(Thread, total);
    }
    check(kernel, |x, _| sum(x));
}

#[test]
fn a_closure_that_is_lent_a_view() {
    fn with_tile<R>(block: Block<64>, value: u32, body: impl FnOnce(Shared<[u32; 64]>) -> R) -> R {
        let tile = block.shared(|_| value);
        body(block.sync(&tile))
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (t, value) = (block.thread(), own(block, input));
        let result = with_tile(block, value, |a| with_tile(block, a[63 - t] * value, |b| a[0] + b[t / 2]));
        out.set(Thread, result);
    }
    check(kernel, |x, t| x[0] + x[63 - t / 2] * x[t / 2]);
}

#[test]
fn a_helper_that_is_never_inlined() {
    #[inline(never)]
    fn rounds(total: u32) -> u32 {
        total % 5
    }
    #[inline(never)]
    fn step(block: Block<64>, value: &mut u32) {
        *value = rotate(block, *value, 1);
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut value = own(block, input);
        for _ in 0..rounds(block_sum(block, value)) {
            step(block, &mut value);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(x, t + sum(x) as usize % 5));
}

#[test]
fn a_recursive_helper_between_barriers() {
    fn paths(steps: u32) -> u32 {
        if steps < 2 { 1 } else { paths(steps - 1) + paths(steps - 2) }
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        out.set(Thread, block_sum(block, paths(rotate(block, own(block, input), 1) % 6)));
    }
    assert_mentions(compiled(kernel).unwrap().ptx, &["bar.warp.sync"]);
    check(kernel, |x, _| x.iter().map(|value| [1, 1, 2, 3, 5, 8][*value as usize % 6]).sum());
}

#[test]
fn a_uniform_field_beside_a_threads_own_array() {
    struct Tally {
        round: usize,
        counts: [u32; 4],
    }
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut tally = Tally { round: 0, counts: [0; 4] };
        while tally.round < n {
            tally.counts[rotate(block, own(block, input), tally.round) as usize % 4] += 1;
            tally.round += 1;
        }
        out.set(Thread, tally.counts[1]);
    }
    check_with(kernel, &[9], |x, t, n| (0..n).filter(|k| at(x, t + k) % 4 == 1).count() as u32);
}

#[test]
fn a_struct_of_settings_as_an_argument() {
    #[derive(Clone, Copy, DeviceCopy)]
    struct Settings {
        steps: [u8; 6],
        used: u16,
        normalise: bool,
    }
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, settings: Settings, out: Output<[u32]>) {
        let mut value = own(block, input);
        for &step in settings.steps.iter().take(settings.used.into()).filter(|&&step| step != 0) {
            value = rotate(block, value, step.into());
        }
        out.set(Thread, if settings.normalise { block_max(block, value) - value } else { value });
    }
    let settings = |normalise| Settings { steps: [1, 0, 7, 2, 9, 9], used: 4, normalise };
    check_with(kernel, &[settings(false), settings(true)], |x, t, settings| match settings.normalise {
        true => max(x) - at(x, t + 10),
        false => at(x, t + 10),
    });
}

#[test]
fn a_small_struct_that_is_returned_with_one_uniform_field() {
    struct Scanned {
        before: u32,
        total: u32,
    }
    fn scan(block: Block<64>, value: u32) -> Scanned {
        let (before, total) = warpsafe_examples::scatter::block_scan(block, value);
        Scanned { before, total }
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let Scanned { before, total } = scan(block, own(block, input));
        out.set(Thread, if total > 100 { rotate(block, before, 1) } else { 0 });
    }
    check(kernel, |x, t| sum(&x[..(t + 1) % 64]));
}

#[test]
fn an_iterator_of_ones_own_that_stages_tiles() {
    struct TileSums<'a> {
        block: Block<64>,
        rest: &'a [u32],
    }
    impl Iterator for TileSums<'_> {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            let (tile, rest) = self.rest.split_at_checked(64)?;
            self.rest = rest;
            Some(block_sum(self.block, tile[self.block.thread()]))
        }
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        out.set(Thread, TileSums { block, rest: &input }.skip(1).sum());
    }
    check(kernel, |_, _| sum(&values()[64..]));
}

#[test]
fn a_guard_that_reduces_when_it_is_dropped() {
    struct Flush<'a>(Block<64>, &'a Cell<u32>);
    impl Drop for Flush<'_> {
        fn drop(&mut self) {
            self.1.set(block_sum(self.0, self.1.get()));
        }
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let total = Cell::new(0);
        {
            let _flush = Flush(block, &total);
            total.set(own(block, input));
        }
        out.set(Thread, total.get());
    }
    check(kernel, |x, _| sum(x));
}

#[test]
fn two_closures_that_share_a_box_through_a_ref_cell() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let slots = RefCell::new(block.shared::<[u32; 64]>(|_| own(block, input)));
        let put = |value| block.sync(&mut *slots.borrow_mut()).set(Thread, value);
        let next = || block.sync(&*slots.borrow())[(block.thread() + 1) % 64];
        (0..n).for_each(|_| put(next()));
        out.set(Thread, next());
    }
    check_with(kernel, &[0, 3], |x, t, n| at(x, t + n + 1));
}

#[test]
fn a_window_with_a_uniform_length_and_a_threads_own_items() {
    #[derive(Default)]
    struct Window {
        items: [u32; 8],
        len: usize,
    }
    impl Window {
        fn push(&mut self, item: u32) {
            self.items[self.len] = item;
            self.len += 1;
        }

        fn pop(&mut self) -> Option<u32> {
            self.len = self.len.checked_sub(1)?;
            Some(self.items[self.len])
        }
    }
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: u32, out: Output<[u32]>) {
        let (mut window, mut total) = (Window::default(), 0);
        (1..=n).for_each(|k| window.push(k * own(block, input)));
        while let Some(item) = window.pop() {
            total += block_max(block, item);
        }
        out.set(Thread, total);
    }
    check_with(kernel, &[0, 4], |x, _, n| n * (n + 1) / 2 * max(x));
}

#[test]
fn an_array_of_trait_objects() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let stages: [&dyn Stage; 2] = [&Shift(1), &AddPeak];
        out.set(Thread, stages.iter().fold(own(block, input), |value, stage| stage.apply(block, value)));
    }
    check(kernel, |x, t| at(x, t + 1) + max(x));
}
