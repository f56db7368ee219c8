//! Two sides disagreed on an offset or an alignment.

use crate::harness::*;
use std::mem::offset_of;
use warpsafe::compiled;
use warpsafe::prelude::*;

#[test]
fn host_and_device_pad_a_record_alike() {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Record {
        id: i32,
        vector: Vec4<f32>,
    }
    #[kernel]
    fn total(_: Block<32>, records: Global<[Record]>, out: Output<[f32]>) {
        out.fill(|i| records[i].id as f32 + records[i].vector.iter().sum::<f32>());
    }
    assert_eq!((offset_of!(Record, vector), size_of::<Record>()), (16, 32));
    let records = [0, 1, 2].map(|i| Record { id: i + 1, vector: Vec4::from_fn(|k| i as f32 + k as f32) });
    on_each_device(|device| {
        let mut out = device.zeros(3)?;
        device.launch(total, Launch::Blocks(1), (&device.upload(&records)?, &mut out))?;
        assert_holds(device, &out, [7.0, 12.0, 17.0])
    });
}

#[test]
fn dynamic_scratch_of_mixed_types_is_cut_at_aligned_offsets() {
    #[kernel]
    fn total(block: Block<32>, a: DynShared<i32>, b: DynShared<f64>, c: DynShared<f32>, out: Output<[f64]>) {
        let (a, b, c, out) = (a.init(|_| 3), b.init(|_| 0.5), c.init(|_| 1.25), out.atomic());
        let (a, b, c) = block.sync((&a, &b, &c));
        if block.thread() == 1 {
            out[0].set(f64::from(a[0]) + b[0] + f64::from(c[0]));
        }
    }
    on_each_device(|device| {
        let (one, mut out) = (SharedLen(1), device.zeros(1)?);
        device.launch(total, Launch::Blocks(1), (one, one, one, &mut out))?;
        assert_holds(device, &out, [4.75])?;
        // A launch that is too large shows that the third part starts at byte 16.
        let error = device.launch(total, Launch::Blocks(1), (one, one, SharedLen(100_000), &mut out));
        assert_mentions(error.unwrap_err(), &["400016 bytes"]);
        Ok(())
    });
}

#[test]
fn global_scratch_of_mixed_types_is_a_struct() {
    #[derive(Clone, Copy, Default, DeviceCopy)]
    #[repr(C)]
    struct Scratch(i32, f64, f32);
    #[kernel]
    fn total(block: Block<32>, scratch: Output<[Scratch]>, out: Output<[f64]>) {
        let (mut scratch, out) = (scratch.chunk(block, 1).1.boxed(), out.atomic());
        block.sync(&mut scratch).set(Thread, Scratch(3, 0.5, 1.25));
        let Scratch(a, b, c) = block.sync(&scratch)[0];
        if block.thread() == 1 {
            out[0].set(f64::from(a) + b + f64::from(c));
        }
    }
    assert_eq!([offset_of!(Scratch, 0), offset_of!(Scratch, 1), offset_of!(Scratch, 2)], [0, 8, 16]);
    on_each_device(|device| {
        let (mut scratch, mut out) = (device.upload(&[Scratch::default()])?, device.zeros(1)?);
        device.launch(total, Launch::Blocks(1), (&mut scratch, &mut out))?;
        assert_holds(device, &out, [4.75])
    });
}

#[test]
fn an_over_aligned_argument_is_where_the_host_put_it() {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    struct Pair {
        a: u64,
        b: u64,
    }
    #[kernel]
    fn digits(block: Block<32>, k: u64, pair: Pair, out: Output<[u64]>) {
        out.set(block, 100 * k + 10 * pair.a + pair.b);
    }
    // All three arguments travel as one block, with the size and the alignment that the host gives it.
    let ptx = compiled(digits).unwrap().ptx;
    let entry = ptx.split_once(".entry").unwrap().1.split_once(')').unwrap().0;
    assert_eq!(entry.matches(".param ").count(), 1, "{entry}");
    assert_mentions(entry, &[".align 16 .b8", &format!("[{}]", size_of::<(u64, Pair, [u64; 2])>())]);
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        device.launch(digits, Launch::Blocks(1), (1, Pair { a: 2, b: 3 }, &mut out))?;
        assert_holds(device, &out, [123])
    });
}
