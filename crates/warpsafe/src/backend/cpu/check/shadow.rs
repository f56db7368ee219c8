//! For each piece of memory, the accesses that a later one could race with.

use super::clocks::{Clocks, Knowledge, Moment};
use std::iter;
use warpsafe_device::executor::{Site, Touch};

pub const PAGE_BYTES: usize = 1024;
/// The most bytes that one cell stands for, as a power of two.
const MAX_SHIFT: u32 = 4;
/// The most accesses of one kind that a cell remembers.
const MAX_KEPT: u8 = 64;

#[derive(Clone, Copy)]
pub struct Record {
    pub moment: Moment,
    pub site: Site,
    pub touch: Touch,
}

pub enum Fault {
    Uninitialised,
    /// With this earlier access.
    Race(Record),
    /// This `set` stored another value.
    Overwritten(Record),
}

/// A node's number. 0 ends a list.
type Link = u32;

const KINDS: usize = 5;
const WRITES: usize = 0;
const READS: usize = 1;
const GETS: usize = 2;
const UPDATES: usize = 3;
const SETS: usize = 4;

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The latest of each kind comes first.
    lists: [Link; KINDS],
    /// Above `MAX_KEPT`, the list is full of different threads.
    lens: [u8; KINDS],
    /// A hash of what the sets stored, until an update builds on it.
    stored: Option<u64>,
    released: Knowledge,
}

#[derive(Default)]
pub struct Page {
    /// Cells are as large as the accesses so far allow.
    shift: u32,
    cells: Vec<Cell>,
    nodes: Nodes,
}

/// What the caller knows of an access besides its record.
#[derive(Clone, Copy, Default)]
pub struct Circumstances {
    pub starts_uninitialised: bool,
    /// For a `set`: a hash of its value.
    pub stores: u64,
}

impl Page {
    #[inline]
    pub fn visit(
        &mut self,
        (offset, bytes): (usize, usize),
        record: Record,
        circumstances: Circumstances,
        clocks: &mut Clocks,
    ) -> Result<(), Fault> {
        let shift = (offset | bytes).trailing_zeros().min(MAX_SHIFT);
        if shift < self.shift || self.cells.is_empty() {
            self.refine(shift);
        }
        let cells = &mut self.cells[offset >> self.shift..(offset + bytes) >> self.shift];
        cells.iter_mut().try_for_each(|cell| cell.visit(record, circumstances, clocks, &mut self.nodes))
    }

    #[cold]
    fn refine(&mut self, shift: u32) {
        let mut cells = vec![Cell::default(); PAGE_BYTES >> shift];
        if !self.cells.is_empty() {
            let old = std::mem::take(&mut self.nodes);
            for (index, cell) in cells.iter_mut().enumerate() {
                *cell = self.cells[index >> (self.shift - shift)];
                cell.lists = cell.lists.map(|list| self.nodes.list_of(Vec::from_iter(old.records(list))));
            }
        }
        (self.shift, self.cells) = (shift, cells);
    }
}

impl Cell {
    #[inline]
    fn visit(
        &mut self,
        record: Record,
        known: Circumstances,
        clocks: &mut Clocks,
        nodes: &mut Nodes,
    ) -> Result<(), Fault> {
        let (own, rivals): (_, &[usize]) = match record.touch {
            Touch::Write => (WRITES, &[WRITES, UPDATES, SETS, READS, GETS]),
            Touch::Read => (READS, &[WRITES, UPDATES, SETS]),
            Touch::Get | Touch::Claim => (GETS, &[WRITES]),
            Touch::Update | Touch::Compare => (UPDATES, &[WRITES, READS]),
            Touch::Set => (SETS, &[WRITES, READS]),
        };
        let thread = record.moment.thread;
        let mut unordered = |list| nodes.records(list).find(|old| !clocks.is_before(&old.moment, thread));
        for &rival in rivals {
            if self.lists[rival] != 0 {
                unordered(self.lists[rival]).map_or(Ok(()), |old| Err(Fault::Race(old)))?;
            }
        }
        let is_written = self.lists[WRITES] | self.lists[UPDATES] | self.lists[SETS] != 0;
        if known.starts_uninitialised && !is_written && own != WRITES && own != SETS {
            return Err(Fault::Uninitialised);
        }
        match own {
            READS => {}
            WRITES => {
                self.lists.into_iter().for_each(|list| nodes.free(list));
                *self = Self::default();
            }
            GETS => clocks.bring(thread, self.released),
            UPDATES => {
                clocks.bring(thread, self.released);
                (self.released, self.stored) =
                    (clocks.graph.join(self.released, clocks.release(thread)), None);
            }
            _ => {
                if self.stored != Some(known.stores) {
                    unordered(self.lists[SETS])
                        .filter(|_| self.stored.is_some())
                        .map_or(Ok(()), |old| Err(Fault::Overwritten(old)))?;
                    nodes.free(self.lists[SETS]);
                    (self.lists[SETS], self.lens[SETS]) = (0, 0);
                }
                (self.released, self.stored) = (clocks.release(thread), Some(known.stores));
            }
        }
        nodes.remember(&mut self.lists[own], &mut self.lens[own], record, clocks);
        Ok(())
    }
}

