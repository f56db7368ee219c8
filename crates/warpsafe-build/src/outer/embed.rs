//! Has cargo link each program's kernels into it.

use super::compile::Image;
use super::device_build::{Built, Kind};
use super::package::{Package, variable};
use super::{Result, copies, write};
use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionFlags, SectionKind, elf};
use std::collections::BTreeMap;
use warpsafe_abi::image::{self, CompiledKernel, DEV_BUILD, PLAIN_BUILD, Record};

/// The only instruction that reaches unit tests. It reaches every other executable too.
const EVERYTHING: &str = "rustc-link-arg=";

/// `images` has one for each program of `builds`.
pub fn run(package: &Package, builds: &[Built], images: &[Image]) -> Result<()> {
    let groups = group(builds, images);
    copies::write_all(package, groups.values().flatten())?;
    for (index, (instruction, kernels)) in groups.into_iter().enumerate() {
        let mut image = Vec::new();
        for kernel in kernels {
            Record::Kernel(CompiledKernel { report: "", warnings: "", ..kernel }).write(&mut image);
        }
        for built in builds.iter().filter(|_| instruction == EVERYTHING) {
            built.failure.iter().for_each(|text| Record::Failure(text).write(&mut image));
            for [name, version, features] in &built.packages {
                Record::Device(built.build, image::Package { name, version, features }).write(&mut image);
            }
        }
        let path = package.out.join(format!("kernels-{index}.o"));
        write(&path, object_with(image)?)?;
        println!("cargo::{instruction}{}", path.display());
    }
    println!("cargo::rustc-env=WARPSAFE_PTX_DIR={}", package.ptx_directory.display());
    Ok(())
}

/// The kernels for each of cargo's instructions. None is there if one that is linked with it serves.
fn group<'a>(builds: &'a [Built], images: &'a [Image]) -> BTreeMap<String, Vec<CompiledKernel<'a>>> {
    let mut groups = BTreeMap::<String, Vec<CompiledKernel>>::from([(EVERYTHING.into(), Vec::new())]);
    let programs =
        builds.iter().flat_map(|built| built.programs.iter().map(|program| (built.build, program)));
    for ((build, program), image) in programs.zip(images) {
        let binary = format!("rustc-link-arg-bin={}=", program.name);
        let (instruction, unit_tests) = match program.kind {
            Kind::Binary => (binary.as_str(), None),
            Kind::Cdylib => ("rustc-link-arg-cdylib=", None),
            Kind::Example => ("rustc-link-arg-examples=", None),
            Kind::Test => ("rustc-link-arg-tests=", None),
            Kind::Bench => ("rustc-link-arg-benches=", None),
            Kind::BinaryUnitTests => (EVERYTHING, Some(program.name.as_str())),
            Kind::ExampleUnitTests => ("rustc-link-arg-examples=", Some(program.name.as_str())),
            Kind::LibraryUnitTests => (EVERYTHING, Some(image::LIBRARY)),
            Kind::DocTests => (EVERYTHING, None),
        };
        for kernel in image::kernels(&image.bytes) {
            let kernel = CompiledKernel { unit_tests, builds: build, ..kernel };
            let among = if program.kind == Kind::BinaryUnitTests { &binary } else { instruction };
            let server = groups.get_mut(among).into_iter().flatten().find(|other| serves(other, &kernel));
            match (program.kind, server) {
                (Kind::Binary | Kind::Cdylib, Some(server)) => server.builds |= build,
                (Kind::BinaryUnitTests, Some(server)) if server.builds == PLAIN_BUILD | DEV_BUILD => {}
                // The library's own unit tests settle for it too.
                (Kind::DocTests, Some(server)) if server.unit_tests == Some(image::LIBRARY) => {
                    server.unit_tests = None
                }
                _ => groups.entry(instruction.into()).or_default().push(kernel),
            }
        }
    }
    groups
}

fn serves<'a>(kernel: &CompiledKernel<'a>, wanted: &CompiledKernel<'a>) -> bool {
    let code =
        |kernel: &CompiledKernel<'a>| (kernel.name, kernel.fingerprint, kernel.shared_bytes, kernel.ptx);
    code(kernel) == code(wanted) && wanted.sites.iter().all(|site| kernel.sites.contains(site))
}

fn object_with(image: Vec<u8>) -> Result<Vec<u8>> {
    let architecture = match (&*variable("CARGO_CFG_TARGET_OS")?, &*variable("CARGO_CFG_TARGET_ARCH")?) {
        ("linux", "x86_64") => Architecture::X86_64,
        ("linux", "aarch64") => Architecture::Aarch64,
        (os, machine) => {
            return Err(format!("warpsafe builds for 64-bit Linux, not for {os} on {machine}").into());
        }
    };
    let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let id = object.add_section(Vec::new(), warpsafe_abi::image_section!().into(), SectionKind::ReadOnlyData);
    let section = object.section_mut(id);
    section.set_data(image, 1);
    section.flags =
        SectionFlags::Elf { sh_type: elf::SHT_PROGBITS, sh_flags: elf::SHF_ALLOC | elf::SHF_GNU_RETAIN };
    // Without this, some linkers make the stack executable.
    object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Metadata);
    Ok(object.write()?)
}
