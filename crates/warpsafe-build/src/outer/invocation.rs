//! What the user asked of cargo. It tells a build script none of this, so it is read from the process.

use super::package::variable;
use super::process::Process;
use super::{Result, output_of};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

/// The common commands, which no alias can replace.
const COMMANDS: [&str; 7] = ["bench", "build", "check", "doc", "install", "run", "test"];

/// Cargo's own aliases, which the user's can replace.
const ALIASES: [(&str, &str); 5] =
    [("b", "build"), ("c", "check"), ("d", "doc"), ("r", "run"), ("t", "test")];

/// The options with a value that can come before a command, or before the arguments of `cargo run`.
const WITH_VALUE: &str = "-C -F -Z -j -m -p --bin --color --config --example --features --jobs \
    --manifest-path --message-format --package --profile --target --target-dir";

pub struct Invocation {
    /// Where cargo starts to look for its configuration, and for a manifest.
    pub directory: PathBuf,
    /// Options and their values are separate words.
    arguments: Vec<String>,
}

impl Invocation {
    pub fn of(cargo: Process) -> Result<Self> {
        let (directory, words) = (cargo.directory()?, cargo.arguments()?);
        let typed = Self { directory: directory.clone(), arguments: split(&words) };
        Ok(Self::new(directory, &words, typed.aliases()?))
    }

    fn new(directory: PathBuf, words: &[String], mut aliases: BTreeMap<String, String>) -> Self {
        let mut this = Self { directory, arguments: split(words) };
        while let Some(meaning) = aliases.remove(this.command()) {
            let index = this.positionals().next().unwrap_or_default();
            this.arguments.splice(index..=index, meaning.split(' ').map(String::from));
            this.arguments = split(&this.arguments);
        }
        // The program's arguments need no `--` if the first is not an option.
        let program_arguments = this.positionals().nth(1).filter(|_| this.command() == "run");
        this.arguments.truncate(program_arguments.unwrap_or(usize::MAX));
        this
    }

    /// Asks cargo only where it must, since that takes as long as a small link.
    fn aliases(&self) -> Result<BTreeMap<String, String>> {
        let own = BTreeMap::from(ALIASES.map(|(name, meaning)| (name.into(), meaning.into())));
        let may_have_more = || {
            let mut settings = self.configuration().flat_map(fs::read_to_string);
            settings.any(|text| text.contains("alias") || text.contains("include"))
                || env::vars_os().any(|(name, _)| name.to_string_lossy().starts_with("CARGO_ALIAS_"))
        };
        if COMMANDS.contains(&self.command()) || own.contains_key(self.command()) && !may_have_more() {
            return Ok(own);
        }
        let mut cargo = Command::new(variable("CARGO")?);
        cargo.args(self.options(&[], &["--config"])).args(["--color=never", "--list"]);
        let list = output_of(cargo.current_dir(&self.directory))?;
        let aliases = list.lines().filter_map(|line| line.split_once(" alias: "));
        Ok(aliases.map(|(name, meaning)| (name.trim().into(), meaning.into())).collect())
    }

    /// The files that cargo reads its settings from, if they exist.
    pub fn configuration(&self) -> impl Iterator<Item = PathBuf> {
        let home =
            env::var_os("CARGO_HOME").map(PathBuf::from).or(env::home_dir().map(|home| home.join(".cargo")));
        let directories = self.directory.ancestors().map(|directory| directory.join(".cargo")).chain(home);
        directories.flat_map(|directory| ["config.toml", "config"].map(|name| directory.join(name)))
    }

    pub fn has(&self, options: &[&str]) -> bool {
        self.arguments.iter().any(|argument| options.contains(&argument.as_str()))
    }

    pub fn values(&self, option: &str) -> impl Iterator<Item = &str> {
        self.arguments.windows(2).filter(move |pair| pair[0] == option).map(|pair| &*pair[1])
    }

