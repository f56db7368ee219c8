//! What one access of a warp costs.

use warpsafe_abi::WARP_THREADS;

pub const BANKS: usize = 32;
pub const WORD_BYTES: usize = 4;
const SECTOR_BYTES: usize = 32;

/// Each lane's address, or in shared memory its offset, if it takes part.
type Lanes = [Option<usize>; WARP_THREADS];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub lanes: Lanes,
    /// The bytes for each lane.
    pub width: usize,
    pub element_bytes: usize,
    /// In elements, and 0 for a line.
    pub pitch: usize,
}

/// How many elements to leave after each row of how many.
pub struct Padding {
    pub elements: usize,
    pub row: usize,
    pub conflicts: u64,
}

impl Request {
    /// Shared memory serves this many lanes at a time: 128 bytes.
    pub fn group(&self) -> usize {
        BANKS * WORD_BYTES / self.width.max(WORD_BYTES)
    }

    /// The passes beyond one for each group. Lanes that use one word are served together.
    pub fn conflicts(&self) -> u64 {
        let of_group = |lanes: &[Option<usize>]| {
            let mut depths = [0_u8; BANKS];
            distinct(lanes, WORD_BYTES, |word| depths[word % BANKS] += 1);
            u64::from(depths.into_iter().max().unwrap_or(0).saturating_sub(1))
        };
        self.lanes.chunks(self.group()).map(of_group).sum()
    }

    /// The sectors that it touches, and the fewest that could hold its bytes.
    pub fn sectors(&self) -> (u64, u64) {
        let (mut sectors, mut bytes) = (0, 0);
        distinct(&self.lanes, SECTOR_BYTES, |_| sectors += 1);
        distinct(&self.lanes, 1, |_| bytes += self.width);
        (sectors, bytes.div_ceil(SECTOR_BYTES) as u64)
    }

    /// The least padding that leaves the fewest conflicts, if any helps. A line is taken as rows that fill the banks,
    /// or that are as long as the step between lanes.
    pub fn padding(&self) -> Option<Padding> {
        let mut elements = self.lanes.iter().flatten().map(|offset| offset / self.element_bytes);
        let step = elements
            .next()
            .and_then(|first| elements.map(|next| next.abs_diff(first)).filter(|&step| step > 0).min());
        let across = (BANKS * WORD_BYTES).div_ceil(self.element_bytes);
        let rows = if self.pitch > 0 { [self.pitch; 2] } else { [step?.max(across), across] };
        let padded = |(elements, row): (usize, usize)| {
            let shift =
                |offset: usize| offset + offset / self.element_bytes / row * elements * self.element_bytes;
            Padding {
                elements,
                row,
                conflicts: Self { lanes: self.lanes.map(|lane| lane.map(shift)), ..*self }.conflicts(),
            }
        };
        let keeps_alignment = |elements: &usize| (elements * self.element_bytes).is_multiple_of(self.width);
        let choices = (1..=across.max(BANKS))
            .filter(keeps_alignment)
            .flat_map(|elements| rows.map(|row| (elements, row)));
        choices
            .map(padded)
            .min_by_key(|padding| padding.conflicts)
            .filter(|best| best.conflicts < self.conflicts())
    }
}

/// Calls `each` once for every piece of `unit` bytes that a lane starts in.
#[inline]
fn distinct(lanes: &[Option<usize>], unit: usize, mut each: impl FnMut(usize)) {
    let (mut pieces, mut len) = ([0; WARP_THREADS], 0);
    for address in lanes.iter().flatten() {
        pieces[len] = address / unit;
        len += 1;
    }
    pieces[..len].sort_unstable();
    pieces[..len].chunk_by(|a, b| a == b).for_each(|same| each(same[0]));
}
