//! Another process, as `/proc` shows it.

use super::{Result, at};
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::parent_id;
use std::path::PathBuf;

#[derive(Clone, Copy)]
pub struct Process(pub u32);

impl Process {
    pub fn our_parent() -> Self {
        Self(parent_id())
    }

    pub fn parent(self) -> Result<Self> {
        Ok(Self(self.status(4)?.parse()?))
    }

    /// Its ID may be used again, but not with the same starting time.
    pub fn identity(self) -> Result<String> {
        Ok(format!("{} {}", self.0, self.status(22)?))
    }

    pub fn program(self) -> Result<PathBuf> {
        self.link("exe")
    }

    pub fn directory(self) -> Result<PathBuf> {
        self.link("cwd")
    }

    /// The program's name, then its arguments.
    pub fn command_line(self) -> Result<Vec<OsString>> {
        let line = self.read("cmdline")?;
        let words = line.strip_suffix(&[0]).unwrap_or(&line).split(|&byte| byte == 0);
        Ok(words.map(|word| OsStr::from_bytes(word).into()).collect())
    }

    pub fn arguments(self) -> Result<Vec<String>> {
        Ok(self.command_line()?.iter().skip(1).map(|word| word.to_string_lossy().into()).collect())
    }

    pub fn environment(self) -> Result<BTreeMap<OsString, OsString>> {
        Ok(variables(&self.read("environ")?))
    }

    /// Numbered as in proc_pid_stat(5). The second field is a name in brackets, which may hold spaces.
    fn status(self, field: usize) -> Result<String> {
        let text = String::from_utf8_lossy(&self.read("stat")?).into_owned();
        let value = text.rsplit_once(") ").and_then(|(_, rest)| rest.split(' ').nth(field - 3));
        Ok(value.ok_or("a process has no status in /proc")?.into())
    }

    fn read(self, name: &str) -> Result<Vec<u8>> {
        at(&self.path(name), fs::read(self.path(name)))
    }

    fn link(self, name: &str) -> Result<PathBuf> {
        at(&self.path(name), fs::read_link(self.path(name)))
    }

    fn path(self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.0).into()
    }
}

/// Each is `name=value`, and ends in a zero.
pub fn variables(list: &[u8]) -> BTreeMap<OsString, OsString> {
    let split = |entry: &[u8]| {
        let mut parts = entry.splitn(2, |&byte| byte == b'=').map(|part| OsStr::from_bytes(part).into());
        parts.next().zip(parts.next())
    };
    list.split(|&byte| byte == 0).filter_map(split).collect()
}
