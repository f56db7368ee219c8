//! What the checker reports, and what it lets pass, under many schedules.
#![allow(clippy::undocumented_unsafe_blocks, reason = "most are wrong on purpose")]

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};
use warpsafe::prelude::*;
use warpsafe::tensor::{Swizzled, TensorMap};
use warpsafe::{Checks, Error};

const IMPATIENT: Checks = Checks { seed: None, sample: None, patience: 1 << 14 };

/// Runs `$kernel` on `$len` zeros under each schedule. Each must fail with all of `$words`, or pass if there are none.
macro_rules! expect {
    ([$($words:literal),*], $blocks:expr, $len:expr, $kernel:expr) => {
        for seed in [None].into_iter().chain((0..6).map(Some)) {
            let (device, words): (_, &[&str]) = (Device::checked_with(Checks { seed, ..IMPATIENT }), &[$($words),*]);
            let result = device.launch($kernel, Launch::Blocks($blocks), (&mut device.zeros::<u32>($len).unwrap(),));
            let text = result.err().map(|error| error.to_string());
            assert_eq!(text.is_none(), words.is_empty(), "{text:?} with {seed:?}");
            assert!(words.iter().all(|word| text.as_ref().unwrap().contains(word)), "{text:?} with {seed:?}");
        }
    };
}

#[test]
fn each_barrier_orders_its_own_team_and_a_shuffle_nobody() {
    let read_neighbour = |distance: usize, wait: fn(Block<64>)| {
        move |block: Block<64>, out: Output<[u32]>| unsafe {
            let (out, GridIndex(i)) = (out.into_raw(), block.grid().thread());
            out.add(i).write(1);
            wait(block);
            out.add(i ^ distance).read();
        }
    };
    expect!([], 2, 128, read_neighbour(1, |block| unsafe { block.warp().barrier() }));
    expect!(["data race"], 2, 128, read_neighbour(32, |block| unsafe { block.warp().barrier() }));
    expect!([], 2, 128, read_neighbour(32, |block| unsafe { block.barrier() }));
    expect!(["data race"], 2, 128, read_neighbour(64, |block| unsafe { block.barrier() }));
    expect!([], 2, 128, read_neighbour(64, |block| unsafe { block.grid().barrier() }));
    expect!(["data race"], 2, 128, read_neighbour(1, |block| _ = block.warp().any(true)));
}

#[test]
fn a_flag_orders_only_with_a_release_and_an_acquire() {
    // Each block waits for the next, which has not started, and reads what another thread of the last one wrote.
    let relay = |sends: Ordering, receives: Ordering| {
        move |block: Block<32>, out: Output<[u32]>| unsafe {
            let (out, index) = (out.into_raw(), block.index());
            if index == 5 && block.thread() == 7 {
                out.add(6).write(9);
            }
            while index < 5 && block.thread() == 3 && out.add(index + 1).atomic().load(receives) == 0 {}
            block.barrier();
            if block.thread() == 0 {
                out.add(index).atomic().store(1, sends);
            }
            assert!(index != 0 || out.add(6).read() == 9);
        }
    };
    expect!([], 6, 7, relay(Release, Acquire));
    expect!(
        ["data race", "element 6 of the kernel's buffer 1", "block 5, thread 7"],
        6,
        7,
        relay(Relaxed, Acquire)
    );
    expect!(["data race"], 6, 7, relay(Release, Relaxed));
}

#[test]
fn a_lock_orders_its_holders_but_not_one_who_skips_it() {
    let count = |cheat: usize| {
        move |block: Block<64>, out: Output<[u32]>| unsafe {
            let (out, is_honest) = (out.into_raw(), block.grid().thread() != cheat);
            while is_honest && out.atomic().ordered(AcqRel, |lock| lock.compare_exchange(0, 1)).is_err() {}
            out.add(1).write(out.add(1).read() + 1);
            if is_honest {
                out.atomic().store(0, Release);
            }
        }
    };
    expect!([], 4, 2, count(usize::MAX));
    expect!(["data race"], 4, 2, count(100));
}

#[test]
fn two_sets_clash_unless_they_agree_or_a_barrier_parts_them() {
    let scatter = |value: fn(usize) -> u32, is_parted: bool| {
        move |block: Block<64>, out: Output<[u32]>| {
            let out = out.atomic();
            for turn in [5, 40] {
                if block.thread() == turn {
                    out[3].set(value(turn));
                }
                if is_parted {
                    unsafe { block.barrier() };
                }
            }
        }
    };
    expect!(["two values are set in element 3", "thread 5", "thread 40"], 1, 4, scatter(|t| t as u32, false));
    expect!([], 1, 4, scatter(|_| 1, false));
    expect!([], 1, 4, scatter(|t| t as u32, true));
    expect!(["two values"], 2, 1, |_: Block<32>, out: Output<[u32]>| {
        let count = &out.atomic()[0];
        count.set(count.get() + 1);
    });
    // Acquiring an element orders the write that was read, so the last block may reset it.
    expect!([], 9, 1, |block: Block<32>, out: Output<[u32]>| unsafe {
        let count = out.into_raw();
        if block.thread() == 0 && count.atomic().ordered(AcqRel, |count| count.add(1)) == 8 {
            count.write(0);
        }
    });
}

