//! Barriers under `if`, `match` and `?`, and after early returns.

use super::*;
use std::cmp::Ordering;
use std::num::NonZero;
use std::result::Result;

#[test]
fn an_early_return_on_an_argument() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        if n == 0 || n > input.len() {
            return;
        }
        out.set(Thread, rotate(block, own(block, input), n));
    }
    check_with(kernel, &[0, 3, 500], |x, t, n| if n == 3 { at(x, t + 3) } else { 0 });
}

#[test]
fn an_early_return_of_whole_blocks() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (_, out) = out.chunk(block, 64);
        let total = block_sum(block, own(block, input));
        if total.is_multiple_of(2) {
            return;
        }
        out.set(Thread, total + rotate(block, own(block, input), 1));
    }
    check(kernel, |x, t| sum(x) % 2 * (sum(x) + at(x, t + 1)));
}

#[test]
fn threads_return_after_the_last_barrier() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (_, mut out) = out.mine();
        let next = rotate(block, own(block, input), 1);
        if next < 50 {
            return;
        }
        *out = next;
    }
    check(kernel, |x, t| if at(x, t + 1) < 50 { 0 } else { at(x, t + 1) });
}

#[test]
fn a_helper_returns_early_for_some_threads() {
    fn first_factor(value: u32) -> u32 {
        for factor in 2..value {
            if value.is_multiple_of(factor) {
                return factor;
            }
        }
        value
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        out.set(Thread, block_sum(block, first_factor(own(block, input))));
    }
    check(kernel, |x, _| x.iter().map(|&value| first_factor(value)).sum());
}

#[test]
fn an_optional_argument() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, by: Option<u32>, out: Output<[u32]>) {
        let mut value = own(block, input);
        if let Some(by) = by {
            value = rotate(block, value, by as usize);
        }
        out.set(Thread, value);
    }
    check_with(kernel, &[None, Some(5)], |x, t, by| at(x, t + by.unwrap_or(0) as usize));
}

#[test]
fn let_else_on_a_number_that_is_not_zero() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, divisor: u32, out: Output<[u32]>) {
        let Some(divisor) = NonZero::new(divisor) else { return };
        out.set(Thread, block_sum(block, own(block, input) / divisor));
    }
    check_with(kernel, &[0, 7], |x, _, d| x.iter().filter_map(|value| value.checked_div(d)).sum());
}

#[test]
fn question_marks_on_options() {
    fn row_total(block: Block<64>, input: Global<[u32]>, row: usize) -> Option<u32> {
        let start = row.checked_mul(64)?;
        let row = input.split_at_checked(start)?.1.first_chunk::<64>()?;
        Some(block_sum(block, row[block.thread()]))
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, row: usize, out: Output<[u32]>) {
        out.set(Thread, row_total(block, input, row).unwrap_or(1));
    }
    check_with(kernel, &[1, 3, usize::MAX], |_, _, row| values().chunks(64).nth(row).map_or(1, sum));
}

#[test]
fn an_option_whose_payload_is_the_threads_own() {
    fn scaled(block: Block<64>, value: u32, least: u32) -> Option<u32> {
        let peak = block_max(block, value);
        (peak >= least).then(|| 1000 * value / peak)
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, least: u32, out: Output<[u32]>) {
        let result = match scaled(block, own(block, input), least) {
            Some(value) => rotate(block, value, 1),
            None => 1,
        };
        out.set(Thread, result);
    }
    check_with(
        kernel,
        &[50, 100],
        |x, t, least| if least > max(x) { 1 } else { 1000 * at(x, t + 1) / max(x) },
    );
}

#[test]
fn question_marks_on_results() {
    enum Fault {
        TooLarge(u32),
        Empty,
    }
    fn mean(block: Block<64>, value: u32, limit: u32) -> Result<u32, Fault> {
        let count = NonZero::new(block_sum(block, u32::from(value < limit))).ok_or(Fault::Empty)?;
        let total = block_sum(block, if value < limit { value } else { 0 });
        if total > 2000 { Err(Fault::TooLarge(total)) } else { Ok(total / count) }
    }
    fn deviation(block: Block<64>, value: u32, limit: u32) -> Result<u32, Fault> {
        let mean = mean(block, value, limit)?;
        Ok(block_max(block, value.abs_diff(mean)))
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, limit: u32, out: Output<[u32]>) {
        let result = match deviation(block, own(block, input), limit) {
            Ok(deviation) => deviation,
            Err(Fault::TooLarge(total)) => total,
            Err(Fault::Empty) => 1,
        };
        out.set(Thread, result);
    }
    check_with(kernel, &[0, 40, 100], |x, _, limit| {
        let kept = Vec::from_iter(x.iter().copied().filter(|&value| value < limit));
        match sum(&kept) {
            0 => 1,
            total @ 2001.. => total,
            total => max(x) - total / kept.len() as u32,
        }
    });
}

#[test]
fn a_result_whose_value_is_the_threads_own() {
    fn shifted(block: Block<64>, value: u32, by: usize) -> Result<u32, u32> {
        if by >= 64 {
            return Err(by as u32);
        }
        Ok(rotate(block, value, by))
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, by: usize, out: Output<[u32]>) {
        let twice = || shifted(block, shifted(block, own(block, input), by)?, 2 * by);
        out.set(Thread, twice().unwrap_or_else(|by| by));
    }
    check_with(kernel, &[3, 40, 70], |x, t, by| match by {
        3 => at(x, t + 9),
        40 => 80,
        _ => 70,
    });
}

