//! Times two things in turn, so that a drifting clock favours neither.

use crate::Result;
use std::time::Duration;

const SAMPLES: usize = 15;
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
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..SAMPLES {
        for (timer, samples) in timers.iter_mut().zip(&mut samples) {
            samples.push(timer(runs)?.as_secs_f64() * 1e6 / f64::from(runs));
        }
    }
    Ok(samples.map(|mut samples| *samples.select_nth_unstable_by(SAMPLES / 2, f64::total_cmp).1))
}
