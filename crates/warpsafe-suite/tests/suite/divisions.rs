//! Every division, by every team, in both address spaces.
//!
//! An element records its position and the thread that wrote it, so the host sees who was dealt what.

use crate::harness::*;
use warpsafe::prelude::*;

const BLOCK: usize = 64;
const GRID: usize = 2 * BLOCK;

/// Never 0, which is what an element holds at first.
fn stamp(at: usize, thread: usize) -> u32 {
    (1 << 31 | at << 12 | thread) as u32
}

/// A position in any team.
trait Number {
    fn get(self) -> usize;
}

impl Number for usize {
    fn get(self) -> usize {
        self
    }
}

impl Number for GridIndex {
    fn get(self) -> usize {
        self.0
    }
}

/// What the host knows of one team: how many threads it has, and the grid's number for its first.
#[derive(Clone, Copy)]
struct Owner {
    threads: usize,
    first: usize,
}

impl Owner {
    /// The thread that takes turn number `turn`.
    fn thread(self, turn: usize) -> usize {
        self.first + turn % self.threads
    }
}

/// Makes a module of seven tests, in which a `$team` runs `$body` on `$len` elements of `$memory`
/// that it owns. Then element `$i` of each `$owner` must be `$expected`.
macro_rules! division {
    (
        $name:ident: |$threads:tt| $len:expr,
        |$team:tt, $memory:ident, $me:tt| $body:expr,
        |$owner:tt, $i:tt| $expected:expr
    ) => {
        mod $name {
            use super::*;

            fn len($threads: usize) -> usize {
                $len
            }

            fn expected($owner: Owner, $i: usize) -> u32 {
                $expected
            }

            fn global<O: Team<Index: Number>>($team: O, $memory: GlobalMut<[u32], O>, $me: usize) {
                $body
            }

            fn shared<O: Team<Index: Number>>($team: O, $memory: SharedMut<[u32], O>, $me: usize) {
                $body
            }

            in_global!(grid, GRID, |b, all, _len| (b.grid(), all));
            in_global!(block, BLOCK, |b, all, len| (b, all.chunk(b, len).1));
            in_global!(warp, 32, |b, all, len| (b.warp(), all.chunk(b.warp(), len).1));
            in_global!(thread, 1, |b, all, len| (Thread, all.chunk(Thread, len).1));
            in_shared!(shared_block, BLOCK, |b, all, _len| (b, all));
            in_shared!(shared_warp, 32, |b, all, len| (b.warp(), all.chunk(b.warp(), len).1));
            in_shared!(shared_thread, 1, |b, all, len| (Thread, all.chunk(Thread, len).1));
        }
    };
}

/// `$own` gives a team of `$threads` and its `$len` elements of `$all`.
macro_rules! in_global {
    ($test:ident, $threads:expr, |$block:ident, $all:ident, $len:ident| $own:expr) => {
        #[test]
        fn $test() {
            #[kernel]
            fn divide($block: Block<BLOCK>, $all: Output<[u32]>, $len: usize) {
                let (team, memory) = $own;
                global(team, memory, $block.grid().thread().0);
            }
            check($threads, len, expected, |device, all, len| {
                device.launch(divide, Launch::Threads(GRID), (all, len))
            });
        }
    };
}

/// The same, where `$all` is a block's shared memory, which it copies out afterwards.
macro_rules! in_shared {
    ($test:ident, $threads:expr, |$block:ident, $all:ident, $len:ident| $own:expr) => {
        #[test]
        fn $test() {
            #[kernel]
            fn divide($block: Block<BLOCK>, out: Output<[u32]>, $len: usize, room: DynShared<u32>) {
                let (_, out) = out.chunk($block, room.len());
                let mut staged = room.init(|_| 0);
                let $all = $block.sync(&mut staged);
                let (team, memory) = $own;
                shared(team, memory, $block.grid().thread().0);
                let staged = $block.sync(&staged);
                out.fill(|i| staged[i]);
            }
            check($threads, len, expected, |device, all, len| {
                device.launch(divide, Launch::Threads(GRID), (all, len, SharedLen(BLOCK / $threads * len)))
            });
        }
    };
}

fn check(
    threads: usize,
    len: fn(usize) -> usize,
    expected: fn(Owner, usize) -> u32,
    launch: fn(&Device, &mut Buffer<[u32]>, usize) -> Result,
) {
    let len = len(threads);
    on_each_device(|device| {
        let mut all = device.zeros(GRID / threads * len)?;
        launch(device, &mut all, len)?;
        let owner = |i: usize| Owner { threads, first: i / len * threads };
        assert_holds(device, &all, (0..all.len()).map(|i| expected(owner(i), i % len)))
    });
}

division! {
    each: |threads| 2 * threads + 3,
    |_, memory, me| {
        for (i, mut element) in memory.each() {
            *element += stamp(i.get(), me);
        }
    },
    |owner, i| stamp(i, owner.thread(i))
}

division! {
    fill: |threads| 2 * threads + 3,
    |_, memory, me| memory.fill(|i| stamp(i.get(), me)),
    |owner, i| stamp(i, owner.thread(i))
}

