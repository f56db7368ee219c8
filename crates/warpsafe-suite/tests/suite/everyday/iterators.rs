//! Barriers inside iterator chains.

use super::*;
use std::iter::{self, successors};

#[test]
fn zip_of_two_arrays() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut total = 0;
        for (by, weight) in [1, 2, 4].into_iter().zip([3, 5, 7]) {
            total += weight * rotate(block, own(block, input), by);
        }
        out.set(Thread, total);
    }
    check(kernel, |x, t| 3 * at(x, t + 1) + 5 * at(x, t + 2) + 7 * at(x, t + 4));
}

#[test]
fn zip_of_a_range_with_a_threads_own_array() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut taps = [own(block, input); 6];
        for (by, tap) in (1..n).zip(&mut taps) {
            *tap = rotate(block, *tap, by);
        }
        out.set(Thread, taps.iter().sum());
    }
    check_with(kernel, &[0, 4, 9], |x, t, n| (1..=6).map(|k| at(x, if k < n { t + k } else { t })).sum());
}

#[test]
fn enumerate_over_global_memory() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut total = 0;
        for (by, &weight) in ours(block, input).slice(0..n).iter().enumerate() {
            total += weight * rotate(block, own(block, input), by);
        }
        out.set(Thread, total);
    }
    check_with(kernel, &[0, 5], |x, t, n| (0..n).map(|k| x[k] * at(x, t + k)).sum());
}

#[test]
fn enumerate_over_a_threads_own_array_by_value() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (value, mut total) = (own(block, input), 0);
        for (by, power) in [value, value * value, value * value * value].into_iter().enumerate() {
            total += rotate(block, power, by);
        }
        out.set(Thread, total);
    }
    check(kernel, |x, t| x[t] + at(x, t + 1).pow(2) + at(x, t + 2).pow(3));
}

#[test]
fn rev_of_an_inclusive_range() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut digits = 0;
        for by in (1..=n).rev() {
            digits = 100 * digits + rotate(block, own(block, input), by);
        }
        out.set(Thread, digits);
    }
    check_with(kernel, &[0, 1, 4], |x, t, n| (0..n).map(|k| 100_u32.pow(k as u32) * at(x, t + k + 1)).sum());
}

#[test]
fn step_by_over_tiles() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (value, mut rank) = (own(block, input), 0);
        for start in (0..input.len()).step_by(80) {
            let tile = block.shared::<[u32; 80]>(|i| input.get_or(start + i, u32::MAX));
            rank += block.sync(&tile).iter().filter(|&&other| other < value).count();
        }
        out.set(Thread, rank as u32);
    }
    check(kernel, |x, t| values().iter().filter(|&&other| other < x[t]).count() as u32);
}

#[test]
fn step_by_the_number_of_blocks() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut total = 0;
        for _ in (block.index()..4 * BLOCKS).step_by(block.grid().blocks()) {
            total += block_sum(block, own(block, input));
        }
        out.set(Thread, total);
    }
    check(kernel, |x, _| 4 * sum(x));
}

#[test]
fn step_by_from_the_threads_position_to_a_multiple_of_the_block() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut total = 0;
        for i in (block.thread()..128).step_by(64) {
            total += block_sum(block, input[i]);
        }
        out.set(Thread, total);
    }
    check(kernel, |_, _| sum(&values()[..128]));
}

#[test]
fn take_while_on_global_values() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut value = own(block, input);
        for &by in ours(block, input).iter().take_while(|&&by| by > 10) {
            value = rotate(block, value, by as usize);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(x, t + sum(x.split(|&by| by <= 10).next().unwrap()) as usize));
}

#[test]
fn successors_that_double() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut prefix = own(block, input);
        for distance in successors(Some(1), |d| Some(2 * d)).take_while(|&d| d < block.threads()) {
            let lower = rotate(block, prefix, 64 - distance);
            if block.thread() >= distance {
                prefix += lower;
            }
        }
        out.set(Thread, prefix);
    }
    check(kernel, |x, t| sum(&x[..=t]));
}

#[test]
fn chunks_of_global_memory() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut best = 0;
        for chunk in input.chunks(50) {
            best = best.max(block_sum(block, chunk.get(block.thread()).copied().unwrap_or(0)));
        }
        out.set(Thread, best);
    }
    check(kernel, |_, _| values().chunks(50).map(sum).max().unwrap());
}

#[test]
fn chunks_exact_and_their_remainder() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let input = input.slice(0..n);
        let mut chunks = input.chunks_exact(64);
        let mut total: u32 = chunks.by_ref().map(|chunk| block_sum(block, chunk[block.thread()])).sum();
        if !chunks.remainder().is_empty() {
            total += block_sum(block, *chunks.remainder().get(block.thread()).unwrap_or(&0));
        }
        out.set(Thread, total);
    }
    check_with(kernel, &[0, 128, 150], |_, _, n| sum(&values()[..n]));
}

