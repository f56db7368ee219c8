//! Groups segments by length. Class `c` holds those that fit in 2^c elements and in no fewer.

use super::Offset;
use crate::scratch::Scratch;
use crate::{Algorithms, Result};
use std::array::from_fn;
use warpsafe::prelude::*;

pub const CLASSES: usize = 64;
/// It also holds all shorter segments, but for the empty ones.
pub const FIRST_CLASS: usize = 2;
/// From here on, a class's elements are counted too.
const FIRST_LONG_CLASS: usize = 9;

const THREADS: usize = 256;
const ROWS: usize = 8;

/// Where each part of a census lies among its words.
const ELEMENTS: usize = CLASSES;
const FIRST: usize = 2 * CLASSES;
const LAST: usize = FIRST + 1;
/// The complement of the position, so that zero means none.
const FALL: usize = FIRST + 2;

pub struct Census {
    pub segments: [usize; CLASSES],
    /// Only for the long classes.
    pub elements: [usize; CLASSES],
    pub first: usize,
    pub last: usize,
    /// The first offset that is greater than the next.
    pub first_fall: Option<usize>,
}

impl Census {
    /// Where each class starts in a list of the segments.
    pub fn starts(&self) -> [usize; CLASSES] {
        from_fn(|class| self.segments[..class].iter().sum())
    }
}

impl Algorithms<'_> {
    #[track_caller]
    pub(super) fn take_census<O: Offset>(&self, offsets: &Buffer<[O]>) -> Result<Census> {
        let words = self.classify(offsets, [0; CLASSES], &mut self.device.zeros(0)?)?;
        let words = self.device.download(&words)?;
        Ok(Census {
            segments: from_fn(|class| words[class]),
            elements: from_fn(|class| words[ELEMENTS + class]),
            first: words[FIRST],
            last: words[LAST],
            first_fall: (words[FALL] != 0).then_some(!words[FALL]),
        })
    }

    /// The start and the end of each segment that is not empty, class by class.
    #[track_caller]
    pub(super) fn list_by_class<O: Offset>(
        &self,
        offsets: &Buffer<[O]>,
        census: &Census,
    ) -> Result<Scratch<'_, [[O; 2]]>> {
        let mut list = self.scratch(census.segments.iter().sum())?;
        self.classify(offsets, census.starts(), &mut list)?;
        Ok(list)
    }

    #[track_caller]
    fn classify<O: Offset>(
        &self,
        offsets: &Buffer<[O]>,
        starts: [usize; CLASSES],
        list: &mut Buffer<[[O; 2]]>,
    ) -> Result<Scratch<'_, [usize]>> {
        let (mut words, size) =
            (self.zeroed_scratch(FALL + 1)?, Launch::Threads(offsets.len().div_ceil(ROWS)));
        self.device.launch(classify::<O>, size, (offsets, &starts, &mut *words, list))?;
        Ok(words)
    }
}

#[kernel]
fn classify<O: Offset>(
    block: Block<THREADS>,
    offsets: Global<[O]>,
    starts: Constant<[usize; CLASSES]>,
    words: Output<[usize]>,
    list: Output<[[O; 2]]>,
) {
    let (words, list, last) = (words.atomic(), list.atomic(), offsets[offsets.len() - 1]);
    if block.grid().thread() == 0 {
        words[FIRST].set(offsets[0].position());
        words[LAST].set(last.position());
    }
    let segment = |r: usize| (block.index() * ROWS + r) * THREADS + block.thread();
    let bounds: [[O; 2]; ROWS] = from_fn(|r| from_fn(|end| offsets.get_or(segment(r) + end, last)));

    let mut counts = block.shared::<[u32; CLASSES]>(|_| 0);
    let shared = block.sync(&mut counts).atomic();
    let places: [Option<(usize, u32)>; ROWS] = from_fn(|r| {
        let [start, end] = bounds[r].map(O::position);
        if start > end {
            words[FALL].max(!segment(r));
        }
        let last = end.checked_sub(start)?.checked_sub(1)?;
        let class = ((usize::BITS - last.leading_zeros()) as usize).clamp(FIRST_CLASS, CLASSES - 1);
        if class >= FIRST_LONG_CLASS && list.is_empty() {
            words[ELEMENTS + class].add(end - start);
        }
        Some((class, shared[class].add(1)))
    });
    let counts = block.sync(&counts);
    let firsts = block.shared::<[usize; CLASSES]>(|class| match counts[class] {
        0 => 0,
        count => starts[class] + words[class].add(count as usize),
    });
    let firsts = block.sync(&firsts);
    for r in 0..ROWS {
        if let Some(slot) = places[r].and_then(|(class, rank)| list.get(firsts[class] + rank as usize)) {
            slot.set(bounds[r]);
        }
    }
}
