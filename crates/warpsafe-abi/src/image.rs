//! Compiled kernels, as the build embeds them and the runtime reads them.
//!
//! An image is a run of records. The linker joins several images, and may put zeros between them.

use alloc::vec::Vec;

/// The name of the section that holds the image.
#[macro_export]
macro_rules! image_section {
    () => {
        "warpsafe_image"
    };
}

/// One entry of an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// A kernel that compiled.
    Kernel(CompiledKernel<'a>),
    /// Why some kernels are missing.
    Failure(&'a str),
    /// The executable itself holds this package.
    Host(Package<'a>),
    /// The device build held this package.
    Device(Package<'a>),
}

/// A package, as one build compiled it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Package<'a> {
    /// As in its manifest.
    pub name: &'a str,
    /// As in its manifest.
    pub version: &'a str,
    /// Those that are on, sorted and joined by commas.
    pub features: &'a str,
}

/// A kernel's PTX for one architecture, and what a launch must know of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompiledKernel<'a> {
    /// The `type_name` of the function or closure.
    pub name: &'a str,
    /// Where it is launched. They tell apart kernels that share a name.
    pub sites: Vec<Site<'a>>,
    /// Whether its program has another kernel of this name, so that only a site identifies it.
    pub ambiguous: bool,
    /// A hash of all the code that it was compiled from.
    pub digest: u64,
    /// A hash of the layout of its parameters.
    pub fingerprint: u64,
    /// The name of the entry point in `ptx`.
    pub entry: &'a str,
    /// One whole PTX module.
    pub ptx: &'a str,
    /// The shared memory that it needs, besides what the launch asks for.
    pub shared_bytes: u64,
    /// Whether it has a grid barrier, so that all its blocks must run at once.
    pub cooperative: bool,
    /// Whether it recurses or calls through a pointer, so that the driver cannot size its stack.
    pub open_stack: bool,
    /// What it costs, for people to read. A program's own image leaves this out.
    pub report: &'a str,
    /// What makes it slow, as rustc would print it. A program's own image leaves this out.
    pub warnings: &'a str,
    /// Its [description](crate::export), if it is exported. A program's own image leaves this out.
    pub export: &'a str,
}

/// The architecture that `ptx` is for, such as `sm_90a`.
pub fn target(ptx: &str) -> &str {
    ptx.lines().find_map(|line| line.strip_prefix(".target ")?.split([',', ' ']).next()).unwrap_or_default()
}

/// The compute capability that `target` needs, such as 90, and whether it runs on no later one.
pub fn capability(target: &str) -> (u32, bool) {
    (target.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or_default(), target.ends_with('a'))
}

/// A place in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site<'a> {
    /// As `Location::file`.
    pub file: &'a str,
    /// As `Location::line`.
    pub line: u32,
    /// As `Location::column`.
    pub column: u32,
}

const KERNEL: u8 = b'K';
const FAILURE: u8 = b'F';
const HOST: u8 = b'O';
const DEVICE: u8 = b'D';

impl Record<'_> {
    /// Appends this record to `image`.
    pub fn write(&self, image: &mut Vec<u8>) {
        let mut out = Writer(image);
        match self {
            Self::Failure(text) => {
                out.0.push(FAILURE);
                out.text(text);
            }
            Self::Host(package) | Self::Device(package) => {
                out.0.push(if matches!(self, Self::Host(_)) { HOST } else { DEVICE });
                out.text(package.name).text(package.version).text(package.features);
            }
            Self::Kernel(kernel) => {
                out.0.push(KERNEL);
                out.text(kernel.name).number(kernel.sites.len() as u64);
                for site in &kernel.sites {
                    out.text(site.file).number(site.line.into()).number(site.column.into());
                }
                out.number(kernel.ambiguous.into())
                    .number(kernel.digest)
                    .number(kernel.fingerprint)
                    .text(kernel.entry)
                    .text(kernel.ptx);
                out.number(kernel.shared_bytes)
                    .number(kernel.cooperative.into())
                    .number(kernel.open_stack.into());
                out.text(kernel.report).text(kernel.warnings).text(kernel.export);
            }
        }
    }
}

/// The records of `image`, up to its end or to the first that is not whole.
pub fn records(image: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let mut reader = Reader(image);
    core::iter::from_fn(move || reader.record())
}

/// The kernels among the [`records`] of `image`.
pub fn kernels(image: &[u8]) -> impl Iterator<Item = CompiledKernel<'_>> {
    records(image).filter_map(|record| if let Record::Kernel(kernel) = record { Some(kernel) } else { None })
}

struct Writer<'a>(&'a mut Vec<u8>);

impl Writer<'_> {
    fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend(number.to_le_bytes());
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).0.extend(text.as_bytes());
        self
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn record(&mut self) -> Option<Record<'a>> {
        match *core::iter::from_fn(|| self.0.split_off_first()).find(|&&tag| tag != 0)? {
            FAILURE => self.text().map(Record::Failure),
            HOST => self.package().map(Record::Host),
            DEVICE => self.package().map(Record::Device),
            KERNEL => Some(Record::Kernel(CompiledKernel {
                name: self.text()?,
                sites: (0..self.number()?).map(|_| self.site()).collect::<Option<_>>()?,
                ambiguous: self.number()? != 0,
                digest: self.number()?,
                fingerprint: self.number()?,
                entry: self.text()?,
                ptx: self.text()?,
                shared_bytes: self.number()?,
                cooperative: self.number()? != 0,
                open_stack: self.number()? != 0,
                report: self.text()?,
                warnings: self.text()?,
                export: self.text()?,
            })),
            _ => None,
        }
    }

    fn package(&mut self) -> Option<Package<'a>> {
        Some(Package { name: self.text()?, version: self.text()?, features: self.text()? })
    }

    fn site(&mut self) -> Option<Site<'a>> {
        Some(Site { file: self.text()?, line: self.number()? as u32, column: self.number()? as u32 })
    }

    fn number(&mut self) -> Option<u64> {
        self.0.split_off(..8)?.try_into().ok().map(u64::from_le_bytes)
    }

    fn text(&mut self) -> Option<&'a str> {
        let len = self.number()? as usize;
        str::from_utf8(self.0.split_off(..len)?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec;

    #[test]
    fn records_survive_padding_and_stop_at_a_cut() {
        let kernel = Record::Kernel(CompiledKernel {
            ambiguous: false,
            name: "app::é<f32>",
            sites: vec![Site { file: "src/main.rs", line: 3, column: 9 }],
            digest: 7,
            fingerprint: u64::MAX,
            entry: "e",
            ptx: ".version 7.8",
            shared_bytes: 1024,
            cooperative: true,
            open_stack: false,
            report: "barriers 1",
            warnings: "slow",
            export: "32 nothing",
        });
        let package = Package { name: "app", version: "0.1.0", features: "a,b" };
        let all = [kernel, Record::Host(package), Record::Device(package), Record::Failure("no")];
        let mut image = Vec::new();
        for record in &all {
            image.extend([0; 7]);
            record.write(&mut image);
        }

        assert_eq!(records(&image).collect::<Vec<_>>(), all);
        assert_eq!(records(&image[..image.len() - 1]).collect::<Vec<_>>(), all[..3]);
    }
}
