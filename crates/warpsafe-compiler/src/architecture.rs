//! The GPUs that PTX can be emitted for.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::str::FromStr;
use warpsafe_abi::{Feature, image};

/// Each with the oldest PTX version that knows it and has all that lowering uses.
const KNOWN: [(&str, &str); 11] = [
    ("sm_75", "+ptx78"),
    ("sm_80", "+ptx78"),
    ("sm_86", "+ptx78"),
    ("sm_87", "+ptx78"),
    ("sm_89", "+ptx78"),
    ("sm_90", "+ptx80"),
    ("sm_90a", "+ptx80"),
    ("sm_100", "+ptx86"),
    ("sm_100a", "+ptx86"),
    ("sm_120", "+ptx87"),
    ("sm_120a", "+ptx87"),
];

/// A compute capability, such as `sm_90`. PTX for it runs on that GPU and on later ones, unless
/// its name ends in `a`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Architecture(usize);

/// One or more, from the oldest. As text, commas separate them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Architectures(pub(crate) Vec<Architecture>);

impl Architecture {
    /// 90 for `sm_90a`.
    pub(crate) fn number(self) -> u64 {
        image::capability(KNOWN[self.0].0).0.into()
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        match feature {
            Feature::AsyncCopy | Feature::WarpProduct => self.number() >= 80,
            Feature::TensorCopy | Feature::Cluster => self.number() >= 90,
            Feature::GroupProduct => KNOWN[self.0].0 == "sm_90a",
        }
    }

    pub(crate) fn oldest_with(feature: Feature) -> Self {
        (0..KNOWN.len()).map(Self).find(|known| known.has(feature)).expect("some have it")
    }

    pub(crate) fn machine(self) -> crate::llvm::Machine {
        let (name, features) = KNOWN[self.0];
        crate::llvm::Machine::new(name, features)
    }
}

impl FromStr for Architecture {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = KNOWN.map(|(name, _)| name);
        let unknown =
            || format!("{name:?} is not a supported GPU architecture; choose one of {}", names.join(", "));
        names.iter().position(|&known| known == name).map(Self).ok_or_else(unknown)
    }
}

impl Default for Architectures {
    fn default() -> Self {
        Self(vec![Architecture::default()])
    }
}

impl FromStr for Architectures {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let all: BTreeSet<_> = list.split(',').map(|name| name.trim().parse()).collect::<Result<_, _>>()?;
        Ok(Self(all.into_iter().collect()))
    }
}

impl Display for Architectures {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.0.iter().map(Architecture::to_string)).join(","))
    }
}

impl Display for Architecture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(KNOWN[self.0].0)
    }
}