    /// Those of these options that were given, to pass on to another cargo.
    pub fn options<'a>(&'a self, flags: &[&'a str], with_value: &[&'a str]) -> Vec<&'a str> {
        let pairs =
            with_value.iter().flat_map(|&option| self.values(option).flat_map(move |it| [option, it]));
        flags.iter().copied().filter(|&flag| self.has(&[flag])).chain(pairs).collect()
    }

    /// With the directory, these options choose the packages whose features cargo unifies.
    pub fn packages(&self) -> Vec<&str> {
        self.options(&["--workspace", "--all"], &["-p", "--package", "--exclude", "-m", "--manifest-path"])
    }

    pub fn features(&self) -> Vec<&str> {
        self.options(&["--all-features", "--no-default-features"], &["-F", "--features"])
    }

    /// Whether the dev-dependencies' features count, for every target that this command builds.
    pub fn has_dev_dependencies(&self) -> bool {
        let targets =
            ["--all-targets", "--bench", "--benches", "--example", "--examples", "--test", "--tests"];
        match self.command() {
            "bench" | "test" => true,
            "rustc" if self.values("--profile").any(|name| ["bench", "test"].contains(&name)) => true,
            _ => self.has(&targets),
        }
    }

    /// Such as `build` or `install`.
    pub fn command(&self) -> &str {
        self.positionals().next().map_or("", |index| &self.arguments[index])
    }

    fn positionals(&self) -> impl Iterator<Item = usize> {
        let is_value = |index| index > 0 && WITH_VALUE.split(' ').any(|it| it == self.arguments[index - 1]);
        (0..self.arguments.len())
            .filter(move |&index| !self.arguments[index].starts_with('-') && !is_value(index))
    }
}

/// Parts each option from its value, as in `--package=one` and `-vpone`. No short flag matters.
fn split(words: &[String]) -> Vec<String> {
    let mut arguments = Vec::new();
    for word in words.iter().take_while(|&word| word != "--") {
        if word.starts_with("--") {
            arguments.extend(word.splitn(2, '=').map(String::from));
        } else if !word.starts_with('-') {
            arguments.push(word.clone());
        } else if let Some(index) = word.find(['C', 'F', 'Z', 'j', 'm', 'p']) {
            let (letter, value) = word[index..].split_at(1);
            arguments.push(format!("-{letter}"));
            arguments.extend((!value.is_empty()).then(|| value.trim_start_matches('=').into()));
        }
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Invocation {
        let aliases = [("r", "run"), ("go", "r -p one"), ("quiet", "test --all -- -q")];
        let aliases = aliases.map(|(name, meaning)| (name.into(), meaning.into()));
        Invocation::new(PathBuf::new(), &Vec::from_iter(line.split(' ').map(String::from)), aliases.into())
    }

    #[test]
    fn only_cargos_own_words_count() {
        let install = read("--color=never -v --config a=1 install --locked --config=b=2");
        assert!(install.command() == "install" && install.has(&["--locked"]));
        assert_eq!(Vec::from_iter(install.values("--config")), ["a=1", "b=2"]);

        let run = read("run --bin install -- --locked --config c=3");
        assert!(run.command() == "run" && !run.has(&["--locked"]) && run.values("--config").next().is_none());

        let serve = read("run -p one serve -p 80 --tests");
        assert!(serve.packages() == ["-p", "one"] && !serve.has_dev_dependencies());
    }

    #[test]
    fn every_spelling_of_a_selection_is_read() {
        let build = read("build -rp a -pb -vp=c --package=d -Fa/x --features y --all-features --examples");
        assert_eq!(build.packages().join(" "), "-p a -p b -p c --package d");
        assert_eq!(build.features().join(" "), "--all-features -F a/x --features y");
        assert!(build.has_dev_dependencies());
    }

    #[test]
    fn aliases_are_expanded() {
        let go = read("-v go -Fx serve -Fy");
        assert!(go.command() == "run" && go.packages() == ["-p", "one"] && go.features() == ["-F", "x"]);
        assert_eq!(read("quiet -p one").packages(), ["--all"]);
    }
}
