//! Notices threads that read the same elements round and round, and when nothing is left that could end that.

use std::cell::Cell;
use std::sync::Mutex;

/// A thread is spinning from this round on.
const MIN_ROUNDS: u32 = 3;
/// A thread that is reported has gone round this part of the worker's patience by itself.
const OWN_SHARE: u64 = 256;

/// One thread's reads. It looks for a cycle as Brent's method does, with one address that it keeps.
#[derive(Clone, Copy, Default)]
pub struct Poller {
    kept: usize,
    since: u32,
    /// After so many other reads, it keeps a new address.
    horizon: u32,
    period: u32,
    rounds: u32,
}

impl Poller {
    /// Whether the thread is spinning.
    #[inline]
    pub fn read(&mut self, address: usize) -> bool {
        self.since += 1;
        if address == self.kept {
            self.rounds = if self.since == self.period { self.rounds.saturating_add(1) } else { 0 };
            (self.period, self.since) = (self.since, 0);
        } else if self.since > self.horizon {
            *self = Self { kept: address, horizon: self.since.saturating_mul(2), ..Self::default() };
        }
        self.rounds >= MIN_ROUNDS
    }
}

/// What the workers of a launch know of each other.
#[derive(Default)]
pub struct Stalls(Mutex<Census>);

#[derive(Default)]
struct Census {
    running: usize,
    stalled: usize,
    /// Counts the changes to the other two.
    changes: u64,
}

impl Stalls {
    fn change(&self, change: impl FnOnce(&mut Census)) -> u64 {
        let mut census = self.0.lock().unwrap();
        change(&mut census);
        census.changes += 1;
        census.changes
    }

    pub fn enter(&self) {
        self.change(|census| census.running += 1);
    }

    /// The worker has no block to run, for now.
    pub fn leave(&self, idler: &Idler) {
        idler.progress(self);
        self.change(|census| census.running -= 1);
    }
}

/// One worker's reads in vain.
#[derive(Default)]
pub struct Idler {
    polls: Cell<u64>,
    /// If it counts as stalled, the changes that it has seen.
    seen: Cell<Option<u64>>,
}

impl Idler {
    #[inline]
    pub fn progress(&self, stalls: &Stalls) {
        self.polls.set(0);
        if self.seen.take().is_some() {
            stalls.change(|census| census.stalled -= 1);
        }
    }

    /// Counts a spinning thread's read. It is endless once all workers have stalled, and this one has looked again.
    pub fn is_endless(&self, poller: &Poller, patience: u64, stalls: &Stalls) -> bool {
        self.polls.set(self.polls.get() + 1);
        if self.polls.get() < patience / 2 || u64::from(poller.rounds) < patience / OWN_SHARE {
            return false;
        }
        self.polls.set(0);
        let Some(seen) = self.seen.get() else {
            self.seen.set(Some(stalls.change(|census| census.stalled += 1)));
            return false;
        };
        let census = stalls.0.lock().unwrap();
        self.seen.set(Some(census.changes));
        census.changes == seen && census.stalled == census.running
    }
}