/// The lists of one page.
#[derive(Default)]
struct Nodes {
    all: Vec<(Record, Link)>,
    unused: Link,
}

impl Nodes {
    #[inline]
    fn at(&self, link: Link) -> Option<&(Record, Link)> {
        self.all.get((link as usize).wrapping_sub(1))
    }

    #[inline]
    fn records(&self, list: Link) -> impl Iterator<Item = Record> {
        iter::successors(self.at(list), |(_, next)| self.at(*next)).map(|(record, _)| *record)
    }

    #[inline]
    fn push(&mut self, record: Record, next: Link) -> Link {
        let Some(&(_, rest)) = self.at(self.unused) else {
            self.all.push((record, next));
            return self.all.len() as Link;
        };
        self.all[self.unused as usize - 1] = (record, next);
        std::mem::replace(&mut self.unused, rest)
    }

    /// Returns the rest of the list.
    #[inline]
    fn pop(&mut self, list: Link) -> Link {
        std::mem::replace(&mut self.all[list as usize - 1].1, std::mem::replace(&mut self.unused, list))
    }

    fn free(&mut self, mut list: Link) {
        while list != 0 {
            list = self.pop(list);
        }
    }

    fn list_of(&mut self, records: Vec<Record>) -> Link {
        records.into_iter().rfold(0, |next, record| self.push(record, next))
    }

    /// Whatever races with an access before `record` races with `record` too, so that one can go.
    #[inline]
    fn remember(&mut self, list: &mut Link, len: &mut u8, record: Record, clocks: &Clocks) {
        while self
            .at(*list)
            .is_some_and(|(old, _)| clocks.is_plainly_before(&old.moment, record.moment.thread))
        {
            let rest = self.pop(*list);
            (*list, *len) = (rest, if rest == 0 { 0 } else { (*len - 1).max(1) });
        }
        if *len >= MAX_KEPT && !self.make_room(list, len, &record) {
            return;
        }
        (*list, *len) = (self.push(record, *list), *len + 1);
    }

    #[cold]
    fn make_room(&mut self, list: &mut Link, len: &mut u8, record: &Record) -> bool {
        if *len == MAX_KEPT {
            let (mut kept, who) = (Vec::<Record>::new(), |it: &Record| (it.moment.block, it.moment.thread));
            for old in self.records(*list) {
                if kept.iter().all(|later| who(later) != who(&old)) {
                    kept.push(old);
                }
            }
            self.free(*list);
            *len = if kept.len() > usize::from(MAX_KEPT / 4 * 3) { MAX_KEPT + 1 } else { kept.len() as u8 };
            *list = self.list_of(kept);
            return true;
        }
        // The latest makes way, unless it alone shows that there are two blocks.
        let mut blocks = self.records(*list).map(|old| old.moment.block);
        let (latest, next) = (blocks.next(), blocks.next());
        drop(blocks);
        let makes_way = latest == next || Some(record.moment.block) != next;
        if makes_way {
            (*list, *len) = (self.pop(*list), *len - 1);
        }
        makes_way
    }
}