#[test]
fn each_thread_has_its_own_option() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let excess = own(block, input).checked_sub(50);
        let next = rotate(block, excess, 1);
        out.set(Thread, block_sum(block, excess.zip(next).map_or(0, |(a, b)| a * b)));
    }
    check(kernel, |x, _| (0..64).map(|t| x[t].saturating_sub(50) * at(x, t + 1).saturating_sub(50)).sum());
}

#[test]
fn match_on_an_enum_argument() {
    #[derive(Clone, Copy, DeviceCopy)]
    enum Operation {
        Sum,
        Rotate(u8),
        Clamp { low: u32, high: u32 },
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, operation: Operation, out: Output<[u32]>) {
        let value = own(block, input);
        let result = match operation {
            Operation::Sum => block_sum(block, value),
            Operation::Rotate(0) => value,
            Operation::Rotate(by) => rotate(block, value, by.into()),
            Operation::Clamp { low, high } if low <= high => block_max(block, value.clamp(low, high)),
            Operation::Clamp { .. } => return,
        };
        out.set(Thread, result);
    }
    let clamp = |low, high| Operation::Clamp { low, high };
    let operations = [Operation::Sum, Operation::Rotate(0), Operation::Rotate(9), clamp(5, 60), clamp(6, 5)];
    check_with(kernel, &operations, |x, t, operation| match operation {
        Operation::Sum => sum(x),
        Operation::Rotate(by) => at(x, t + usize::from(by)),
        Operation::Clamp { low, high } => u32::from(low <= high) * max(x).min(high),
    });
}

#[test]
fn match_on_a_comparison_of_two_reductions() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = own(block, input);
        let result = match block_sum(block, value % 2).cmp(&block_sum(block, 1 - value % 2)) {
            Ordering::Less => rotate(block, value, 1),
            Ordering::Equal => value,
            Ordering::Greater => rotate(block, value, 63),
        };
        out.set(Thread, result);
    }
    let odd = |x: &[u32]| x.iter().map(|value| value % 2).sum::<u32>() as i32;
    check(kernel, |x, t| at(x, (t as i32 + 64 + (32 - odd(x)).signum()) as usize));
}

#[test]
fn match_on_a_pair_with_one_uniform_half() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, is_sum: bool, out: Output<[u32]>) {
        let result = match (is_sum, own(block, input)) {
            (true, value) => block_sum(block, value),
            (false, 0..50) => 1,
            (false, value) => value,
        };
        out.set(Thread, rotate(block, result, 1));
    }
    check_with(kernel, &[false, true], |x, t, is_sum| match at(x, t + 1) {
        _ if is_sum => sum(x),
        0..50 => 1,
        value => value,
    });
}

#[test]
fn match_on_the_shape_of_a_slice() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let value = own(block, input);
        let result = match *ours(block, input).slice(0..n) {
            [] => value,
            [by] => rotate(block, value, by as usize),
            [first, .., last] => block_sum(block, first * value + last),
        };
        out.set(Thread, result);
    }
    check_with(kernel, &[0, 1, 5], |x, t, n| match n {
        0 | 1 => at(x, t + n * x[0] as usize),
        _ => x[0] * sum(x) + 64 * x[4],
    });
}

#[test]
fn a_reduction_on_the_right_of_a_short_circuit() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, is_on: bool, out: Output<[u32]>) {
        let value = own(block, input);
        let is_peak = is_on && block_max(block, value) == value;
        out.set(Thread, block_sum(block, is_peak.into()));
    }
    check_with(kernel, &[false, true], |x, _, is_on| {
        x.iter().filter(|&&v| is_on && v == max(x)).count() as u32
    });
}

#[test]
fn assertions_before_a_barrier() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = *input.get(block.grid().thread()).expect("one value for each thread");
        assert!(value < 100, "{value} is out of range");
        let small = u8::try_from(value).unwrap();
        assert_ne!(small, 0);
        out.set(Thread, rotate(block, small, 1).into());
    }
    check(kernel, |x, t| at(x, t + 1));
}

#[test]
fn a_labelled_block() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, limit: u32, out: Output<[u32]>) {
        let value = own(block, input);
        let result = 'found: {
            if block_max(block, value) < limit {
                break 'found value;
            }
            if limit == 0 {
                break 'found 1;
            }
            rotate(block, value, 2)
        };
        out.set(Thread, rotate(block, result, 1));
    }
    check_with(kernel, &[100, 0, 50], |x, t, limit| match limit {
        100 => at(x, t + 1),
        0 => 1,
        _ => at(x, t + 3),
    });
}

#[test]
fn uniform_lets_a_value_from_each_threads_own_load_steer() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (mut value, first) = (own(block, input), input[block.grid().thread() - block.thread()]);
        if let Some(by) = block.uniform(first.checked_sub(20)) {
            value = rotate(block, value, by as usize);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(x, t + x[0].saturating_sub(20) as usize));
}

#[test]
fn the_block_is_found_from_the_position_in_the_grid() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (GridIndex(i), mut out) = out.mine();
        if input[i / 64 * 64] > 20 {
            *out = block_sum(block, input[i]);
        }
    }
    check(kernel, |x, _| if x[0] > 20 { sum(x) } else { 0 });
}
