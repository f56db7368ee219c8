//! The bitcode in a link's inputs, and which piece defines each symbol.

use crate::{Program, parallel};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection};
use rustc_hash::FxHashMap;
use std::{fs, io};

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

pub struct File {
    bytes: Vec<u8>,
    in_sysroot: bool,
}

pub fn read(program: &Program) -> io::Result<Vec<File>> {
    let read = |path: &std::path::PathBuf| {
        let bytes =
            fs::read(path).map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        Ok(File { bytes, in_sysroot: path.starts_with(&program.sysroot) })
    };
    parallel::map(&program.inputs, |_| 0, read).into_iter().collect()
}

struct Member<'a> {
    bitcode: &'a [u8],
    in_sysroot: bool,
}

#[derive(Default)]
pub struct Library<'a> {
    members: Vec<Member<'a>>,
    definers: FxHashMap<&'a [u8], usize>,
}

impl<'a> Library<'a> {
    pub fn new(files: &'a [File]) -> io::Result<Self> {
        let mut library = Self::default();
        for File { bytes, in_sysroot } in files {
            match ArchiveFile::parse(&**bytes) {
                Ok(archive) => library.add_archive(archive, bytes, *in_sysroot).map_err(io::Error::other)?,
                Err(_) => _ = library.add(bytes, *in_sysroot),
            }
        }
        Ok(library)
    }

    fn add_archive(
        &mut self,
        archive: ArchiveFile<'a>,
        bytes: &'a [u8],
        in_sysroot: bool,
    ) -> object::Result<()> {
        let mut members = FxHashMap::default();
        for symbol in archive.symbols()?.into_iter().flatten() {
            let symbol = symbol?;
            let object = || archive.member(symbol.offset())?.data(bytes);
            let member = match members.get(&symbol.offset().0) {
                Some(&member) => member,
                None => *members.entry(symbol.offset().0).or_insert(self.add(object()?, in_sysroot)),
            };
            if let Some(member) = member {
                self.definers.entry(symbol.name()).or_insert(member);
            }
        }
        Ok(())
    }

    /// The standard library ships as machine code, with its bitcode in a section. C code has none.
    fn add(&mut self, object: &'a [u8], in_sysroot: bool) -> Option<usize> {
        let section = || object::File::parse(object).ok()?.section_by_name(".llvmbc")?.data().ok();
        let bitcode =
            if object.starts_with(BITCODE_MAGIC) { object } else { section().filter(|_| in_sysroot)? };
        bitcode.starts_with(BITCODE_MAGIC).then(|| {
            self.members.push(Member { bitcode, in_sysroot });
            self.members.len() - 1
        })
    }

    pub fn outside_sysroot(&self) -> impl Iterator<Item = &'a [u8]> {
        self.members.iter().filter(|member| !member.in_sysroot).map(|member| member.bitcode)
    }

    pub fn definer(&self, symbol: &str) -> Option<usize> {
        self.definers.get(symbol.as_bytes()).copied()
    }

    pub fn is_in_sysroot(&self, symbol: &str) -> bool {
        self.definer(symbol).is_some_and(|member| self.members[member].in_sysroot)
    }

    pub fn bitcode(&self, member: usize) -> &'a [u8] {
        self.members[member].bitcode
    }
}
