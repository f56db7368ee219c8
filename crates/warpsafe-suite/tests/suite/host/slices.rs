//! Parts of buffers, and matrices with gaps between their rows.

use super::*;
use warpsafe::Error;
use warpsafe_examples::tiles::transpose;

#[test]
fn a_part_at_any_offset_is_all_that_a_kernel_sees() {
    #[kernel]
    fn sum_by_fours(_: Block<32>, input: Global<[i32]>, out: Output<[i32]>) {
        out.fill(|_| {
            input.try_cast::<Vec4<i32>>().map_or(-1, |fours| fours.iter().flat_map(|four| **four).sum())
        });
    }
    on_each_device(|device| {
        for (start, end) in [(0, 8), (1, 9), (3, 3), (4, 20), (7, 19), (20, 20)] {
            let (input, mut out, mut sum) =
                (counting(device, 20)?, device.upload(&[-1; 20])?, device.zeros(1)?);
            device.launch(add, FOUR, (100, &input.slice(start..end), &mut out.slice_mut(start..end)))?;
            let range = start as i32..end as i32;
            assert_holds(device, &out, (0..20).map(|i| if range.contains(&i) { i + 100 } else { -1 }))?;
            device.launch(sum_by_fours, FOUR, (&input.slice(start..end), &mut sum))?;
            assert_holds(device, &sum, [range.sum()])?;
        }
        Ok(())
    });
}

#[test]
fn parts_are_copied_cleared_and_cut_again() {
    on_each_device(|device| {
        let mut data = counting(device, 10)?;
        let (front, mut back) = data.split_at_mut(3);
        device.copy(&front, &mut back.slice_mut(4..))?;
        device.clear(&mut back.slice_mut(..=1))?;
        let mut found = [9; 3];
        device.download_into(&back.slice(1..4), &mut found)?;
        assert_eq!(found, [0, 5, 6]);
        assert_eq!(Vec::from_iter(data.chunks_mut(4).map(|chunk| chunk.len())), [4, 4, 2]);
        assert_holds(device, &data, [0, 1, 2, 0, 0, 5, 6, 0, 1, 2])
    });
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn a_wrong_range_is_named() -> Result {
    let device = Device::cpu();
    let (mut line, matrix) = (counting(&device, 6)?, counting(&device, 6)?.into_matrix(2, 3)?);
    fn panic_of(cut: impl FnOnce()) -> String {
        *std::panic::catch_unwind(std::panic::AssertUnwindSafe(cut)).unwrap_err().downcast().unwrap()
    }
    assert_eq!(panic_of(|| drop(line.slice(2..7))), "2..7 is not within the buffer's 6 elements");
    assert_mentions(panic_of(|| drop(line.slice(4..3))), &["4..3"]);
    assert_mentions(panic_of(|| drop(line.slice_mut(..=usize::MAX))), &["18446744073709551616"]);
    assert_mentions(panic_of(|| drop(line.split_at_mut(7))), &["0..7"]);
    assert_mentions(panic_of(|| drop(matrix.slice(.., 1..4))), &["1..4", "3 columns"]);
    assert_mentions(device.download_into(&line, &mut [0; 5]).unwrap_err(), &["needs 6", "are 5"]);
    assert_mentions(counting(&device, 6)?.into_pitched(2, 3, 2).unwrap_err(), &["`pitch`"]);
    assert_mentions(line.into_pitched(2, 3, 4).unwrap_err(), &["needs 7 elements"]);
    assert!(matches!(device.pitched::<u8>(1, usize::MAX), Err(Error::MatrixSide(_))));
    Ok(())
}

#[test]
fn a_part_that_escapes_its_borrow_cannot_alias_an_output() {
    on_each_device(|device| {
        let (mut data, mut escaped) = (counting(device, LEN)?, device.zeros(0)?);
        std::mem::swap(&mut escaped, &mut *data.slice_mut(1..));
        assert_mentions(device.launch(add, FOUR, (1, &data, &mut escaped)).unwrap_err(), &["overlaps"]);
        assert_mentions(device.copy(&data.slice(..LEN - 1), &mut escaped).unwrap_err(), &["overlaps"]);
        drop(data);
        assert_holds(device, &escaped.recycle::<u8>(1).unwrap_err(), 1..LEN as i32)
    });
}

#[test]
fn pitched_rows_start_on_lines_of_the_cache() {
    on_each_device(|device| {
        assert_eq!(device.pitched::<[u8; 12]>(2, 33)?.pitch(), 64);
        assert_eq!(device.pitched::<[u8; 256]>(2, 3)?.pitch(), 3);
        let (mut input, mut out) = (device.pitched(70, 33)?, device.pitched::<f32>(33, 70)?);
        assert_eq!((input.pitch(), out.pitch(), out.len()), (64, 96, 33 * 70));
        device.overwrite(&mut input, &Vec::from_iter((0..70 * 33).map(|i| i as f32)))?;
        device.launch(transpose, out.tiles(32, 32), (&input, &mut out))?;
        let mut host = device.pinned(out.len())?;
        device.copy(&out, &mut host)?;
        assert_same(&host.open()?, &Vec::from_iter((0..70 * 33).map(|i| (i % 70 * 33 + i / 70) as f32)));
        assert_mentions(device.copy(&input, &mut out).unwrap_err(), &["`to` has 33 rows", "70"]);
        Ok(())
    });
}

#[test]
fn a_part_of_a_matrix_leaves_the_rest_alone() {
    on_each_device(|device| {
        let matrix = |rows, cols| {
            device.upload(&Vec::from_iter((0..rows * cols).map(|i| i as f32)))?.into_matrix(rows, cols)
        };
        let (input, mut out) = (matrix(4, 7)?, matrix(4, 5)?);
        device.launch(
            transpose,
            Launch::Blocks(1),
            (&input.slice(1..3, 2..5), &mut out.slice_mut(1.., 1..3)),
        )?;
        device.clear(&mut out.slice_mut(..2, 3..))?;
        device.copy(&input.slice(2.., 6..), &mut out.slice_mut(2.., 4..))?;
        assert_holds(device, &out.slice(4.., 5..), [])?;
        let rows: [[u8; 5]; 4] =
            [[0, 1, 2, 0, 0], [5, 9, 16, 0, 0], [10, 10, 17, 13, 20], [15, 11, 18, 18, 27]];
        assert_holds(device, &out, rows.as_flattened().iter().map(|&x| x.into()))
    });
}
