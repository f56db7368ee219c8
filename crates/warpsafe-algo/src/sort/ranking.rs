//! Ranks a tile's keys among those with the same digit, half a warp at a time.
//!
//! A group has a word for each digit, whose low half counts. A lane also adds its own bit to the high half, so
//! the change in the word shows which lanes have that digit. That is one atomic, where votes would take eight.

use super::DIGITS;
use crate::LANES;
use crate::tile::window;
use std::array::from_fn;
use warpsafe::prelude::*;

/// The lanes that rank their keys together.
pub const GROUP: usize = 16;
pub const GROUPS: usize = DIGITS / GROUP;
/// From one group's tallies to the next. A digit that is common in a whole warp is then in two banks.
pub const PITCH: usize = DIGITS + GROUP;

/// Each group of lanes gets `R` rows of the tile, so the keys are in order of group, row and lane.
#[inline]
pub fn load<const R: usize, S: DeviceCopy, T: DeviceCopy>(
    block: Block<DIGITS>,
    tile: Global<[S]>,
    map: impl Fn(S) -> T,
    pad: T,
) -> [T; R] {
    let (warp, lane) = (block.warp(), block.warp().thread());
    let first = block.thread() / GROUP * R * GROUP + lane % GROUP;
    if tile.len() == R * DIGITS {
        if R.is_multiple_of(2) && size_of::<S>() <= 4 && size_of::<T>() > 0 {
            // The warp loads two rows of one group at a time, which halves the requests. Then the groups swap.
            let (start, is_low) = (warp.index() * LANES * R + lane, lane < GROUP);
            let loaded: [T; R] = from_fn(|r| map(tile[start + r % 2 * R * GROUP + r / 2 * LANES]));
            let mut rows = loaded;
            for pair in 0..R / 2 {
                let (low, high) = (loaded[2 * pair], loaded[2 * pair + 1]);
                let got = warp.shuffle_xor(if is_low { high } else { low }, GROUP);
                (rows[2 * pair], rows[2 * pair + 1]) = if is_low { (low, got) } else { (got, high) };
            }
            return rows;
        }
        return from_fn(|r| map(tile[first + r * GROUP]));
    }
    let own = window(tile, first, R * GROUP);
    from_fn(|r| own.get(r * GROUP).map_or(pad, |&element| map(element)))
}

/// Counts the warp's digits in its groups' `tallies`. For each, it gives a word whose high half says how many
/// earlier ones of the group are the same. The low half is `group * DIGITS + digit`.
#[inline]
pub fn rank<const R: usize>(warp: Warp, tallies: SharedMut<[u32], Warp>, digits: [usize; R]) -> [u32; R] {
    let mut tallies = tallies.boxed();
    let (table, own_bit) = (warp.thread() / GROUP * PITCH, 1_u32 << (GROUP + warp.thread() % GROUP));
    let (mut ranks, mut now) = ([0; R], warp.sync(&tallies));
    for r in 0..R {
        let before = now[table + digits[r]];
        warp.sync(&mut tallies).atomic()[table + digits[r]].add(own_bit + 1);
        now = warp.sync(&tallies);
        let earlier_lanes = now[table + digits[r]].wrapping_sub(before) & (own_bit - (1 << GROUP));
        let tally = (warp.index() * LANES + warp.thread()) / GROUP * DIGITS + digits[r];
        ranks[r] =
            warpsafe::settle(before.wrapping_add(earlier_lanes.count_ones()) << u16::BITS | tally as u32);
    }
    ranks
}
