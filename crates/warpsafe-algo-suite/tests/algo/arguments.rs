//! Arguments that do not fit. The kernels here are those of the other tests, so they cost no time to compile.

use crate::Affine;
use crate::harness::{Result, assert_holds, on_each_device};
use warpsafe::Error;
use warpsafe_algo::Algorithms;
use warpsafe_algo::Order::Ascending;

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, message: &str) {
    match outcome {
        Err(error @ Error::Argument { .. }) => {
            assert_eq!(error.to_string(), format!("the argument {message}"))
        }
        other => panic!("expected {message:?}, but got {:?}", other.map(drop)),
    }
}

#[test]
fn unequal_lengths_are_named_and_nothing_is_written() {
    on_each_device(|device| {
        let algo = Algorithms::new(device);
        let (three, mut two) = (device.upload(&[Affine::IDENTITY; 3])?, device.upload(&[Affine(5, 6); 2])?);
        let scanned = algo.inclusive_scan(&three, Affine::IDENTITY, Affine::then, &mut two);
        assert_refused(scanned, "`out` has 2 elements, but needs one for each of the 3 of `input`");
        assert_holds(device, &two, [Affine(5, 6); 2])?;

        let (keys, mut sorted) = (device.zeros::<f32>(3)?, device.zeros(3)?);
        let moved =
            algo.sort_pairs(&keys, &device.zeros::<u32>(4)?, Ascending, &mut sorted, &mut device.zeros(3)?);
        assert_refused(moved, "`values` has 4 elements, but needs one for each of the 3 of `keys`");
        let batch = |len| device.zeros::<[[f32; 8]; 8]>(len);
        let product = algo.batched_matmul(&batch(2)?, &batch(2)?, &mut batch(1)?);
        assert_refused(product, "`c` has 1 elements, but needs one for each of the 2 of `a`");
        Ok(())
    });
}

#[test]
fn offsets_must_rise_from_zero_to_the_length() {
    on_each_device(|device| {
        let algo = Algorithms::new(device);
        let check = |offsets: &[u32]| algo.segments(&device.upload(offsets)?).map(drop);
        assert_refused(check(&[]), "`offsets` is empty, but must start with 0");
        assert_refused(check(&[2, 3]), "`offsets` starts with 2, but must start with 0");
        let mut offsets = Vec::from_iter(0..5000);
        (offsets[2048], offsets[4000]) = (0, 0);
        assert_refused(check(&offsets), "`offsets` is out of order: element 2048 is less than element 2047");

        let (offsets, keys) = (device.upload(&[0_u32, 4, 9])?, device.zeros::<u32>(8)?);
        let sorted = algo.segmented_sort(&keys, &algo.segments(&offsets)?, Ascending, &mut device.zeros(8)?);
        assert_refused(sorted, "`segments` ends at 9, but `keys` has 8 elements");
        Ok(())
    });
}

#[test]
fn the_sides_of_matrices_must_agree() {
    on_each_device(|device| {
        let algo = Algorithms::new(device);
        let floats = |rows, cols| device.zeros::<f32>(rows * cols)?.into_matrix(rows, cols);
        let top = algo.top_k(
            &floats(2, 5)?,
            Ascending,
            &mut floats(2, 6)?,
            &mut device.zeros(12)?.into_matrix(2, 6)?,
        );
        assert_refused(top, "`keys` asks for k = 6, but a row has only 5 keys");
        assert_refused(
            algo.matmul(&floats(2, 3)?, &floats(4, 5)?, &mut floats(2, 5)?),
            "`b` is 4 x 5, but must be 3 x 5",
        );
        assert_refused(algo.softmax(&floats(2, 3)?, &mut floats(3, 2)?), "`out` is 3 x 2, but must be 2 x 3");
        Ok(())
    });
}