#[test]
fn bytes_of_one_word_are_apart_and_safe_accesses_count() {
    expect!([], 1, 8, |block: Block<32>, out: Output<[u32]>| unsafe {
        let out = out.into_raw();
        out.cast::<[u32; 8]>().read();
        block.barrier();
        out.cast::<u8>().add(block.thread()).write(1);
    });
    expect!(["data race", "element 2 "], 1, 32, |block: Block<32>, out: Output<[u32]>| {
        let mut out = out.boxed();
        let stray = block.grid().sync(&mut out).into_raw();
        block.grid().sync(&mut out).fill(|_| 1);
        if block.thread() == 9 {
            unsafe { stray.cast::<u8>().add(9).read() };
        }
    });
}

#[test]
fn one_reader_among_hundreds_is_not_forgotten() {
    expect!(["data race", "block 1"], 2, 1, |block: Block<256>, out: Output<[u32]>| unsafe {
        let out = out.into_raw();
        if block.index() == 0 || block.thread() == 77 {
            out.read();
        }
        block.barrier();
        if block.grid().thread() == 0 {
            out.write(1);
        }
    });
}

#[test]
fn a_stray_pointer_is_stopped_before_it_is_used() {
    expect!(
        ["out of bounds", "element -1 ", "has 4 elements"],
        1,
        4,
        |_: Block<32>, out: Output<[u32]>| unsafe {
            out.into_raw().offset(-1).atomic().add(1);
        }
    );
    expect!(["may only be read"], 1, 4, |_: Block<32>, out: Output<[u32]>| unsafe {
        out.read().as_raw().write(1)
    });
    expect!(["misaligned", "byte 4"], 1, 1, |block: Block<32>, _: Output<[u32]>| unsafe {
        block.shared_uninit::<[u32; 4]>().as_raw().add(1).cast::<f64>().write(0.5);
    });
    expect!(["has been dropped"], 1, 1, |block: Block<32>, _: Output<[u32]>| unsafe {
        let stale = block.shared_uninit::<[u32; 4]>().as_raw();
        block.barrier();
        stale.write(1);
    });
    expect!(["uninitialised", "element (1, 0) of the shared"], 1, 1, |block: Block<32>, _: Output<[u32]>| {
        let tile = unsafe { block.shared_uninit::<Tile<u32, 2, 2, 1>>().assume_init() };
        assert!(block.sync(&tile)[(1, 0)] > 0);
    });
}

#[test]
fn a_wait_that_cannot_end_is_reported_and_one_that_can_is_not() {
    expect!(["endless wait", "element 1 "], 3, 2, |block: Block<64>, out: Output<[u32]>| {
        let out = out.atomic();
        while block.index() == 1 && out[1].load(Acquire) == 0 {}
    });
    // Each block holds one lock, and wants the other's.
    expect!(["endless wait"], 2, 3, |block: Block<32>, out: Output<[u32]>| {
        let out = out.atomic();
        if block.thread() == 0 {
            out[block.index()].set(1);
            out[2].add(1);
            while out[2].get() < 2 || out[1 - block.index()].swap(1) == 1 {}
        }
        unsafe { block.barrier() };
    });
    expect!(["endless wait"], 1, 1, |_: Block<32>, out: Output<[u32]>| {
        let flag = out.into_raw();
        while unsafe { flag.read() } == 0 {}
    });
    expect!([], 40, 1, |block: Block<32>, out: Output<[u32]>| {
        let arrived = &out.atomic()[0];
        arrived.add(1);
        while (arrived.get() as usize) < block.grid().threads() {}
    });
}

#[test]
fn a_seed_gives_one_order_and_blocks_that_ask_stay_in_order() -> Result<(), Error> {
    #[kernel]
    fn race(block: Block<64>, out: Output<[usize]>) {
        let out = out.atomic();
        out[1 + out[0].add(1)].set(block.grid().thread().0);
    }
    #[kernel(in_order)]
    fn queue(block: Block<64>, out: Output<[usize]>) {
        race(block, out);
    }
    let order = |seed, is_in_order| {
        let device = Device::checked_with(Checks { seed: Some(seed), ..IMPATIENT });
        let (mut out, size) = (device.zeros(1 + 640)?, Launch::Blocks(10));
        if is_in_order {
            device.launch(queue, size, (&mut out,))?
        } else {
            device.launch(race, size, (&mut out,))?
        }
        device.download(&out.slice(1..))
    };
    let blocks = |order: Vec<usize>| Vec::from_iter(order.chunks(64).map(|block| block[0] / 64));
    assert_eq!(order(1, false)?, order(1, false)?);
    assert_eq!(BTreeSet::from_iter(order(1, false)?), (0..640).collect());
    assert!(!order(1, false)?[..64].is_sorted_by_key(|thread| thread / 32));
    assert_ne!(blocks(order(1, false)?), blocks(order(2, false)?));
    assert_eq!(blocks(order(2, true)?), Vec::from_iter(0..10));
    Ok(())
}

