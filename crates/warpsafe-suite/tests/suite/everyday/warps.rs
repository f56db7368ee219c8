//! Control flow that each warp agrees on, though the block does not.

use super::*;

#[test]
fn each_warp_has_its_own_role() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, value) = (block.warp(), own(block, input));
        let result = match warp.index() {
            0 => warp_sum(warp, value),
            _ => warp.ballot(value > 50).count_ones(),
        };
        out.set(Thread, rotate(block, result, 32));
    }
    check(
        kernel,
        |x, t| if t < 32 { x[32..].iter().map(|&v| u32::from(v > 50)).sum() } else { sum(&x[..32]) },
    );
}

#[test]
fn a_warp_with_an_empty_chunk_returns() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let warp = block.warp();
        let (_, out) = out.chunk(block, 64).1.split_at(32).0.chunk(warp, 32);
        if out.is_empty() {
            return;
        }
        out.set(Thread, warp_sum(warp, own(block, input)));
    }
    check(kernel, |x, t| if t < 32 { sum(&x[..32]) } else { 0 });
}

#[test]
fn a_loop_that_a_vote_ends() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (mut value, mut rounds) = (own(block, input), 0);
        while block.warp().any(value > 0) {
            (value, rounds) = (value.saturating_sub(7), rounds + 1);
        }
        out.set(Thread, block_sum(block, rounds));
    }
    check(kernel, |x, _| x.chunks(32).map(|lanes| 32 * max(lanes).div_ceil(7)).sum());
}

#[test]
fn a_loop_over_the_bits_of_a_ballot() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, value) = (block.warp(), own(block, input));
        let (mut pending, mut total) = (warp.ballot(value > 80), 0);
        while pending != 0 {
            total += warp.shuffle(value, pending.trailing_zeros() as usize);
            pending &= pending - 1;
        }
        out.set(Thread, total);
    }
    check(kernel, |x, t| lanes(x, t).iter().filter(|&&value| value > 80).sum());
}

#[test]
fn lanes_with_equal_keys_are_peeled_off_together() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, key) = (block.warp(), own(block, input) % 5);
        let mut peers = None;
        while let waiting @ 1.. = warp.ballot(peers.is_none()) {
            let leader = warp.shuffle(key, waiting.trailing_zeros() as usize);
            let group = warp.ballot(key == leader);
            if key == leader {
                peers = Some(group.count_ones());
            }
        }
        out.set(Thread, peers.unwrap());
    }
    check(kernel, |x, t| lanes(x, t).iter().filter(|&value| value % 5 == x[t] % 5).count() as u32);
}

#[test]
fn a_count_that_one_lane_broadcasts() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, mut value) = (block.warp(), own(block, input));
        for _ in 0..warp.shuffle(value, 3) % 8 {
            value = warp.shuffle(value, warp.thread() + 1);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(lanes(x, t), t + lanes(x, t)[3] as usize % 8));
}

#[test]
fn each_warp_takes_rows_in_turn() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, mut best) = (block.warp(), 0);
        for row in input.slice(0..160).chunks(32).skip(warp.index()).step_by(2) {
            best = best.max(warp_sum(warp, row[warp.thread()]));
        }
        out.set(Thread, best);
    }
    check(kernel, |_, t| (t / 32..5).step_by(2).map(|row| sum(&values()[32 * row..][..32])).max().unwrap());
}

#[test]
fn one_warp_produces_while_the_other_consumes() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, mut total) = (block.warp(), 0);
        let (mut full, mut empty) = (block.shared::<[u32; 32]>(|_| 0), block.shared::<[u32; 32]>(|_| 0));
        for step in 0..=6 {
            let (from, to) = block.sync((&full, &mut empty));
            let (_, to) = to.chunk(warp, 32);
            if warp.index() == 0 {
                to.fill(|lane| input.get_or(32 * step + lane, 0));
            } else {
                total += warp_sum(warp, from[warp.thread()]);
            }
            std::mem::swap(&mut full, &mut empty);
        }
        out.set(Thread, total);
    }
    check(kernel, |_, t| if t < 32 { 0 } else { sum(&values()) });
}

#[test]
fn only_one_warp_allocates() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, mut value) = (block.warp(), own(block, input));
        if warp.index() == 1 {
            let values = warp.shared::<[u32; 32]>(|_| value);
            value = warp.sync(&values)[31 - warp.thread()];
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| if t < 32 { x[t] } else { x[t ^ 31] });
}

#[test]
fn a_value_from_a_warps_box_steers_its_shuffles() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, mut value) = (block.warp(), own(block, input));
        let values = warp.shared::<[u32; 32]>(|_| value);
        for _ in 0..warp.sync(&values)[9] % 4 {
            value = warp.shuffle(value, warp.thread() + 1);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(lanes(x, t), t + lanes(x, t)[9] as usize % 4));
}

#[test]
fn uniform_lets_a_value_from_each_lanes_own_load_steer() {
    #[kernel]
    fn kernel(block: Block<64>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, mut value) = (block.warp(), own(block, input));
        for _ in 0..warp.uniform(input[block.grid().thread() - warp.thread()] % 4) {
            value = warp.shuffle(value, warp.thread() + 1);
        }
        out.set(Thread, value);
    }
    check(kernel, |x, t| at(lanes(x, t), t + lanes(x, t)[0] as usize % 4));
}