#[test]
fn windows_of_shared_memory() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let marks = block.shared::<[u32; 8]>(|i| ours(block, input)[i]);
        let mut value = own(block, input);
        for pair in block.sync(&marks).windows(2) {
            if pair[0] < pair[1] {
                value = rotate(block, value, 1);
            }
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(x, t + (0..7).filter(|&i| x[i] < x[i + 1]).count()));
}

#[test]
fn flat_map_over_the_steps_of_a_sorting_network() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (t, mut key) = (block.thread(), own(block, input));
        for (level, step) in (1..=6).flat_map(|level| (0..level).rev().map(move |step| (level, step))) {
            let keys = block.shared::<[u32; 64]>(|_| key);
            let other = block.sync(&keys)[t ^ (1 << step)];
            key = if (t >> level) & 1 == (t >> step) & 1 { key.min(other) } else { key.max(other) };
        }
        out.set(Thread, key);
    }
    check(kernel, |x, t| *x.to_vec().select_nth_unstable(t).1);
}

#[test]
fn try_fold_until_a_budget_is_spent() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, budget: u32, out: Output<[u32]>) {
        let value = own(block, input);
        let left = (1..4).try_fold(budget, |left, k| left.checked_sub(block_sum(block, k * value)));
        out.set(Thread, left.unwrap_or(7));
    }
    check_with(kernel, &[0, 8000, 50_000], |x, _, budget| budget.checked_sub(6 * sum(x)).unwrap_or(7));
}

#[test]
fn fold_with_a_threads_own_accumulator() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        out.set(Thread, (0..n).fold(own(block, input), |sum, k| sum + rotate(block, sum, 1 << k)));
    }
    check_with(kernel, &[0, 3, 6], |x, t, n| (0..1 << n).map(|k| at(x, t + k)).sum());
}

#[test]
fn filter_on_the_bits_of_a_mask() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, mask: u8, out: Output<[u32]>) {
        let bits = (0..8).filter(|bit| mask & (1 << bit) != 0);
        out.set(Thread, bits.fold(own(block, input), |value, bit| rotate(block, value, 1 << bit)));
    }
    check_with(kernel, &[0, 0b10_1101], |x, t, mask| at(x, t + usize::from(mask)));
}

#[test]
fn chain_once_and_cycle() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut value = own(block, input);
        for by in iter::once(10).chain([1, 2].iter().copied().cycle().take(2 * n)) {
            value = rotate(block, value, by);
        }
        out.set(Thread, value);
    }
    check_with(kernel, &[0, 3], |x, t, n| at(x, t + 10 + 3 * n));
}

#[test]
fn find_with_a_reduction_as_its_test() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = own(block, input);
        let bound = (0..100).step_by(10).find(|&bound| block_sum(block, u32::from(value < bound)) >= 32);
        out.set(Thread, bound.map_or(0, |bound| rotate(block, bound + value, 1)));
    }
    check(kernel, |x, t| (*x.to_vec().select_nth_unstable(31).1 + 1).next_multiple_of(10) + at(x, t + 1));
}

#[test]
fn any_stops_at_the_first_tile_that_holds_a_key() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, key: u32, out: Output<[u32]>) {
        let holds_key = |tile: &[u32]| block_max(block, u32::from(tile[block.thread()] == key)) == 1;
        out.set(Thread, input.chunks(64).any(holds_key).into());
    }
    check_with(kernel, &[0, values()[150]], |_, _, key| values().contains(&key).into());
}

#[test]
fn peekable_skips_the_last_barrier() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: u32, out: Output<[u32]>) {
        let (mut value, mut steps) = (own(block, input), (1..=n).peekable());
        while let Some(step) = steps.next() {
            value += step;
            if steps.peek().is_some() {
                value = rotate(block, value, 1);
            }
        }
        out.set(Thread, value);
    }
    check_with(kernel, &[1, 5], |x, t, n| at(x, t + n as usize - 1) + n * (n + 1) / 2);
}

#[test]
fn max_by_key_chooses_the_number_of_rounds() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let head = ours(block, input).slice(0..8);
        let (rounds, _) = head.iter().enumerate().max_by_key(|&(_, value)| value).unwrap();
        out.set(Thread, (0..rounds).fold(own(block, input), |value, _| rotate(block, value, 1)));
    }
    check(kernel, |x, t| at(x, t + x[..8].iter().rposition(|&value| value == max(&x[..8])).unwrap()));
}

#[test]
fn map_of_an_array() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let value = own(block, input);
        let [count, total, squares] = [1, value, value * value].map(|term| block_sum(block, term));
        out.set(Thread, count * squares - total * total);
    }
    check(kernel, |x, _| (0..64).flat_map(|i| (0..i).map(move |j| x[i].abs_diff(x[j]).pow(2))).sum());
}

#[test]
fn scan_carries_a_total_from_tile_to_tile() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let totals = input.chunks(64).scan(0, |carry, tile| {
            *carry += block_sum(block, tile[block.thread()]);
            Some(*carry)
        });
        out.set(Thread, totals.take_while(|&total| total < 8000).last().unwrap_or(0));
    }
    check(kernel, |_, _| sum(&values()[..128]));
}
