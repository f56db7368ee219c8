//! Loops around barriers, ended in every way that a whole block agrees on.

use super::*;
use std::ops::ControlFlow;

#[test]
fn ended_by_a_reduction() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut value = own(block, input);
        while block_sum(block, value) > 500 {
            value /= 2;
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| x[t] >> (0..).find(|k| x.iter().map(|v| v >> k).sum::<u32>() <= 500).unwrap());
}

#[test]
fn ended_by_a_float_that_converges() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let square = own(block, input).pow(2) as f32;
        let mut root = square;
        let root = loop {
            let next = 0.5 * (root + square / root);
            if block_reduce(block, (next - root).abs(), f32::max) < 1e-3 {
                break next;
            }
            root = next;
        };
        out.set(Thread, root.round() as u32);
    }
    check(kernel, |x, t| x[t]);
}

#[test]
fn ended_by_a_flag_in_shared_memory() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut label = own(block, input);
        loop {
            let next = rotate(block, label, 5);
            let mut changed = block.shared::<[u32; 1]>(|_| 0);
            let flag = block.sync(&mut changed).atomic();
            if next > label {
                label = next;
                flag[0].set(1);
            }
            if block.sync(&changed)[0] == 0 {
                break;
            }
        }
        out.set(Thread, label);
    }
    check(kernel, |x, _| max(x));
}

#[test]
fn ended_by_a_counter_in_shared_memory() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut left = block.shared::<[u32; 1]>(|_| ours(block, input)[0] % 8);
        let mut total = 0;
        while block.sync(&left)[0] > 0 {
            total += own(block, input);
            for (_, mut left) in block.sync(&mut left).each() {
                *left -= 1;
            }
        }
        out.set(Thread, total);
    }
    check(kernel, |x, t| x[0] % 8 * x[t]);
}

#[test]
fn ended_by_links_in_global_memory() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (links, mut node, mut value) = (ours(block, input), 0, own(block, input));
        while let Some(&link) = links.get(node) {
            value = rotate(block, value, 1);
            node += link as usize % 16 + 1;
        }
        out.set(Thread, value);
    }
    let hops =
        |x: &[u32]| std::iter::successors(Some(0), |&i| Some(i + *x.get(i)? as usize % 16 + 1)).count();
    check(kernel, |x, t| at(x, t + hops(x) - 1));
}

#[test]
fn ended_by_a_ticket_that_one_thread_draws() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, next: Output<[u32]>, sums: Output<[u32]>) {
        let (next, sums) = (next.atomic(), sums.atomic());
        loop {
            let ticket = block.shared::<[u32; 1]>(|_| next[0].add(1));
            let Some(row) = input.chunks(16).nth(block.sync(&ticket)[0] as usize) else { break };
            let total = block_sum(block, row.get(block.thread()).map_or(0, |&value| value));
            if block.thread() == 0 {
                sums[0].add(total);
            }
        }
    }
    on_each_device(|device| {
        let (mut next, mut total) = (device.zeros(1)?, device.zeros(1)?);
        device.launch(kernel, Launch::Blocks(3), (&device.upload(&values())?, &mut next, &mut total))?;
        assert_holds(device, &next, [12 + 3])?;
        assert_holds(device, &total, [sum(&values())])
    });
}

#[test]
fn ended_by_output_that_the_block_reads_back() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut out = out.chunk(block, 64).1.boxed();
        while block.sync(&out)[5] < 200 {
            *block.sync(&mut out).mine().1 += own(block, input);
        }
    }
    check(kernel, |x, t| 200_u32.div_ceil(x[5]) * x[t]);
}

#[test]
fn a_labelled_break_from_two_loops() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, limit: u32, out: Output<[u32]>) {
        let (mut total, mut steps) = (0, 0);
        'rows: for _ in 0..3 {
            for _ in 0..4 {
                total += block_max(block, own(block, input));
                if total > limit {
                    break 'rows;
                }
                steps += 1;
            }
        }
        out.set(Thread, rotate(block, own(block, input), steps));
    }
    check_with(kernel, &[0, 650, 5000], |x, t, limit| at(x, t + (limit / max(x)).min(12) as usize));
}

#[test]
fn a_labelled_continue() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut total = 0;
        'candidates: for by in 2..n {
            for factor in 2..by {
                if by % factor == 0 {
                    continue 'candidates;
                }
            }
            total += rotate(block, own(block, input), by);
        }
        out.set(Thread, total);
    }
    check_with(kernel, &[12], |x, t, _| [2, 3, 5, 7, 11].iter().map(|by| at(x, t + by)).sum());
}

#[test]
fn each_thread_breaks_out_of_an_inner_loop_in_its_own_time() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: u32, out: Output<[u32]>) {
        let mut total = 0;
        for round in 0..n {
            let (mut value, mut bits) = (own(block, input) + round, 0);
            loop {
                if value == 0 {
                    break;
                }
                (value, bits) = (value / 2, bits + 1);
            }
            total += block_sum(block, bits);
        }
        out.set(Thread, total);
    }
    check_with(kernel, &[3], |x, _, n| (0..n).flat_map(|k| x.iter().map(move |v| (v + k).ilog2() + 1)).sum());
}

