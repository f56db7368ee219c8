//! Gives each block the totals of all the blocks before it, within one launch.
//!
//! The totals form a tree with 32 children to a node, and the block that completes a node publishes it.
//! What comes before a block is then at most 31 nodes of each level, so one warp reads each level. No block
//! waits for a long line of others, and the grouping does not depend on timing.
//!
//! Every word carries the number of its launch. So no fence is needed, and the memory is never cleared.

use crate::collective::{Collective, reduce_warps};
use crate::{Algorithms, LANES, Result};
use std::cell::Cell;
use warpsafe::bits;
use warpsafe::prelude::*;

/// A warp for each level that a grid can have.
pub const THREADS: usize = 256;
const LEVEL_BITS: usize = LANES.ilog2() as usize;
/// The bytes of a total in each word. The rest is the launch's number.
const PIECE: usize = 4;

/// The words, and how many launches have used them. The first word is the number of the last launch.
#[derive(Default)]
pub struct Links(Cell<Option<(Buffer<[u64]>, u32)>>);

/// The words for one launch. Unless it is [`queued`](Self::queued), they may be half used, and are dropped.
pub struct Loan<'a> {
    pub words: Buffer<[u64]>,
    launches: u32,
    owner: &'a Links,
}

#[inline]
fn words_for<T>(blocks: usize) -> usize {
    1 + 2 * blocks * size_of::<T>().div_ceil(PIECE)
}

impl Algorithms<'_> {
    pub(crate) fn chain_for<T>(&self, blocks: usize) -> Result<Loan<'_>> {
        let len = words_for::<T>(blocks);
        let (words, launches) = match self.links.0.take() {
            // The numbers must not wrap.
            Some((words, launches)) if words.len() >= len && launches < u32::MAX => (words, launches),
            _ => (self.device.zeros(len.next_power_of_two())?, 0),
        };
        Ok(Loan { words, launches, owner: &self.links })
    }
}

impl Loan<'_> {
    pub fn queued(self) {
        self.owner.0.set(Some((self.words, self.launches + 1)));
    }
}

/// A block's view of the words. Its kernel must be `in_order`.
pub struct Chain<'a> {
    block: Block<THREADS>,
    words: Global<'a, [Atomic<u64>]>,
    launch: SharedBox<[u32; 1]>,
}

impl<'a> Chain<'a> {
    /// Also calls `load`, where its loads overlap the chain's own and no check follows them.
    #[inline]
    pub fn around<T, L>(
        block: Block<THREADS>,
        words: Output<'a, [u64]>,
        load: impl FnOnce() -> L,
    ) -> (Self, L) {
        let words = words.atomic();
        assert!(words.len() >= words_for::<T>(block.grid().blocks()), "the chain is too short");
        let loaded = load();
        (Self { block, words, launch: block.shared(|_| (words[0].get() as u32).wrapping_add(1)) }, loaded)
    }

    /// Publishes this block's `total`, and waits for those before it.
    #[inline]
    pub fn before<T: Bits>(self, total: T, identity: T, op: impl Fn(T, T) -> T) -> T {
        let Self { block, words, launch } = self;
        let nodes = Nodes { words, launch: block.sync(&launch)[0], blocks: block.grid().blocks() };
        if block.thread() == 0 {
            nodes.publish(0, block.index(), total);
        }
        let (warp, level) = (block.warp(), block.warp().index());
        let node = block.index() >> (LEVEL_BITS * level);
        let (earlier, mut part) = (node % LANES, identity);
        if earlier > 0 {
            let completes = block.index().trailing_ones() as usize >= LEVEL_BITS * (level + 1);
            let is_needed = warp.thread() < earlier || completes;
            let mut sibling = (!is_needed).then_some(identity);
            loop {
                sibling = sibling.or_else(|| nodes.read(level, node - earlier + warp.thread()));
                if warp.all(sibling.is_some()) {
                    break;
                }
            }
            let sibling = sibling.unwrap_or(identity);
            let siblings = warp.scan(sibling, identity, &op);
            if completes && warp.thread() == 0 {
                nodes.publish(level + 1, node / LANES, siblings.total);
            }
            part = warp.shuffle(siblings.before, earlier);
        }
        let before = reduce_warps(block, part, |lower, higher| op(higher, lower));
        // Every block has published, and so has read the number.
        if block.thread() == 0 && block.index() + 1 == nodes.blocks {
            words[0].set(nodes.launch.into());
        }
        before
    }
}

struct Nodes<'a> {
    words: Global<'a, [Atomic<u64>]>,
    launch: u32,
    blocks: usize,
}

impl Nodes<'_> {
    /// Each level has half the room of the one below.
    #[inline]
    fn word<T>(&self, level: usize, node: usize, piece: usize) -> &Atomic<u64> {
        let room = 2 * self.blocks;
        let at = 1 + (room - (room >> level) + node) * size_of::<T>().div_ceil(PIECE) + piece;
        // It is in bounds anyway, but a check here would cost registers.
        &self.words[at.min(self.words.len() - 1)]
    }

    #[inline]
    fn publish<T: Bits>(&self, level: usize, node: usize, total: T) {
        for (i, piece) in bits::bytes_of(&[total]).chunks(PIECE).enumerate() {
            let mut bytes = [0; PIECE];
            bytes[..piece.len()].copy_from_slice(piece);
            self.word::<T>(level, node, i)
                .set(u64::from(self.launch) << 32 | u64::from(u32::from_ne_bytes(bytes)));
        }
    }

    #[inline]
    fn read<T: Bits>(&self, level: usize, node: usize) -> Option<T> {
        let (mut total, mut is_there) = ([bits::zeroed()], true);
        for (i, piece) in bits::bytes_of_mut(&mut total).chunks_mut(PIECE).enumerate() {
            let word = self.word::<T>(level, node, i).get();
            is_there &= (word >> 32) as u32 == self.launch;
            piece.copy_from_slice(&(word as u32).to_ne_bytes()[..piece.len()]);
        }
        is_there.then_some(total[0])
    }
}
