//! The CPU device that looks for races and slow memory access.

use crate::{Device, Error, Profile, backend};
use std::env;
use std::str::FromStr;

/// How a [checked](Device::checked) device runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks {
    /// Runs blocks, warps and threads in a random order, which is the same for the same seed. It then uses one core.
    pub seed: Option<u64>,
    /// Checks and profiles only about this many blocks of a launch. The others still run.
    pub sample: Option<usize>,
    /// After about so many reads in vain, with nothing written, a wait counts as endless.
    pub patience: u64,
}

impl Default for Checks {
    fn default() -> Self {
        Self { seed: None, sample: None, patience: 1 << 21 }
    }
}

impl Checks {
    pub(crate) fn from_environment() -> Result<Self, Error> {
        fn number<T: FromStr>(name: &'static str) -> Result<Option<T>, Error> {
            let Some(text) = env::var_os(name).filter(|text| !text.is_empty()) else { return Ok(None) };
            let refusal =
                || Error::Argument { name, problem: format!("is {text:?}, but must be a whole number") };
            text.to_str().and_then(|text| text.parse().ok()).map(Some).ok_or_else(refusal)
        }
        Ok(Self { seed: number("WARPSAFE_SEED")?, sample: number("WARPSAFE_SAMPLE")?, ..Self::default() })
    }
}

impl Device {
    /// The CPU executor, which here also looks for what the types cannot see: races, uninitialised reads, stray raw
    /// accesses and endless waits. It returns the first as an [`Error::Kernel`], and keeps a [`Profile`].
    pub fn checked() -> Self {
        Self::checked_with(Checks::default())
    }

    /// As [`checked`](Self::checked), with other settings.
    pub fn checked_with(checks: Checks) -> Self {
        Self::new(backend::cpu(Some(checks)))
    }

    /// What the memory accesses of all this device's launches would have cost a GPU, since the last call. It is an
    /// error unless the device is [checked](Self::checked).
    pub fn take_profile(&self) -> Result<Profile, Error> {
        let problem = || format!("is {self}, which is not `Device::checked()`, and so keeps no profile");
        self.backend.take_profile().ok_or_else(|| Error::Argument { name: "self", problem: problem() })
    }
}
