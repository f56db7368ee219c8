//! The time in each stage, summed over kernels and printed if `WARPSAFE_TIMINGS` is set.

use std::sync::Mutex;
use std::time::{Duration, Instant};

static TOTALS: Mutex<Vec<(&str, Duration)>> = Mutex::new(Vec::new());

pub fn measure<R>(stage: &'static str, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = work();
    let mut totals = TOTALS.lock().unwrap();
    match totals.iter_mut().find(|(name, _)| *name == stage) {
        Some((_, total)) => *total += start.elapsed(),
        None => totals.push((stage, start.elapsed())),
    }
    result
}

pub fn print() {
    if std::env::var_os("WARPSAFE_TIMINGS").is_some() {
        let totals = TOTALS.lock().unwrap();
        let stages =
            totals.iter().map(|(stage, total)| format!("{stage} {:.1} ms", total.as_secs_f64() * 1e3));
        eprintln!("{}", stages.collect::<Vec<_>>().join(", "));
    }
}
