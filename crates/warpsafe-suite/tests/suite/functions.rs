//! Device functions, generic kernels and closures.

use crate::harness::*;
use std::ops::Add;
use warpsafe::prelude::*;

#[inline(never)]
fn weighted_sum(values: &[i32]) -> i32 {
    values.iter().zip(1..).map(|(value, weight)| value * weight).sum()
}

#[inline(never)]
fn negate(values: &mut [i32]) {
    values.iter_mut().for_each(|value| *value = -*value);
}

#[test]
fn a_plain_slice_can_come_from_any_space() {
    #[kernel]
    fn sums(block: Block<32>, input: Global<[i32]>, out: Output<[[i32; 4]]>) {
        let (t, doubled) = (block.thread(), block.shared::<[i32; 40]>(|i| 2 * input[i]));
        let (global, shared) = (input.slice(t..t + 5), block.sync(&doubled).slice(t..t + 5));
        let either: &[i32] = if t % 2 == 0 { &global } else { &shared };
        out.set(Thread, [&*global, &*shared, either, &[t as i32; 5]].map(weighted_sum));
    }
    let input = Random(1).many(40, |random| random.below(1000) as i32);
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        device.launch(sums, Launch::Blocks(1), (&device.upload(&input)?, &mut out))?;
        let sum = |t: usize| (0..5).map(|k| (k as i32 + 1) * input[t + k]).sum::<i32>();
        assert_holds(device, &out, (0..32).map(|t| [sum(t), 2 * sum(t), sum(t) << (t % 2), 15 * t as i32]))
    });
}

#[test]
fn a_plain_mutable_slice_can_come_from_either_space() {
    #[kernel]
    fn negate_both(block: Block<32>, global: Output<[i32]>, out: Output<[i32]>) {
        let mut shared = block.shared::<[i32; 90]>(|i| i as i32);
        negate(&mut global.chunk(Thread, 3).1);
        negate(&mut block.sync(&mut shared).chunk(Thread, 3).1);
        let shared = block.sync(&shared);
        out.fill(|i| shared[i.0]);
    }
    on_each_device(|device| {
        let (mut global, mut out) = (device.upload(&Vec::from_iter(0..80))?, device.zeros(90)?);
        device.launch(negate_both, Launch::Blocks(1), (&mut global, &mut out))?;
        assert_holds(device, &global, (0..80).map(|i| -i))?;
        assert_holds(device, &out, (0..90).map(|i| -i))
    });
}

#[test]
fn a_generic_kernel_is_compiled_for_each_use() {
    #[kernel]
    fn add_opposite<T: DeviceCopy + Add<Output = T>, const N: usize>(block: Block<N>, data: Output<[T]>) {
        let (_, mut mine) = data.mine();
        let all = block.shared::<[T; N]>(|_| *mine);
        *mine = *mine + block.sync(&all)[N - 1 - block.thread()];
    }
    on_each_device(|device| {
        let mut bytes = device.upload(&Vec::from_iter(0..64))?;
        let mut doubles = device.upload(&Vec::from_iter((0..1024).map(f64::from)))?;
        device.launch(add_opposite::<u8, 32>, Launch::Blocks(2), (&mut bytes,))?;
        device.launch(add_opposite::<f64, 1024>, Launch::Blocks(1), (&mut doubles,))?;
        assert_holds(device, &bytes, [[31; 32], [95; 32]].concat())?;
        assert_holds(device, &doubles, [1023.0; 1024])
    });
}

#[test]
fn two_closures_in_one_function_are_two_kernels() {
    on_each_device(|device| {
        let (mut ones, mut twos) = (device.zeros(40)?, device.zeros(40)?);
        device.launch(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 1), Launch::Blocks(1), (&mut ones,))?;
        device.launch(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 2), Launch::Blocks(1), (&mut twos,))?;
        assert_holds(device, &ones, [1; 40])?;
        assert_holds(device, &twos, [2; 40])
    });
}

#[test]
fn a_closure_carries_its_captures_to_each_launch() {
    on_each_device(|device| {
        for (offset, scale) in [(1_u8, 0.5_f64), (200, -3.0)] {
            let line =
                move |_: Block<32>, out: Output<[f64]>| out.fill(|i| f64::from(offset) + scale * i.0 as f64);
            let mut out = device.zeros(40)?;
            device.launch(line, Launch::Threads(40), (&mut out,))?;
            assert_holds(device, &out, (0..40).map(|i| f64::from(offset) + scale * f64::from(i)))?;
        }
        Ok(())
    });
}

#[test]
fn a_host_function_can_launch_its_callers_closure() {
    #[track_caller]
    fn map(
        device: &Device,
        data: &mut Buffer<[i32]>,
        f: impl Fn(i32) -> i32 + Copy + Send + Sync + 'static,
    ) -> Result {
        let apply = move |_: Block<64>, data: Output<[i32]>| data.each().for_each(|(_, mut x)| *x = f(*x));
        device.launch(apply, Launch::Threads(data.len()), (data,))
    }
    on_each_device(|device| {
        let mut data = device.upload(&Vec::from_iter(0..100))?;
        map(device, &mut data, |x| x + 3)?;
        map(device, &mut data, |x| x * x)?;
        assert_holds(device, &data, (3..103).map(|x| x * x))
    });
}
