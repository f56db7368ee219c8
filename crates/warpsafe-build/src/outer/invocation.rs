//! What the user asked of cargo. It tells a build script none of this, so it is read from the process.

use super::{Result, at};
use std::fs;
use std::os::unix::process::parent_id;
use std::path::PathBuf;

pub struct Invocation {
    /// Where cargo starts to look for its configuration.
    pub directory: PathBuf,
    arguments: Vec<String>,
}

impl Invocation {
    pub fn of_parent() -> Result<Self> {
        let [directory, line] =
            ["cwd", "cmdline"].map(|name| PathBuf::from(format!("/proc/{}/{name}", parent_id())));
        Ok(Self::new(
            at(&directory, fs::read_link(&directory))?,
            &String::from_utf8_lossy(&at(&line, fs::read(&line))?),
        ))
    }

    fn new(directory: PathBuf, line: &str) -> Self {
        let words = line.split('\0').skip(1).take_while(|&word| word != "--");
        let arguments = words.flat_map(|word| word.splitn(if word.starts_with("--") { 2 } else { 1 }, '='));
        Self { directory, arguments: arguments.map(String::from).collect() }
    }

    pub fn has(&self, options: &[&str]) -> bool {
        self.arguments.iter().any(|argument| options.contains(&argument.as_str()))
    }

    pub fn values(&self, option: &str) -> impl Iterator<Item = &str> {
        self.arguments.windows(2).filter(move |pair| pair[0] == option).map(|pair| &*pair[1])
    }

    /// Such as `build` or `install`. An alias is not expanded.
    pub fn command(&self) -> &str {
        let mut arguments = self.arguments.iter();
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--color" | "--config" | "-C" | "-Z" => _ = arguments.next(),
                option if option.starts_with('-') => {}
                command => return command,
            }
        }
        ""
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cargos_own_words_count() {
        let read = |line: &str| Invocation::new(PathBuf::new(), &line.replace(' ', "\0"));
        let install = read("cargo --color=never -v --config a=1 install --locked --config=b=2");
        assert!(install.command() == "install" && install.has(&["--locked"]));
        assert_eq!(Vec::from_iter(install.values("--config")), ["a=1", "b=2"]);

        let run = read("cargo run --bin install -- --locked --config c=3");
        assert!(run.command() == "run" && !run.has(&["--locked"]) && run.values("--config").next().is_none());
    }
}
