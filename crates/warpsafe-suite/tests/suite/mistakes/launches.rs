//! The launch did not fit the kernel.

use crate::harness::*;
use warpsafe::prelude::*;

#[test]
fn a_scalar_has_the_type_of_its_parameter() {
    #[kernel]
    fn scale(_: Block<32>, factor: f32, data: Output<[f32]>) {
        data.each().for_each(|(_, mut x)| *x *= factor);
    }
    on_each_device(|device| {
        let mut data = device.upload(&[1.0, 2.0, 3.0, 4.0])?;
        device.launch(scale, Launch::Blocks(1), (2.0, &mut data))?;
        assert_holds(device, &data, [2.0, 4.0, 6.0, 8.0])
    });
}

#[kernel]
fn number(block: Block<256>, table: Output<Matrix<i32>>) {
    let ((top, left), tile) = table.tile::<16, 16, _>(block);
    tile.fill(|(y, x)| (40 * (top + y) + left + x) as i32);
}

#[test]
fn a_table_too_large_for_one_block_is_tiled() {
    on_each_device(|device| {
        let mut table = device.zeros(1200)?.into_matrix(30, 40)?;
        assert_eq!(table.tiles(16, 16), Launch::Blocks(3 * 2));
        device.launch(number, table.tiles(16, 16), (&mut table,))?;
        assert_holds(device, &table, 0..1200)
    });
}

/// A block's size is in the kernel's type, so the largest block is the nearest that can be written.
#[test]
fn one_block_for_too_large_a_table_is_stopped() {
    #[kernel]
    fn one_each(block: Block<1024>, table: Output<[i32]>) {
        table.set(Thread, block.thread() as i32);
    }
    on_each_device(|device| {
        let launched = device.launch(one_each, Launch::Blocks(1), (&mut device.zeros(30 * 40)?,));
        assert_mentions(failure(device, launched), &["needs 1200 threads, but has 1024"]);
        assert_usable(device)
    });
}

#[test]
fn work_in_place_takes_one_parameter() {
    #[kernel]
    fn add_ten(_: Block<32>, data: Output<[i32]>) {
        data.each().for_each(|(_, mut x)| *x += 10);
    }
    on_each_device(|device| {
        let mut data = device.upload(&[1, 2, 3, 4])?;
        device.launch(add_ten, Launch::Blocks(1), (&mut data,))?;
        assert_holds(device, &data, [11, 12, 13, 14])
    });
}
