//! Reductions, scans and selections.

use crate::harness::{Random, assert_close, assert_holds, assert_same, on_each_device};
use crate::{Affine, bits, for_cases, poisoned};
use warpsafe::prelude::*;
use warpsafe_algo::{Algorithms, mapped};

const LENGTHS: &[usize] = &[0, 1, 2, 33, 1023, 4096, 4097, 8192, 9001];
const LONG: &[usize] = &[32 << 10, (1 << 20) - 1, 1 << 22, 5_000_011, 40_000_003];

fn running<S: Copy, T: Copy>(mut total: T, items: &[S], op: impl Fn(T, S) -> T) -> Vec<T> {
    let next = |&item| {
        total = op(total, item);
        total
    };
    items.iter().map(next).collect()
}

#[test]
fn reduce_keeps_the_order_of_mapped_items() {
    for_cases(LENGTHS, LONG, |device, algo, random, len| {
        let input = random.many(len, |random| random.bits() as u32);
        let total = algo
            .reduce(mapped(&device.upload(&input)?, Affine::of), Affine::IDENTITY, Affine::then)?
            .get()?;
        assert_eq!(total, input.into_iter().map(Affine::of).fold(Affine::IDENTITY, Affine::then));
        Ok(())
    });
}

#[test]
fn a_map_sees_only_real_elements() {
    for_cases(LENGTHS, &[], |device, algo, _, len| {
        let scale = len as u64;
        let sum =
            algo.sum(mapped(&device.upload(&vec![2_u8; len])?, move |x| scale / u64::from(x)))?.get()?;
        assert_eq!(sum, scale / 2 * scale);
        Ok(())
    });
}

#[test]
fn scans_keep_the_order() {
    // The last has more than 32 tiles, so it needs two levels of the tree.
    for_cases(&[LENGTHS, &[35_000]].concat(), LONG, |device, algo, random, len| {
        let input = random.many(len, |random| Affine::of(random.bits() as u32));
        let (buffer, mut out) = (device.upload(&input)?, poisoned(device, len)?);
        let expected = [vec![Affine::IDENTITY], running(Affine::IDENTITY, &input, Affine::then)].concat();
        algo.inclusive_scan(&buffer, Affine::IDENTITY, Affine::then, &mut out)?;
        assert_same(&device.download(&out)?, &expected[1..]);
        algo.exclusive_scan(&buffer, Affine::IDENTITY, Affine::then, &mut out)?;
        assert_same(&device.download(&out)?, &expected[..len]);
        Ok(())
    });
}

#[test]
fn scans_take_items_of_odd_sizes() {
    for_cases(&[1, 9001], &[3_000_001], |device, algo, random, len| {
        let input = random.many(len, |random| random.bits() as u8);
        let (buffer, mut bytes, mut wide) =
            (device.upload(&input)?, poisoned(device, len)?, poisoned(device, len)?);
        algo.inclusive_scan(&buffer, 0, u8::wrapping_add, &mut bytes)?;
        let sums = running(0, &input, u8::wrapping_add);
        assert_same(&device.download(&bytes)?, &sums);
        let add = |a: [u8; 11], b: [u8; 11]| std::array::from_fn(|i| a[i].wrapping_add(b[i]));
        let multiples = |x: u8| std::array::from_fn(|i| x.wrapping_mul(i as u8));
        algo.inclusive_scan(mapped(&buffer, multiples), [0; 11], add, &mut wide)?;
        assert_holds(device, &wide, sums.into_iter().map(multiples))
    });
}

#[test]
fn float_sums_have_the_same_bits_each_time_and_on_each_device() {
    let input = Random(5).floats(70_001);
    let exact = running(0.0, &input, |sum, x| sum + f64::from(x));
    let first = std::cell::OnceCell::new();
    on_each_device(|device| {
        let (algo, buffer, mut out) =
            (Algorithms::new(device), device.upload(&input)?, poisoned(device, input.len())?);
        for _ in 0..if device.is_gpu() { 50 } else { 2 } {
            algo.inclusive_scan(&buffer, 0.0, |a, b| a + b, &mut out)?;
            let (sums, total) = (device.download(&out)?, algo.sum(&buffer)?.get()?);
            assert_close(&sums, &exact, 1e-3);
            assert_close(&[total], &exact[input.len() - 1..], 1e-3);
            assert!(*first.get_or_init(|| (bits(&sums), total.to_bits())) == (bits(&sums), total.to_bits()));
        }
        Ok(())
    });
}

#[test]
fn a_nan_reaches_only_the_sums_that_hold_it() {
    for_cases(&[5000], &[], |device, algo, _, len| {
        let input =
            device.upload(&Vec::from_iter((0..len).map(|i| if i == 3000 { f32::NAN } else { -0.0 })))?;
        let mut out = poisoned(device, len)?;
        algo.inclusive_scan(&input, -0.0, |a, b| a + b, &mut out)?;
        let sums = device.download(&out)?;
        assert_same(&bits(&sums[..3000]), &bits(&[-0.0; 3000]));
        assert!(sums[3000..].iter().all(|sum| sum.is_nan()) && algo.sum(&input)?.get()?.is_nan());
        assert!(algo.sum(&device.upload(&[-0.0_f32; 3])?)?.get()?.is_sign_negative());
        Ok(())
    });
}

#[test]
fn select_and_partition_are_stable_and_leave_the_rest_alone() {
    for_cases(&[0, 1, 33, 8192, 17_001], LONG, |device, algo, random, len| {
        let input = random.many(len, |random| random.below(1000) + 1);
        let buffer = device.upload(&input)?;
        for limit in [0, 400, u32::MAX] {
            // It would panic on a made-up zero.
            let keep = move |x: u32| x - 1 + 0_u32.checked_div(x).unwrap() < limit;
            let (kept, rest): (Vec<_>, Vec<_>) = input.iter().partition(|&&x| keep(x));
            let padded = |items: &[u32]| {
                Vec::from_iter(items.iter().copied().chain([0xabab_abab].into_iter().cycle()).take(len))
            };
            let mut outs = [poisoned(device, len)?, poisoned(device, len)?, poisoned(device, len)?];
            let [selected, left, right] = &mut outs;
            assert_eq!(algo.select(&buffer, keep, selected)?.get()?, kept.len());
            assert_eq!(algo.partition(&buffer, keep, left, right)?.get()?, kept.len());
            for (out, expected) in outs.iter().zip([&kept, &kept, &rest]) {
                assert_holds(device, out, padded(expected))?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_scan_that_failed_does_not_spoil_the_next() {
    let device = Device::cpu();
    let (algo, mut out) = (Algorithms::new(&device), device.zeros(9000).unwrap());
    let mut scan = |input: &[u32]| {
        algo.inclusive_scan(&device.upload(input)?, 0, |a, b| a.checked_add(b).unwrap(), &mut out)?;
        device.download(&out)
    };
    assert!(scan(&[500_000; 9000]).is_err());
    assert_same(&scan(&[1; 9000]).unwrap(), &Vec::from_iter(1..=9000));
}
