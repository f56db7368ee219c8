//! Static and dynamic shared memory.

use crate::harness::*;
use warpsafe::Error;
use warpsafe::prelude::*;

#[test]
fn dynamic_arrays_of_different_alignment_do_not_overlap() {
    type OneOfEach = (u8, u8, Vec4<u32>, u16, f64);
    #[kernel]
    fn mix(
        block: Block<64>,
        bytes: DynShared<u8>,
        quads: DynShared<Vec4<u32>>,
        shorts: DynShared<u16>,
        doubles: DynShared<f64>,
        out: Output<[OneOfEach]>,
    ) {
        let fixed = block.shared::<[u8; 3]>(|i| 200 + i as u8);
        let bytes = bytes.init(|i| i as u8 + 1);
        let quads = quads.init(|i| Vec4::from_fn(|k| (1000 * i + k) as u32));
        let shorts = shorts.init(|i| 500 + i as u16);
        let doubles = doubles.init(|i| i as f64 + 0.5);
        let (fixed, bytes, quads, shorts, doubles) = block.sync((&fixed, &bytes, &quads, &shorts, &doubles));
        out.fill(|GridIndex(i)| (fixed[i % 3], bytes[i % 5], quads[i % 70], shorts[i % 7], doubles[i % 9]));
    }
    on_each_device(|device| {
        let mut out = device.upload(&[Default::default(); 128])?;
        let arguments = (SharedLen(5), SharedLen(70), SharedLen(7), SharedLen(9), &mut out);
        device.launch(mix, Launch::Threads(128), arguments)?;
        let quad = |i: u32| Vec4::new([0, 1, 2, 3].map(|k| 1000 * (i % 70) + k));
        let expected =
            |i: u8| (200 + i % 3, i % 5 + 1, quad(i.into()), 500 + u16::from(i % 7), f64::from(i % 9) + 0.5);
        assert_holds(device, &out, (0..128).map(expected))
    });
}

/// `N` static words and any number of dynamic ones. Each thread sums those that another wrote.
#[kernel]
fn sum_both<const N: usize>(block: Block<256>, room: DynShared<u32>, out: Output<[u32]>) {
    let (fixed, dynamic) = (block.shared::<[u32; N]>(|i| 1000 + i as u32 % 5), room.init(|i| i as u32 % 7));
    let (fixed, dynamic) = block.sync((&fixed, &dynamic));
    let share = |words: &[u32]| words.iter().skip(255 - block.thread()).step_by(256).sum::<u32>();
    out.atomic()[0].add(share(&fixed) + share(&dynamic));
}

fn check_sum<const N: usize>(device: &Device, len: usize) -> Result {
    let mut out = device.zeros(1)?;
    device.launch(sum_both::<N>, Launch::Blocks(1), (SharedLen(len), &mut out))?;
    let expected = (0..N).map(|i| 1000 + i % 5).chain((0..len).map(|i| i % 7)).sum::<usize>();
    assert_holds(device, &out, [expected as u32])
}

#[test]
fn static_and_dynamic_together_may_pass_48_kib() {
    on_each_device(|device| {
        check_sum::<1>(device, 12_288)?;
        check_sum::<8192>(device, 6000)
    });
}

#[test]
fn static_alone_may_pass_48_kib() {
    on_each_device(|device| check_sum::<14_000>(device, 0));
}

#[test]
fn static_and_dynamic_together_are_held_to_the_limit() {
    on_each_device(|device| {
        let limit = device.properties().max_shared_bytes;
        check_sum::<8192>(device, limit / 4 - 8192)?;
        let error = check_sum::<8192>(device, limit / 4 - 8191).unwrap_err();
        let Error::Limit { needed, available, .. } = error else { panic!("{error}") };
        assert_eq!((needed, available), (limit as u128 + 4, limit));
        assert_usable(device)
    });
}

#[test]
fn a_box_can_be_kept_in_a_struct_and_returned() {
    struct Ring {
        slots: SharedBox<[usize; 64]>,
        turns: usize,
    }
    impl Ring {
        #[inline(never)]
        fn new(block: Block<64>, first: usize) -> Self {
            Self { slots: block.shared(|i| first + i), turns: 0 }
        }

        fn turn(mut self, block: Block<64>) -> Self {
            let next = block.sync(&self.slots)[(block.thread() + 1) % 64];
            block.sync(&mut self.slots).set(Thread, next);
            Self { turns: self.turns + 1, ..self }
        }
    }
    #[kernel]
    fn spin(block: Block<64>, turns: usize, out: Output<[[usize; 2]]>) {
        let (mut ring, still) = (Ring::new(block, 0), Ring::new(block, 100));
        while ring.turns < turns {
            ring = ring.turn(block);
        }
        let (ring, still) = block.sync((&ring.slots, &still.slots));
        out.set(Thread, [ring[block.thread()], still[block.thread()]]);
    }
    on_each_device(|device| {
        let mut out = device.zeros(128)?;
        device.launch(spin, Launch::Blocks(2), (5, &mut out))?;
        assert_holds(device, &out, (0..128).map(|t| [(t + 5) % 64, 100 + t % 64]))
    });
}

#[test]
fn each_warp_has_its_own_box() {
    #[kernel]
    fn reverse(block: Block<128>, out: Output<[usize]>) {
        let warp = block.warp();
        let lanes = warp.shared::<[usize; 32]>(|_| block.grid().thread().0);
        out.set(Thread, warp.sync(&lanes)[31 - warp.thread()]);
    }
    on_each_device(|device| {
        let mut out = device.zeros(256)?;
        device.launch(reverse, Launch::Blocks(2), (&mut out,))?;
        assert_holds(device, &out, (0..256).map(|t| t ^ 31))
    });
}

#[test]
fn a_uniform_value_may_steer_a_barrier() {
    #[kernel]
    fn rounds(block: Block<64>, counts: Global<[usize]>, out: Output<[usize]>) {
        let mut value = block.thread();
        for _ in 0..block.uniform(counts[block.grid().thread()]) {
            let values = block.shared::<[usize; 64]>(|_| value);
            value = block.sync(&values)[(block.thread() + 1) % 64];
        }
        out.set(Thread, value);
    }
    on_each_device(|device| {
        let (counts, mut out) = (device.upload([[3; 64], [40; 64]].as_flattened())?, device.zeros(128)?);
        device.launch(rounds, Launch::Blocks(2), (&counts, &mut out))?;
        assert_holds(device, &out, (0..128).map(|t| (t + [3, 40][t / 64]) % 64))
    });
}
