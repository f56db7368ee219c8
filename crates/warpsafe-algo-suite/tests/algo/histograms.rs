//! Each way of counting: in copies, in halves of a word, and in global memory.

use crate::harness::assert_holds;
use crate::{for_cases, poisoned};
use warpsafe_algo::mapped;

fn counted(bins: usize, items: impl IntoIterator<Item = usize>) -> Vec<u32> {
    let mut counts = vec![0; bins];
    items.into_iter().filter(|&bin| bin < bins).for_each(|bin| counts[bin] += 1);
    counts
}

#[test]
fn every_number_of_bins_drops_what_is_past_the_last() {
    let cases = [
        (0, 5),
        (1, 1),
        (100, 0),
        (5000, 7),
        (20_001, 1000),
        (9000, 20_000),
        (9000, 65_537),
        (9000, 300_000),
    ];
    for_cases(
        &cases,
        &[(9_000_001, 256), (9_000_001, 40_000), (9_000_001, 1 << 20)],
        |device, algo, random, (len, bins)| {
            let input = random.many(len, |random| match random.below(50) {
                0 => random.bits() as usize,
                _ => random.below(bins as u32 + 3) as usize,
            });
            let mut counts = poisoned(device, bins)?;
            algo.histogram(&device.upload(&input)?, std::convert::identity, &mut counts)?;
            assert_holds(device, &counts, counted(bins, input))
        },
    );
}

#[test]
fn halves_of_a_word_carry_into_the_result() {
    // On the CPU, one of the 16 blocks then counts both bins of a word past 2^16.
    for_cases(&[(1 << 22) + 77], &[(1 << 26) + 77], |device, algo, random, len| {
        let (input, bins) = (random.many(len, |random| random.below(7) as u8), 65_535);
        let bin_of = move |byte: u8| if byte < 6 { 10 + usize::from(byte % 2) } else { bins - 1 };
        let mut counts = poisoned::<u64>(device, bins)?;
        algo.histogram(mapped(&device.upload(&input)?, bin_of), std::convert::identity, &mut counts)?;
        assert_holds(device, &counts, counted(bins, input.into_iter().map(bin_of)).into_iter().map(u64::from))
    });
}
