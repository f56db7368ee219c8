//! Shuffles and votes.

use crate::harness::*;
use std::fmt::Debug;
use warpsafe::prelude::*;

#[kernel]
fn shuffles<T: DeviceCopy>(block: Block<64>, input: Global<[T]>, by: usize, out: Output<[[T; 4]]>) {
    let (warp, value) = (block.warp(), input[block.grid().thread()]);
    let any = warp.shuffle(value, 3 * warp.thread() + by);
    out.set(
        Thread,
        [any, warp.shuffle_up(value, by), warp.shuffle_down(value, by), warp.shuffle_xor(value, by)],
    );
}

fn check_shuffles<T: DeviceCopy + PartialEq + Debug>(value: fn(&mut Random) -> T) {
    let values = Random(1).many(128, value);
    on_each_device(|device| {
        for distance in [0, 1, 5, 31, 34] {
            let (input, mut out) = (device.upload(&values)?, device.upload(&[[values[0]; 4]; 128])?);
            device.launch(shuffles::<T>, Launch::Threads(128), (&input, distance, &mut out))?;
            let by = distance % 32;
            let sources = |lane: usize| {
                let down = if lane + by < 32 { lane + by } else { lane };
                [(3 * lane + by) % 32, lane.checked_sub(by).unwrap_or(lane), down, lane ^ by]
            };
            assert_holds(
                device,
                &out,
                (0..128).map(|i| sources(i % 32).map(|lane| values[i / 32 * 32 + lane])),
            )?;
        }
        Ok(())
    });
}

#[test]
fn shuffles_of_one_byte() {
    check_shuffles(|random| random.bits() as u8);
    check_shuffles(|random| random.below(2) == 0);
}

#[test]
fn shuffles_of_one_and_two_words() {
    check_shuffles(Random::float);
    check_shuffles(Random::bits);
}

#[test]
fn shuffles_of_a_padded_struct_and_an_option() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    struct Best {
        score: f64,
        index: u16,
    }
    check_shuffles(|random| Best { score: random.float().into(), index: random.bits() as u16 });
    check_shuffles(|random| Some(random.below(9)).filter(|&n| n > 3));
}

#[test]
fn shuffles_of_more_than_sixteen_bytes() {
    check_shuffles(|random| [(); 5].map(|()| random.bits()));
    check_shuffles(|random| [(); 19].map(|()| random.bits() as u8));
}

#[test]
fn votes() {
    #[kernel]
    fn vote(block: Block<64>, masks: Global<[u32]>, out: Output<[(u32, bool, bool)]>) {
        let (warp, i) = (block.warp(), block.grid().thread().0);
        let vote = masks[i / 32] >> warp.thread() & 1 == 1;
        out.set(Thread, (warp.ballot(vote), warp.any(vote), warp.all(vote)));
    }
    let masks = [0, u32::MAX, 1, 1 << 31, u32::MAX - 1, 0x1234_abcd];
    on_each_device(|device| {
        let mut out = device.upload(&[(7, false, true); 192])?;
        device.launch(vote, Launch::Warps(6), (&device.upload(&masks)?, &mut out))?;
        assert_holds(device, &out, masks.iter().flat_map(|&mask| [(mask, mask != 0, mask == u32::MAX); 32]))
    });
}

#[test]
fn warps_may_shuffle_a_different_number_of_times() {
    #[kernel]
    fn rotate(block: Block<128>, out: Output<[usize]>) {
        let (warp, mut value) = (block.warp(), block.warp().thread());
        for _ in 0..warp.uniform(block.thread() / 32) {
            value = warp.shuffle(value, warp.thread() + 1);
        }
        out.set(Thread, value);
    }
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        device.launch(rotate, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..128).map(|t| (t + t / 32) % 32))
    });
}
