//! A pointer into one memory was taken for a pointer into another.

use crate::harness::*;
use crate::listing::{accesses, functions};
use std::array::from_fn;
use warpsafe::compiled;
use warpsafe::prelude::*;

#[test]
fn a_helpers_private_array_is_returned_by_value() {
    #[inline(never)]
    fn triple(x: f32, y: f32, z: f32) -> [f32; 3] {
        [x, y, z]
    }
    #[kernel]
    fn add(block: Block<32>, out: Output<[[f32; 3]]>) {
        let t = block.thread() as f32;
        let (a, b) = (triple(t, t + 1.0, t + 2.0), triple(10.0, 20.0, 30.0));
        out.set(Thread, from_fn(|k| a[k] + b[k]));
    }
    on_each_device(|device| {
        let mut out = device.zeros(4)?;
        device.launch(add, Launch::Blocks(1), (&mut out,))?;
        let rows = [[10.0, 21.0, 32.0], [11.0, 22.0, 33.0], [12.0, 23.0, 34.0], [13.0, 24.0, 35.0]];
        assert_holds(device, &out, rows)
    });
}

#[test]
fn a_host_object_passes_its_buffer_and_not_itself() {
    struct Counter {
        values: Buffer<[i32]>,
    }
    impl Counter {
        fn count(&mut self, device: &Device) -> Result {
            let number = |_: Block<32>, values: Output<[i32]>| values.fill(|i| i.0 as i32);
            device.launch(number, Launch::Blocks(1), (&mut self.values,))
        }
    }
    on_each_device(|device| {
        let mut counter = Counter { values: device.upload(&[-1; 4])? };
        counter.count(device)?;
        assert_holds(device, &counter.values, [0, 1, 2, 3])
    });
}

#[test]
fn an_atomic_updates_the_global_record_and_not_a_copy() {
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy, Bits)]
    #[repr(C)]
    struct Record {
        counter: i32,
    }
    #[kernel]
    fn count(block: Block<64>, records: Output<[Record]>) {
        records.cast::<i32>().atomic()[block.thread() % 4].add(1);
    }
    on_each_device(|device| {
        let mut records = device.upload(&[0, 10, 20, 30].map(|counter| Record { counter }))?;
        device.launch(count, Launch::Blocks(1), (&mut records,))?;
        assert_holds(device, &records, [16, 26, 36, 46].map(|counter| Record { counter }))
    });
}

#[test]
fn a_conditional_store_stays_in_shared_memory() {
    #[kernel]
    fn add(block: Block<128>, input: Global<[u32]>, out: Output<[u32]>) {
        let (warp, w) = (block.warp(), block.warp().index());
        let (mut a, mut b) = (block.shared::<[u32; 4]>(|_| 0), block.shared::<[u32; 4]>(|_| 0));
        let (to_a, to_b) = block.sync((&mut a, &mut b));
        to_a.set(warp, w as u32 + 1);
        for (_, mut slot) in to_b.chunk(warp, 1).1.each() {
            if input[w] != 0 {
                *slot = input[w];
            }
        }
        let (a, b) = block.sync((&a, &b));
        out.chunk(block, 4).1.fill(|w| a[w] + b[w]);
    }
    let ptx = compiled(add).unwrap().ptx;
    assert!(functions(ptx).iter().all(|function| function.generic_accesses().is_empty()), "{ptx}");
    // Two stores zero the arrays, and two fill them.
    assert_eq!(accesses(ptx, "st", "shared").len(), 4, "{ptx}");
    on_each_device(|device| {
        let mut out = device.zeros(4)?;
        device.launch(add, Launch::Blocks(1), (&device.upload(&[5, 0, 7, 0])?, &mut out))?;
        assert_holds(device, &out, [6, 2, 10, 4])
    });
}
