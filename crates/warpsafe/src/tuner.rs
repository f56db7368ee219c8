//! Finds the fastest of several ways to do one job.

use crate::{Device, Error};
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::Duration;

const SAMPLES: usize = 5;
/// A sample repeats a short trial for about this long, but no more often than `MAX_RUNS`.
const SAMPLE_TIME: Duration = Duration::from_micros(500);
const MAX_RUNS: u32 = 100;

/// Times variants, such as a kernel's const-generic forms, and remembers the best for each device and key.
///
/// ```
/// # use warpsafe::prelude::*;
/// use warpsafe::{Error, Tuner};
///
/// #[kernel]
/// fn ones<const N: usize>(_: Block<N>, out: Output<[f32]>) {
///     out.fill(|_| 1.0);
/// }
///
/// fn run<const N: usize>(device: &Device, out: &mut Buffer<[f32]>) -> Result<(), Error> {
///     device.launch(ones::<N>, Launch::Threads(out.len()), (out,))
/// }
///
/// # let device = Device::cpu();
/// let (tuner, mut out) = (Tuner::new([run::<64>, run::<256>, run::<1024>]), device.zeros(5000)?);
/// let best = tuner.best(&device, out.len().ilog2(), |run| run(&device, &mut out))?;
/// best(&device, &mut out)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Tuner<Key, Variant> {
    variants: Vec<Variant>,
    /// By the device's name.
    chosen: Mutex<HashMap<String, HashMap<Key, usize>>>,
}

impl<Key: Hash + Eq, Variant> Tuner<Key, Variant> {
    /// A variant is whatever a trial needs: usually a function that launches.
    pub fn new(variants: impl IntoIterator<Item = Variant>) -> Self {
        Self { variants: Vec::from_iter(variants), chosen: Mutex::default() }
    }

    /// The fastest variant for `key`, which should hold whatever changes the answer, such as a size's logarithm.
    ///
    /// Only the first call for a key runs `trial`, which queues one run of a variant on `device`. It runs many
    /// times, so give a kernel that updates its output a spare one. A variant that is past the device's limits is
    /// left out, and any other error ends the search.
    pub fn best(
        &self,
        device: &Device,
        key: Key,
        mut trial: impl FnMut(&Variant) -> Result<(), Error>,
    ) -> Result<&Variant, Error> {
        let name = &device.properties().name;
        if let Some(&index) = self.chosen.lock().unwrap().get(name).and_then(|chosen| chosen.get(&key)) {
            return Ok(&self.variants[index]);
        }
        let index = self.search(device, &mut trial)?;
        Ok(&self.variants
            [*self.chosen.lock().unwrap().entry(name.clone()).or_default().entry(key).or_insert(index)])
    }

    fn search(
        &self,
        device: &Device,
        trial: &mut dyn FnMut(&Variant) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let mut time = |index: usize, runs: u32| {
            device.time(|| (0..runs).try_for_each(|_| trial(&self.variants[index]))).map(|time| time / runs)
        };
        let mut refusal = Error::Argument { name: "variants", problem: "is empty".into() };
        let mut field = Vec::new();
        for index in 0..self.variants.len() {
            // The first run loads the kernel.
            match time(index, 1).and_then(|_| time(index, 1)) {
                Ok(once) => field.push((Duration::MAX, index, SAMPLE_TIME.div_duration_f64(once) as u32)),
                Err(limit @ Error::Limit { .. }) => refusal = limit,
                Err(error) => return Err(error),
            }
        }
        // In turn, so that a clock that drifts favours none.
        for _ in 0..SAMPLES {
            for (least, index, runs) in &mut field {
                *least = time(*index, (*runs).clamp(1, MAX_RUNS))?.min(*least);
            }
        }
        field.into_iter().min().map(|(_, index, _)| index).ok_or(refusal)
    }
}
