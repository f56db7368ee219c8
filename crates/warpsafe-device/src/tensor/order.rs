//! The order in which the tiles of a matrix are dealt to blocks.

use crate::arch::{self, Level, fail};
use crate::shape::Rectangle;
use crate::team::{count, rank};
use crate::{Grid, Unit};

/// Which tiles of `R` x `C` a block has been [dealt](super::TensorMapMut::deal).
#[derive(Clone, Copy)]
pub struct Order<const R: usize, const C: usize> {
    /// A stack is a tile for each block of a unit, one above the other.
    stacks_down: u32,
    stacks_across: u32,
    band: u32,
    /// The unit's stacks are `first`, `first + stride`, ...
    first: u32,
    stride: u32,
    len: u32,
    stack_tiles: usize,
}

impl<const R: usize, const C: usize> Order<R, C> {
    #[inline]
    #[track_caller]
    pub(super) fn new<O: Unit>(matrix: Rectangle, band: usize) -> Self {
        let stack_tiles = if matches!(O::LEVEL, Level::Cluster) { arch::cluster_blocks() } else { 1 };
        let (down, across) = (matrix.rows().div_ceil(R * stack_tiles), matrix.cols().div_ceil(C));
        if down * across > Rectangle::MAX_SIDE {
            fail!(Level::Grid, "{} x {} tiles are too many to deal", down, across);
        }
        let (first, stride) = (rank::<O, Grid>() as u32, (count::<O, Grid>() as u32).max(1));
        let len = ((down * across) as u32).saturating_sub(first).div_ceil(stride);
        let band = (band / stack_tiles).min(down).max(1) as u32;
        Self { stacks_down: down as u32, stacks_across: across as u32, band, first, stride, len, stack_tiles }
    }

    /// How many tiles the block has. All the blocks of a cluster have as many, so some tiles may lie below the matrix.
    #[inline]
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether the block has no tiles.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The `(row, column)` at which the block's tile number `turn` starts.
    #[inline]
    #[track_caller]
    pub fn corner(self, turn: usize) -> (usize, usize) {
        if turn >= self.len() {
            fail!(Level::Thread, "the block has {} tiles, so none is number {}", self.len(), turn);
        }
        let (stack, in_band) =
            (self.first + turn as u32 * self.stride, (self.band * self.stacks_across).max(1));
        let (band, within) = (stack / in_band, stack % in_band);
        let height = self.band.min(self.stacks_down - band * self.band).max(1);
        let (down, across) = (band * self.band + within % height, within / height);
        // Each band starts with the columns that the last one left in the cache.
        let across = if band % 2 == 0 { across } else { self.stacks_across - 1 - across };
        ((down as usize * self.stack_tiles + arch::block() % self.stack_tiles) * R, across as usize * C)
    }
}
