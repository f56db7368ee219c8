//! Makes an object of each program's kernels, for its link to pick up.

use super::device_build::{Built, Kind};
use super::invocation::Invocation;
use super::package::{Package, variable};
use super::{Result, at, copies, export, write};
use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, FileFlags, SectionFlags, SectionKind, elf};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use warpsafe_abi::image::{self, CompiledKernel, Record};

/// For the programs that the device build did not get to. It exists only if that build failed.
pub const FAILURE: &str = "failure.o";

/// How a target is compiled.
#[derive(Clone, Copy, Hash)]
pub enum Mode {
    Ordinary,
    Test,
    DocTest,
}

/// Where the objects for this choice of packages, features and targets go. If the package `is_alone` in its
/// workspace, every way to choose it is the same.
pub fn directory(out: &Path, invocation: &Invocation, is_alone: bool) -> PathBuf {
    let packages = (!is_alone).then(|| (&invocation.directory, invocation.packages()));
    let installation = (invocation.command() == "install")
        .then(|| invocation.options(&["--locked", "--frozen", "--example", "--examples"], &[]));
    out.join("kernels").join(hash((
        packages,
        invocation.features(),
        invocation.has_dev_dependencies(),
        installation,
    )))
}

/// A program's object, by what both the device build and the host's link know of it.
pub fn file_name(name: &str, source: &Path, mode: Mode) -> Result<String> {
    let source = at(source, source.canonicalize())?;
    Ok(format!("{}-{}.o", name.replace('-', "_"), hash((source, mode))))
}

fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// `images` has one for each program of `built`.
pub fn run(package: &Package, built: &Built, images: &[Vec<u8>]) -> Result<()> {
    let kernels = Vec::from_iter(images.iter().map(|image| Vec::from_iter(image::kernels(image))));
    copies::write_all(package, kernels.iter().flatten())?;
    let products =
        built.programs.iter().zip(&kernels).filter(|(it, _)| matches!(it.kind, Kind::Binary | Kind::Cdylib));
    export::write_all(package, products.flat_map(|(_, kernels)| kernels))?;
    let directory = &package.objects();
    _ = fs::remove_dir_all(directory);
    at(directory, fs::create_dir_all(directory))?;

    for (program, kernels) in built.programs.iter().zip(kernels) {
        let mode = match program.kind {
            Kind::Binary | Kind::Cdylib | Kind::Example => Mode::Ordinary,
            Kind::DocTests => Mode::DocTest,
            _ => Mode::Test,
        };
        let kernels = kernels
            .into_iter()
            .map(|it| Record::Kernel(CompiledKernel { report: "", warnings: "", export: "", ..it }));
        let packages = built.packages.iter();
        let packages = packages
            .map(|[name, version, features]| Record::Device(image::Package { name, version, features }));
        let name = file_name(&program.name, &program.source, mode)?;
        write_object(&directory.join(name), kernels.chain(packages))?;
    }
    if let Some(failure) = &built.failure {
        let text = format!("the device build failed:\n{failure}");
        write_object(&directory.join(FAILURE), [Record::Failure(&text)])?;
    }
    Ok(())
}

pub fn write_object<'a>(path: &Path, records: impl IntoIterator<Item = Record<'a>>) -> Result<()> {
    let architecture = match (&*variable("CARGO_CFG_TARGET_OS")?, &*variable("CARGO_CFG_TARGET_ARCH")?) {
        ("linux", "x86_64") => Architecture::X86_64,
        ("linux", "aarch64") => Architecture::Aarch64,
        (os, machine) => {
            return Err(format!("warpsafe builds for 64-bit Linux, not for {os} on {machine}").into());
        }
    };
    let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    // gold heeds `SHF_GNU_RETAIN` only in an object that says it is GNU's.
    object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_GNU, abi_version: 0, e_flags: Default::default() };
    let id = object.add_section(Vec::new(), warpsafe_abi::image_section!().into(), SectionKind::ReadOnlyData);
    let section = object.section_mut(id);
    let mut image = Vec::new();
    records.into_iter().for_each(|record| record.write(&mut image));
    section.set_data(image, 1);
    section.flags =
        SectionFlags::Elf { sh_type: elf::SHT_PROGBITS, sh_flags: elf::SHF_ALLOC | elf::SHF_GNU_RETAIN };
    // Without this, some linkers make the stack executable.
    object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Metadata);
    write(path, object.write()?)
}
