//! Sorts of whole buffers.

use crate::harness::{Random, Result, assert_holds, assert_same};
use crate::{awkward_float, bits, for_cases, poisoned};
use std::fmt::Debug;
use warpsafe::prelude::*;
use warpsafe_algo::Order::{Ascending, Descending};
use warpsafe_algo::{Algorithms, Key, mapped};

const LONG: &[usize] = &[70_001, 1 << 17, 1 << 19, 9_000_017];

fn check_keys<K: Key + Ord + Debug>(device: &Device, algo: &Algorithms, mut keys: Vec<K>) -> Result {
    let mut sorted = poisoned(device, keys.len())?;
    algo.sort(&device.upload(&keys)?, Ascending, &mut sorted)?;
    keys.sort();
    assert_holds(device, &sorted, keys)
}

#[test]
fn words_of_every_length_and_spread() {
    for_cases(
        &[0, 1, 2, 32, 33, 1000, 8193, 90_001],
        &[&[4096, 8192], LONG].concat(),
        |device, algo, random, len| {
            let spreads: [fn(&mut Random) -> u32; 4] = [
                |r| r.bits() as u32,
                |r| (r.bits() & r.bits() & r.bits()) as u32,
                |_| u32::MAX,
                |r| r.below(2),
            ];
            spreads.into_iter().try_for_each(|spread| check_keys(device, algo, random.many(len, spread)))
        },
    );
}

#[test]
fn signed_keys_of_one_byte_and_of_eight() {
    for_cases(&[100, 9001, 81_921], LONG, |device, algo, random, len| {
        check_keys(device, algo, random.many(len, |random| random.bits() as i8))?;
        check_keys(device, algo, random.many(len, |random| random.bits() as i64 >> random.below(64)))
    });
}

#[test]
fn pairs_are_stable_with_floats_in_their_total_order() {
    for_cases(&[0, 1, 500, 9001, 83_001], LONG, |device, algo, random, len| {
        let keys = random.many(len, awkward_float);
        let (input, values) = (device.upload(&keys)?, device.upload(&Vec::from_iter(0..len as u32))?);
        let (mut sorted, mut moved) = (poisoned(device, len)?, poisoned(device, len)?);
        for order in [Ascending, Descending] {
            algo.sort_pairs(&input, &values, order, &mut sorted, &mut moved)?;
            let mut expected = Vec::from_iter(0..len as u32);
            expected.sort_by(|&a, &b| {
                let (a, b) = if order == Ascending { (a, b) } else { (b, a) };
                keys[a as usize].total_cmp(&keys[b as usize])
            });
            assert_same(
                &bits(&device.download(&sorted)?),
                &Vec::from_iter(expected.iter().map(|&i| keys[i as usize].to_bits())),
            );
            assert_holds(device, &moved, expected)?;
        }
        Ok(())
    });
}

#[test]
fn wide_values_follow_keys_that_are_mapped_from_them() {
    for_cases(&[300, 9001, 83_001], &[600_001], |device, algo, random, len| {
        let mut records = random.many(len, |random| [(); 5].map(|()| random.bits() as u32));
        let key_of = |record: [u32; 5]| half::bf16::from_bits(record[2] as u16);
        let (input, mut keys, mut sorted) =
            (device.upload(&records)?, poisoned(device, len)?, poisoned(device, len)?);
        algo.sort_pairs(mapped(&input, key_of), &input, Ascending, &mut keys, &mut sorted)?;
        records.sort_by(|&a, &b| key_of(a).total_cmp(&key_of(b)));
        assert_holds(device, &sorted, records)
    });
}

#[test]
fn keys_of_eight_bytes_keep_their_values() {
    for_cases(&[4096, 4097, 83_001], &[5_000_011], |device, algo, random, len| {
        let mut pairs =
            Vec::from_iter((0..len as u64).map(|i| (random.bits() << 54 | u64::from(random.below(3)), i)));
        let (keys, values): (Vec<u64>, Vec<u64>) = pairs.iter().copied().unzip();
        let (mut sorted, mut moved) = (poisoned(device, len)?, poisoned(device, len)?);
        algo.sort_pairs(
            &device.upload(&keys)?,
            &device.upload(&values)?,
            Ascending,
            &mut sorted,
            &mut moved,
        )?;
        pairs.sort();
        assert_holds(device, &sorted, pairs.iter().map(|pair| pair.0))?;
        assert_holds(device, &moved, pairs.iter().map(|pair| pair.1))
    });
}
