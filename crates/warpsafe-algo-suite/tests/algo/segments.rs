//! Reductions and sorts of segments.

use crate::harness::{Random, Result, assert_holds, assert_same};
use crate::{Affine, awkward_float, for_cases, poisoned};
use std::ops::Range;
use warpsafe::Device;
use warpsafe::bits::bytes_of;
use warpsafe_algo::Order::{Ascending, Descending};
use warpsafe_algo::{Algorithms, Key, mapped};

/// Lengths, and how many times they are repeated with random ones below a bound between them.
type Lengths = (&'static [u32], usize, u32);

const EVERY_CLASS: &[u32] =
    &[0, 1, 4, 5, 16, 31, 64, 128, 129, 512, 1000, 2048, 2049, 4097, 8193, 0, 0, 9000];
const CASES: &[Lengths] =
    &[(&[], 0, 1), (&[0, 0], 1, 1), (&[1], 1, 1), (&[4096, 0], 2, 1), (&[3], 300, 20), (EVERY_CLASS, 1, 1)];
const MORE: &[Lengths] = &[(EVERY_CLASS, 40, 3000), (&[8192, 1_000_003], 3, 1), (&[0], 300_000, 9)];

fn offsets(random: &mut Random, (lengths, times, bound): Lengths) -> Vec<u32> {
    let mut offsets = vec![0];
    for _ in 0..times {
        let extra = (bound > 1).then_some(random.below(bound));
        lengths.iter().chain(&extra).for_each(|len| offsets.push(offsets[offsets.len() - 1] + len));
    }
    offsets
}

fn ranges(offsets: &[u32]) -> impl Iterator<Item = Range<usize>> {
    offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize)
}

#[test]
fn each_segment_is_reduced_in_order() {
    for_cases(CASES, MORE, |device, algo, random, lengths| {
        let offsets = offsets(random, lengths);
        let input = random.many(offsets[offsets.len() - 1] as usize, |random| random.bits() as u32);
        let (buffer, bounds, mut out) =
            (device.upload(&input)?, device.upload(&offsets)?, poisoned(device, offsets.len() - 1)?);
        let segments = algo.segments(&bounds)?;
        algo.segmented_reduce(
            mapped(&buffer, Affine::of),
            &segments,
            Affine::IDENTITY,
            Affine::then,
            &mut out,
        )?;
        let total = |range: Range<usize>| {
            input[range].iter().map(|&x| Affine::of(x)).fold(Affine::IDENTITY, Affine::then)
        };
        assert_holds(device, &out, ranges(&offsets).map(total))?;

        let (bytes, mut sums) =
            (Vec::from_iter(input.iter().map(|&x| x as u8)), poisoned(device, segments.len())?);
        algo.segmented_reduce(&device.upload(&bytes)?, &segments, 0, u8::wrapping_add, &mut sums)?;
        assert_holds(
            device,
            &sums,
            ranges(&offsets).map(|range| bytes[range].iter().copied().fold(0, u8::wrapping_add)),
        )
    });
}

#[test]
fn each_segment_is_sorted() {
    for_cases(CASES, MORE, |device, algo, random, lengths| {
        let offsets = offsets(random, lengths);
        let mut keys = random.many(offsets[offsets.len() - 1] as usize, |random| {
            if random.below(9) == 0 { u32::MAX } else { random.bits() as u32 }
        });
        let (input, bounds, mut sorted) =
            (device.upload(&keys)?, device.upload(&offsets)?, poisoned(device, keys.len())?);
        algo.segmented_sort(&input, &algo.segments(&bounds)?, Ascending, &mut sorted)?;
        ranges(&offsets).for_each(|range| keys[range].sort());
        assert_holds(device, &sorted, keys)
    });
}

fn check_pairs<K: Key + Into<f64>>(
    device: &Device,
    algo: &Algorithms,
    offsets: &[u32],
    keys: Vec<K>,
) -> Result {
    let mut expected = Vec::from_iter(0..keys.len() as u32);
    let bounds = device.upload(&Vec::from_iter(offsets.iter().map(|&offset| offset as usize)))?;
    let (input, values) = (device.upload(&keys)?, device.upload(&expected)?);
    let (mut sorted, mut moved) = (poisoned(device, keys.len())?, poisoned(device, keys.len())?);
    algo.segmented_sort_pairs(
        &input,
        &values,
        &algo.segments(&bounds)?,
        Descending,
        &mut sorted,
        &mut moved,
    )?;
    let key = |i: u32| keys[i as usize];
    ranges(offsets)
        .for_each(|range| expected[range].sort_by(|&a, &b| key(b).into().total_cmp(&key(a).into())));
    assert_same(
        bytes_of(&device.download(&sorted)?),
        bytes_of(&Vec::from_iter(expected.iter().map(|&i| key(i)))),
    );
    assert_holds(device, &moved, expected)
}

#[test]
fn pairs_are_stable_within_each_segment() {
    for_cases(CASES, MORE, |device, algo, random, lengths| {
        let offsets = offsets(random, lengths);
        let keys = random.many(offsets[offsets.len() - 1] as usize, awkward_float);
        check_pairs(device, algo, &offsets, keys.iter().copied().map(f64::from).collect())?;
        check_pairs(device, algo, &offsets, keys)
    });
}