#[test]
fn a_sample_checks_some_blocks_and_runs_all() -> Result<(), Error> {
    let device = Device::checked_with(Checks { sample: Some(10), ..IMPATIENT });
    let (mut out, size) = (device.zeros::<u32>(3200)?, Launch::Blocks(100));
    device.launch(|_: Block<32>, out: Output<[u32]>| out.fill(|_| 1), size, (&mut out,))?;
    assert_eq!(
        (device.download(&out)?, device.take_profile()?.lines()[0].cost.requests),
        (vec![1; 3200], 11)
    );
    assert!(device.take_profile()?.lines().is_empty() && Device::cpu().take_profile().is_err());

    let overlap = |block: Block<32>, out: Output<[u32]>| unsafe {
        out.into_raw().add(31 * block.index() + block.thread()).write(2)
    };
    assert!(device.launch(overlap, size, (&mut out,)).unwrap_err().to_string().contains("data race"));
    Ok(())
}

#[test]
fn a_warpgroup_and_a_cluster_order_their_own_threads() {
    let read_neighbour = |distance: usize, wait: fn(Cluster<2, 256>)| {
        move |cluster: Cluster<2, 256>, out: Output<[u32]>| unsafe {
            let (out, GridIndex(i)) = (out.into_raw(), cluster.block().grid().thread());
            out.add(i).write(1);
            wait(cluster);
            out.add(i ^ distance).read();
        }
    };
    expect!([], 2, 512, read_neighbour(64, |cluster| unsafe { cluster.block().warpgroup().barrier() }));
    expect!(
        ["data race"],
        2,
        512,
        read_neighbour(128, |cluster| unsafe { cluster.block().warpgroup().barrier() })
    );
    expect!([], 4, 1024, read_neighbour(256, |cluster| unsafe { cluster.barrier() }));
    expect!(["data race"], 4, 1024, read_neighbour(512, |cluster| unsafe { cluster.barrier() }));
}

#[test]
fn a_pointer_into_a_stage_is_good_for_its_step_alone() -> Result<(), Error> {
    type Row = Tile<u32, 1, 32>;
    /// Reads the first stage again, when it may be filling for the third step.
    #[kernel]
    fn late(block: Block<256>, a: TensorMap<Row>, is_wrong: bool) {
        block.pipeline::<2, _>(3, |row| a.tile(row, 0)).in_roles(|_, stages| {
            let first = stages.next(|row| (row.as_raw(), unsafe { row.as_raw().read() })).0;
            if is_wrong {
                unsafe { first.read() };
            }
        });
    }
    /// Reads the second stage, whose copy nothing has waited for. Stages are 1024 bytes apart.
    #[kernel]
    fn early(block: Block<64>, a: Global<Matrix<u32>>, is_wrong: bool) {
        block.pipeline::<2, _>(2, |row| a.window::<Row>(row, 0)).run(|stages| {
            stages.next(|row| unsafe { row.as_raw().add(256 * usize::from(is_wrong)).read() });
        });
    }
    for seed in [None].into_iter().chain((0..6).map(Some)) {
        let device = Device::checked_with(Checks { seed, ..IMPATIENT });
        let a = device.zeros::<u32>(96)?.into_matrix(3, 32)?;
        device.launch(late, Launch::Blocks(1), (&a, false))?;
        device.launch(early, Launch::Blocks(1), (&a, false))?;
        let late = device.launch(late, Launch::Blocks(1), (&a, true)).unwrap_err().to_string();
        let early = device.launch(early, Launch::Blocks(1), (&a, true)).unwrap_err().to_string();
        assert!(late.contains("data race"), "{late}");
        assert!(early.contains("data race") || early.contains("uninitialised"), "{early}");
    }
    Ok(())
}

#[test]
fn a_product_that_some_warps_miss_is_reported() {
    let multiply = |warps: usize| {
        move |block: Block<128>, _: Output<[u32]>| {
            let tile = block.shared::<Swizzled<f32, 64, 8>>(|_| 1.0);
            let tile = block.sync(&tile);
            if block.warp().index() < warps {
                block.warpgroup().product(tile, tile.transposed());
            }
        }
    };
    expect!([], 1, 1, multiply(4));
    expect!(["warpgroup"], 1, 1, multiply(3));
}
