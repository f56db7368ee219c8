//! Spreads work over the cores, on stacks deep enough for LLVM.

use std::cmp::Reverse;
use std::num::NonZero;
use std::sync::Mutex;
use std::{iter, thread};

/// LLVM's passes recurse along long chains of values.
const STACK_BYTES: usize = 256 << 20;

/// The largest items start first, so that no core is left alone with one at the end.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    size: impl Fn(&T) -> usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let mut queue = Vec::from_iter(items.iter().zip(&mut results));
    queue.sort_by_key(|(item, _)| Reverse(size(item)));
    let queue = Mutex::new(queue.into_iter());
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(items.len()) {
            let worker = || iter::from_fn(next).for_each(|(item, result)| *result = Some(work(item)));
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).expect("a thread");
        }
    });
    results.into_iter().flatten().collect()
}
