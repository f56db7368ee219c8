//! What an analysis knows of the local variables that did not become registers.
//!
//! It ignores the order of accesses, but keeps fields apart where their offsets are constant.

use rustc_hash::FxHashMap;

/// Knowledge that only grows.
pub trait Join: Clone + Default {
    /// Returns whether that added anything.
    fn join(&mut self, other: &Self) -> bool;
}

/// Bytes of the variable that one `alloca` node makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub variable: usize,
    pub start: u64,
    pub end: u64,
    /// If not, it stands for some of those bytes.
    pub is_exact: bool,
}

impl Cell {
    pub fn whole(variable: usize) -> Self {
        Self { variable, start: 0, end: u64::MAX, is_exact: false }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.variable == other.variable && self.start < other.end && other.start < self.end
    }

    pub fn covers(self, other: Self) -> bool {
        self.variable == other.variable && self.start <= other.start && other.end <= self.end
    }
}

/// Past this many cells, a variable's further writes count for all of it. It bounds the work.
const MAX_CELLS: usize = 128;

#[derive(Default)]
pub struct Memory<T>(FxHashMap<usize, Vec<(Cell, T)>>);

impl<T: Join> Memory<T> {
    pub fn cells(&self) -> impl Iterator<Item = &(Cell, T)> {
        self.0.values().flatten()
    }

    fn overlapping(&self, cell: Cell) -> impl Iterator<Item = &(Cell, T)> {
        self.0.get(&cell.variable).into_iter().flatten().filter(move |(other, _)| other.overlaps(cell))
    }

    pub fn read(&self, cells: &[Cell]) -> T {
        let mut known = T::default();
        cells.iter().flat_map(|&cell| self.overlapping(cell)).for_each(|(_, value)| _ = known.join(value));
        known
    }

    /// Returns whether that added anything.
    pub fn write(&mut self, cells: &[Cell], value: &T) -> bool {
        let mut changed = false;
        for &cell in cells {
            let known = self.0.entry(cell.variable).or_default();
            let is_full = known.len() >= MAX_CELLS && known.iter().all(|(other, _)| *other != cell);
            let cell = if is_full { Cell::whole(cell.variable) } else { cell };
            changed |= match known.iter_mut().find(|(other, _)| *other == cell) {
                Some((_, old)) => old.join(value),
                None if T::default().join(value) => {
                    known.push((cell, T::default()));
                    known.last_mut().is_some_and(|(_, new)| new.join(value))
                }
                None => false,
            };
        }
        changed
    }

    /// Returns whether that added anything.
    pub fn copy(&mut self, to: &[Cell], from: &[Cell]) -> bool {
        let (&[target], &[source]) = (to, from) else { return self.write(to, &self.read(from)) };
        if !target.is_exact || !source.is_exact {
            return self.write(to, &self.read(from));
        }
        let shift = |offset: u64| offset.clamp(source.start, source.end) - source.start + target.start;
        let moved = |(cell, value): &(Cell, T)| {
            (Cell { start: shift(cell.start), end: shift(cell.end), ..target }, value.clone())
        };
        let fields: Vec<_> = self.overlapping(source).map(moved).collect();
        fields.iter().fold(false, |changed, (cell, value)| self.write(&[*cell], value) | changed)
    }
}
