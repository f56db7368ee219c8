//! Values in the constant bank.

use crate::harness::*;
use crate::listing::{accesses, functions};
use warpsafe::prelude::*;
use warpsafe::{Compiled, compiled};

#[track_caller]
fn assert_read_in_place(kernel: Result<Compiled>, element: &str) {
    let ptx = kernel.unwrap().ptx;
    assert!(accesses(ptx, "ld", "param").iter().any(|load| load.ends_with(element)), "{ptx}");
    assert!(!ptx.contains(".local"), "{ptx}");
    assert!(functions(ptx).iter().all(|function| function.generic_accesses().is_empty()), "{ptx}");
}

/// Only the table has elements of 16 bits.
#[kernel]
fn look_up(_: Block<64>, table: Constant<[u16; 256]>, input: Global<[u8]>, out: Output<[u32]>) {
    out.fill(|i| table[usize::from(input[i])].into());
}

#[test]
fn a_table_that_each_thread_indexes_is_not_copied() {
    assert_read_in_place(compiled(look_up), "16");
}

#[test]
fn each_launch_carries_its_own_value() {
    on_each_device(|device| {
        let (input, mut table) = (device.upload(&Vec::from_iter((0..=255).rev()))?, [0; 256]);
        let mut outs = Vec::new();
        // Nothing waits between the launches, and the host reuses one array for them all.
        for round in 0..8 {
            table = std::array::from_fn(|i| table[i] + i as u16 + round);
            outs.push(device.zeros(256)?);
            device.launch(look_up, Launch::Threads(256), (&table, &input, outs.last_mut().unwrap()))?;
        }
        let expected = |n: u32| (0..256).rev().map(move |i| n * i + n * (n - 1) / 2);
        outs.iter().zip(1..).try_for_each(|(out, n)| assert_holds(device, out, expected(n)))
    });
}

#[test]
fn two_host_threads_do_not_share_a_value() {
    std::thread::scope(|scope| {
        for value in [1, 2] {
            scope.spawn(move || {
                on_each_device(|device| {
                    let (input, mut out) = (device.zeros(64)?, device.zeros(64)?);
                    (0..20).try_for_each(|_| {
                        device.launch(look_up, Launch::Blocks(1), (&[value; 256], &input, &mut out))?;
                        assert_holds(device, &out, [value.into(); 64])
                    })
                });
            });
        }
    });
}

#[test]
fn a_struct_is_iterated_in_a_helper() {
    #[derive(Clone, Copy, DeviceCopy)]
    struct Filter {
        taps: [i16; 100],
        len: usize,
    }
    fn convolve(filter: &Filter, signal: impl Iterator<Item = i32>) -> i32 {
        filter.taps[..filter.len].iter().zip(signal).map(|(&tap, x)| i32::from(tap) * x).sum()
    }
    #[kernel]
    fn apply(_: Block<64>, filter: Constant<Filter>, input: Global<[i32]>, out: Output<[i32]>) {
        out.fill(|i| convolve(&filter, input.iter().skip(i.0).copied()));
    }
    assert_read_in_place(compiled(apply), "16");
    let filter = Filter { taps: std::array::from_fn(|k| k as i16 - 2), len: 4 };
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&Vec::from_iter(0..103))?, device.zeros(100)?);
        device.launch(apply, Launch::Threads(100), (&filter, &input, &mut out))?;
        assert_holds(device, &out, (0..100).map(|i| -2 * i - (i + 1) + (i + 3)))
    });
}

#[test]
fn a_value_crosses_a_real_call_without_a_copy() {
    #[inline(never)]
    fn pick(table: Constant<[Vec4<u32>; 64]>, i: usize) -> u32 {
        table[i].iter().sum()
    }
    #[kernel]
    fn call(block: Block<64>, _: u8, table: Constant<[Vec4<u32>; 64]>, out: Output<[u32]>) {
        out.set(Thread, pick(table, 63 - block.thread()));
    }
    let ptx = compiled(call).unwrap().ptx;
    assert!(functions(ptx).iter().any(|function| function.is("pick")) && !ptx.contains(".local"), "{ptx}");
    on_each_device(|device| {
        let (table, mut out) = (std::array::from_fn(|i| Vec4::splat(i as u32)), device.zeros(64)?);
        device.launch(call, Launch::Blocks(1), (0, &table, &mut out))?;
        assert_holds(device, &out, (0..64).rev().map(|i| 4 * i))
    });
}

#[test]
fn a_value_may_steer_a_barrier() {
    #[kernel]
    fn rounds(block: Block<64>, counts: Constant<[usize; 3]>, out: Output<[usize]>) {
        let mut value = block.thread();
        for _ in 0..counts[block.index()] {
            let values = block.shared::<[usize; 64]>(|_| value);
            value = block.sync(&values)[(block.thread() + 1) % 64];
        }
        out.set(Thread, value);
    }
    on_each_device(|device| {
        let (counts, mut out) = ([0, 5, 2], device.zeros(192)?);
        device.launch(rounds, Launch::Blocks(3), (&counts, &mut out))?;
        assert_holds(device, &out, (0..192).map(|t| (t + counts[t / 64]) % 64))
    });
}
