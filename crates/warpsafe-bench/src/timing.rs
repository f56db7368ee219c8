//! Times two things in turn, so that a drifting clock favours neither.

use crate::Result;
use std::time::Duration;

const SAMPLES: usize = 15;
const LONG_SAMPLES: usize = 5;
const SAMPLE_TIME: Duration = Duration::from_millis(4);

/// Queues the work so many times, and returns how long the GPU took over it.
pub type Timer<'a> = &'a mut dyn FnMut(u32) -> Result<Duration>;

/// The median microseconds for one run of each.
pub fn side_by_side<const N: usize>(mut timers: [Timer; N]) -> Result<[f64; N]> {
    let mut slowest = Duration::from_micros(5);
    for timer in &mut timers {
        timer(1)?;
        slowest = slowest.max(timer(1)?);
    }
    let runs = SAMPLE_TIME.div_duration_f64(slowest).ceil() as u32;
    medians(SAMPLES, |index| Ok(timers[index](runs)? / runs))
}

/// As [`side_by_side`], for work that takes seconds.
pub fn once_each<const N: usize>(works: [&mut dyn FnMut() -> Result<Duration>; N]) -> Result<[f64; N]> {
    medians(LONG_SAMPLES, |index| works[index]())
}

fn medians<const N: usize>(
    count: usize,
    mut take: impl FnMut(usize) -> Result<Duration>,
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..count {
        for (index, samples) in samples.iter_mut().enumerate() {
            samples.push(take(index)?);
        }
    }
    Ok(samples.map(|mut samples| samples.select_nth_unstable(count / 2).1.as_secs_f64() * 1e6))
}
