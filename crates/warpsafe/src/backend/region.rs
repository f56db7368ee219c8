//! The bytes of a buffer.

use std::ops::Range;

/// Rows of bytes, `pitch` apart.
#[derive(Clone, Copy)]
pub struct Region {
    pub address: u64,
    pub rows: usize,
    pub width: usize,
    pub pitch: usize,
}

impl Region {
    #[inline]
    pub fn line(address: u64, bytes: usize) -> Self {
        Self { address, rows: 1, width: bytes, pitch: bytes }
    }

    /// Rows with no gaps are one line.
    #[inline]
    pub fn plane(address: u64, rows: usize, width: usize, pitch: usize) -> Self {
        match rows <= 1 || width == pitch || width == 0 {
            true => Self::line(address, rows * width),
            false => Self { address, rows, width, pitch },
        }
    }

    #[inline]
    pub fn bytes(self) -> usize {
        self.rows * self.width
    }

    /// From the first byte to the last, with the gaps.
    #[inline]
    pub fn span(self) -> Range<u64> {
        self.address..self.address + ((self.rows - 1) * self.pitch + self.width) as u64
    }

    /// A line is cut into the rows of `other`, which has as many bytes.
    #[inline]
    pub fn in_rows_of(self, other: Self) -> Self {
        if self.rows == 1 { Self { address: self.address, pitch: other.width, ..other } } else { self }
    }
}