#[test]
fn some_threads_continue_after_the_barrier() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: usize, out: Output<[u32]>) {
        let mut total = 0;
        for by in 0..n {
            let other = rotate(block, own(block, input), by);
            if other < 50 {
                continue;
            }
            total += other;
        }
        out.set(Thread, total);
    }
    check_with(kernel, &[6], |x, t, n| (0..n).map(|by| at(x, t + by)).filter(|&other| other >= 50).sum());
}

#[test]
fn some_threads_continue_a_while_loop_after_the_barrier() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (mut total, mut stride) = (own(block, input), 64);
        while stride > 1 {
            stride /= 2;
            let upper = rotate(block, total, stride);
            if block.thread() >= stride {
                continue;
            }
            total += upper;
        }
        out.set(Thread, rotate(block, total, 64 - block.thread()));
    }
    check(kernel, |x, _| sum(x));
}

#[test]
fn a_search_by_halving() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, k: usize, out: Output<[u32]>) {
        let (value, mut range) = (own(block, input), 0..128);
        while range.len() > 1 {
            let middle = u32::midpoint(range.start, range.end);
            match block_sum(block, u32::from(value < middle)) as usize <= k {
                true => range.start = middle,
                false => range.end = middle,
            }
        }
        out.set(Thread, range.start);
    }
    check_with(kernel, &[0, 20, 63], |x, _, k| *x.to_vec().select_nth_unstable(k).1);
}

#[test]
fn a_state_machine() {
    enum State {
        Measure,
        Shrink { by: u32 },
        Done(u32),
    }
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (mut value, mut state) = (own(block, input), State::Measure);
        let peak = loop {
            state = match state {
                State::Measure => match block_max(block, value) {
                    peak @ ..10 => State::Done(peak),
                    _ => State::Shrink { by: 3 },
                },
                State::Shrink { by } => {
                    value = rotate(block, value / by, 1);
                    State::Measure
                }
                State::Done(peak) => break peak,
            };
        };
        out.set(Thread, 10 * peak + value);
    }
    check(kernel, |x, t| 10 * (max(x) / 27) + at(x, t + 3) / 27);
}

#[test]
fn control_flow_carries_a_threads_own_value() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let step = |value: u32, _| match block_max(block, value) {
            1000.. => ControlFlow::Break(value),
            _ => ControlFlow::Continue(2 * value),
        };
        let (ControlFlow::Break(value) | ControlFlow::Continue(value)) =
            (0..9).try_fold(own(block, input), step);
        out.set(Thread, value);
    }
    check(kernel, |x, t| 16 * x[t]);
}

#[test]
fn a_stack_of_ranges_that_the_block_shares() {
    #[kernel(allow_local_memory)]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (value, mut leaves) = (own(block, input), 0);
        let (mut stack, mut depth) = ([(0, 128); 8], 1);
        while depth > 0 {
            depth -= 1;
            let (low, high) = stack[depth];
            if block_sum(block, u32::from((low..high).contains(&value))) <= 16 {
                leaves += 1;
            } else {
                let middle = u32::midpoint(low, high);
                (stack[depth], stack[depth + 1]) = ((low, middle), (middle, high));
                depth += 2;
            }
        }
        out.set(Thread, leaves);
    }
    fn leaves(x: &[u32], low: u32, len: u32) -> u32 {
        let is_leaf = x.iter().filter(|&value| (low..low + len).contains(value)).count() <= 16;
        if is_leaf { 1 } else { leaves(x, low, len / 2) + leaves(x, low + len / 2, len / 2) }
    }
    check(kernel, |x, _| leaves(x, 0, 128));
}

#[test]
fn a_count_from_integer_and_float_arithmetic() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, n: u32, out: Output<[u32]>) {
        let rounds = n.next_power_of_two().ilog2() + n.isqrt() + (n as f32).ln().ceil() as u32 + n.pow(2) % 3;
        out.set(Thread, (0..rounds).fold(own(block, input), |value, _| rotate(block, value, 1)));
    }
    check_with(kernel, &[10], |x, t, _| at(x, t + 4 + 3 + 3 + 1));
}

#[test]
fn a_count_from_a_table() {
    static ROUNDS: [u8; 4] = [3, 1, 4, 2];
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let mut value = own(block, input);
        for _ in 0..ROUNDS[ours(block, input)[0] as usize % 4] {
            value = rotate(block, value, 1);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(x, t + usize::from(ROUNDS[x[0] as usize % 4])));
}

#[test]
fn a_pair_that_is_reduced_together() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (mut entry, mut rank) = ((own(block, input), block.thread() as u32), 0);
        for place in 1.. {
            let (peak, holder) = block_reduce(block, entry, Ord::max);
            if peak < 90 {
                break;
            }
            if holder == entry.1 {
                (entry.0, rank) = (0, place);
            }
        }
        out.set(Thread, rank);
    }
    check(kernel, |x, t| (0..64).filter(|&i| x[t] >= 90 && (x[i], i) >= (x[t], t)).count() as u32);
}
