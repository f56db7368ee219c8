//! The GPUs that PTX can be emitted for.

use std::fmt::{self, Display};
use std::str::FromStr;

/// Each with the oldest PTX version that knows it and has all that lowering uses.
const KNOWN: [(&str, &str); 11] = [
    ("sm_75", "+ptx78"),
    ("sm_80", "+ptx78"),
    ("sm_86", "+ptx78"),
    ("sm_87", "+ptx78"),
    ("sm_89", "+ptx78"),
    ("sm_90", "+ptx78"),
    ("sm_90a", "+ptx80"),
    ("sm_100", "+ptx86"),
    ("sm_100a", "+ptx86"),
    ("sm_120", "+ptx87"),
    ("sm_120a", "+ptx87"),
];

/// A compute capability, such as `sm_90`. PTX for it runs on that GPU and on later ones, unless
/// its name ends in `a`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Architecture(usize);

impl Architecture {
    /// 90 for `sm_90a`.
    pub(crate) fn number(self) -> u64 {
        KNOWN[self.0].0.trim_matches(|c: char| !c.is_ascii_digit()).parse().expect("each name has one")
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

impl Display for Architecture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(KNOWN[self.0].0)
    }
}