division! {
    mine: |threads| threads,
    |_, memory, me| {
        let (i, mut element) = memory.mine();
        *element = stamp(i.get(), me);
    },
    |owner, i| stamp(i, owner.thread(i))
}

// In a team of several threads, the last gets nothing and the one before it a short chunk.
division! {
    chunk: |threads| (3 * threads).saturating_sub(4).max(2),
    |_, memory, me| {
        let (start, mut chunk) = memory.chunk(Thread, 3);
        for (k, element) in chunk.iter_mut().enumerate() {
            *element = stamp(start.get() + k, me);
        }
    },
    |owner, i| stamp(i, owner.thread(i / 3))
}

division! {
    set: |threads| threads - threads / 8,
    |team, memory, me| memory.set(Thread, stamp(team.thread().get(), me)),
    |owner, i| stamp(i, owner.thread(i))
}

// A stride that is no power of two.
division! {
    groups: |threads| 15 * (threads / 4 + 1),
    |_, memory, me| {
        for (i, [mut a, mut b, mut c]) in memory.groups(5) {
            (*a, *b, *c) = (stamp(i.get(), me), stamp(i.get() + 5, me), stamp(i.get() + 10, me));
        }
    },
    |owner, i| stamp(i, owner.thread(i / 15 * 5 + i % 5))
}

division! {
    split_at: |threads| threads + 9,
    |_, memory, me| {
        let (low, high) = memory.split_at(7);
        low.fill(|i| stamp(i.get(), me));
        high.fill(|i| stamp(1000 + i.get(), me));
    },
    |owner, i| if i < 7 { stamp(i, owner.thread(i)) } else { stamp(1000 + i - 7, owner.thread(i - 7)) }
}

division! {
    cast: |threads| threads + 3,
    |_, memory, me| memory.cast::<u16>().fill(|i| (i.get() % 2 * 1000 + me) as u16),
    |owner, i| ((1000 + owner.thread(2 * i + 1)) << 16 | owner.thread(2 * i)) as u32
}

// Elements 0 and 1 are aligned for a `Vec2`, and elements 3 and 4 are not.
division! {
    try_cast: |_| 6,
    |_, memory, _| {
        let (aligned, rest) = memory.split_at(2);
        let (odd_length, rest) = rest.split_at(1);
        let (misaligned, _) = rest.split_at(2);
        for part in [aligned, odd_length, misaligned] {
            match part.try_cast::<Vec2<u32>>() {
                Ok(pairs) => pairs.fill(|_| Vec2::new([10, 20])),
                Err(singles) => singles.fill(|_| 1),
            }
        }
    },
    |_, i| [10, 20, 1, 1, 1, 0][i]
}

// Each thread reads what others wrote, and writes it back in reverse.
division! {
    boxed: |threads| threads,
    |team, memory, me| {
        let (mut memory, t) = (memory.boxed(), team.thread().get());
        team.sync(&mut memory).fill(|i| stamp(i.get(), me));
        let opposite = team.sync(&memory)[team.threads() - 1 - t];
        team.sync(&mut memory).set(Thread, opposite);
    },
    |owner, i| stamp(owner.threads - 1 - i, owner.thread(owner.threads - 1 - i))
}

division! {
    atomic: |_| 4,
    |_, memory, me| {
        let (wide, scoped) = memory.split_at(2);
        wide.atomic()[me % 2].add(me as u32);
        scoped.scoped_atomic()[me % 2].add(me as u32);
    },
    |owner, i| (owner.first..).take(owner.threads).filter(|me| me % 2 == i % 2).sum::<usize>() as u32
}

#[test]
fn chunks_nest_from_the_grid_to_the_thread() {
    #[kernel]
    fn nest(block: Block<BLOCK>, out: Output<[u32]>) {
        let (a, out) = out.chunk(block, 150);
        let (b, out) = out.chunk(block.warp(), 90);
        let (c, out) = out.chunk(Thread, 3);
        out.fill(|d| stamp(a.0 + b + c + d, block.grid().thread().0));
    }
    on_each_device(|device| {
        let mut out = device.zeros(400)?;
        device.launch(nest, Launch::Blocks(4), (&mut out,))?;
        let thread = |i: usize| i / 150 * BLOCK + i % 150 / 90 * 32 + i % 150 % 90 / 3;
        assert_holds(device, &out, (0..400).map(|i| stamp(i, thread(i))))
    });
}

#[test]
fn set_takes_the_value_of_each_members_first_thread() {
    #[kernel]
    fn first(block: Block<BLOCK>, blocks: Output<[usize]>, warps: Output<[usize]>, nested: Output<[usize]>) {
        let value = block.grid().thread().0 + 1;
        blocks.set(block, value);
        warps.set(block.warp(), value);
        nested.chunk(block, 2).1.set(block.warp(), value);
    }
    on_each_device(|device| {
        let (mut blocks, mut warps, mut nested) = (device.zeros(2)?, device.zeros(5)?, device.zeros(5)?);
        device.launch(first, Launch::Blocks(3), (&mut blocks, &mut warps, &mut nested))?;
        assert_holds(device, &blocks, [1, 65])?;
        assert_holds(device, &warps, [1, 33, 65, 97, 129])?;
        assert_holds(device, &nested, [1, 33, 65, 97, 129])
    });
}
