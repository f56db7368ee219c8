//! A buffer's division into segments, checked once.

mod classes;
mod reduce;
mod sort;

use crate::{Algorithms, Result, check};
use classes::Census;
use warpsafe::prelude::*;

/// A position in a buffer: `u32`, `u64` or `usize`.
pub trait Offset: Bits + Ord {
    #[doc(hidden)]
    fn position(self) -> usize;
}

macro_rules! offsets {
    ($($Type:ty)*) => {$(
        impl Offset for $Type {
            #[inline]
            fn position(self) -> usize {
                self as usize
            }
        }
    )*};
}
offsets!(u32 u64 usize);

/// Offsets that are known to be in order. Segment `i` is the elements from `offsets[i]` up to `offsets[i + 1]`.
pub struct Segments<'a, O: Offset> {
    offsets: &'a Buffer<[O]>,
    census: Census,
}

impl Algorithms<'_> {
    /// Checks that `offsets` starts with 0 and never goes down. It waits for the device.
    ///
    /// There is one more offset than there are segments, and the last is the number of elements.
    #[track_caller]
    pub fn segments<'o, O: Offset>(&self, offsets: &'o Buffer<[O]>) -> Result<Segments<'o, O>> {
        if offsets.is_empty() {
            return check::refuse("offsets", "is empty, but must start with 0".into());
        }
        let census = self.take_census(offsets)?;
        match (census.first, census.first_fall) {
            (0, None) => Ok(Segments { offsets, census }),
            (0, Some(at)) => check::refuse(
                "offsets",
                format!("is out of order: element {} is less than element {at}", at + 1),
            ),
            (first, _) => check::refuse("offsets", format!("starts with {first}, but must start with 0")),
        }
    }
}

impl<O: Offset> Segments<'_, O> {
    /// The number of segments.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no segments.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn check_cover(&self, len: usize, input: &str) -> Result {
        match self.census.last {
            last if last == len => Ok(()),
            last => check::refuse("segments", format!("ends at {last}, but `{input}` has {len} elements")),
        }
    }
}
