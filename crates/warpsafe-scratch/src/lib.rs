//! Scratch projects, for tests that run cargo as a user does.
//!
//! They stay under `target/tmp/scratch/`, where a failure can be examined. They share one target
//! directory, so their dependencies are built once; so every package needs a name of its own.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The source of the first program, whose kernel is `reverse`.
pub const FIRST_PROGRAM: &str = include_str!("../../../examples/tour/src/bin/reverse.rs");

/// The source of a program that uses warpsafe-algo.
const TOTALS_PROGRAM: &str = include_str!("../../../examples/tour/src/bin/totals.rs");

/// What `PROBE` stands for in [`Project::write_all`].
const PROBE: &str = include_str!("probe.rs");

/// A new [`Project`] of this name. Only an integration test can call it.
#[macro_export]
macro_rules! project {
    ($name:expr) => {
        $crate::Project::new(env!("CARGO_TARGET_TMPDIR").as_ref(), $name)
    };
}

/// The root of warpsafe's own workspace.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A package that is its own workspace.
pub struct Project {
    name: String,
    directory: PathBuf,
    target: PathBuf,
}

impl Project {
    /// A package with the first program and the usual `build.rs`, which depends on warpsafe by path.
    pub fn new(temporary: &Path, name: &str) -> Self {
        let root = temporary.join("scratch");
        let project = Self { name: name.into(), directory: root.join(name), target: root.join("target") };
        if project.directory.exists() {
            fs::remove_dir_all(&project.directory).unwrap();
        }
        project.ptx_files().iter().for_each(|file| fs::remove_file(file).unwrap());
        project.write("Cargo.lock", &fs::read_to_string(workspace().join("Cargo.lock")).unwrap());
        project.write("build.rs", "fn main() { warpsafe_build::build(); }");
        project.write("src/main.rs", FIRST_PROGRAM);
        project.write_manifest(|package| format!("path = {:?}", workspace().join("crates").join(package)));
        project
    }

    /// Replaces the manifest. `source` says where each of warpsafe's packages comes from.
    pub fn write_manifest(&self, source: impl Fn(&str) -> String) {
        let (name, build, runtime) = (&self.name, source("warpsafe-build"), source("warpsafe"));
        let manifest = format!(
            "[workspace]\n\n[package]\nname = {name:?}\nedition = \"2024\"\n\n\
             [build-dependencies]\nwarpsafe-build = {{ {build} }}\n\n\
             [dependencies]\nwarpsafe = {{ {runtime} }}\n"
        );
        self.write("Cargo.toml", &manifest);
    }

    /// Makes this a program that uses warpsafe-algo's sum and scan.
    pub fn use_algorithms(&self) {
        let path = workspace().join("crates/warpsafe-algo");
        self.write("Cargo.toml", &format!("{}warpsafe-algo.path = {path:?}\n", self.read("Cargo.toml")));
        self.write("src/main.rs", TOTALS_PROGRAM);
    }

    /// Where a file of the project is.
    pub fn path(&self, file: &str) -> PathBuf {
        self.directory.join(file)
    }

    /// Creates or replaces a file.
    pub fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    /// Writes several files. A line `--- name` starts a file, and `+++ name` adds to one. The word
    /// `PROBE` stands for the macros of `probe.rs`, and `CRATES` for the path of warpsafe's crates.
    pub fn write_all(&self, files: &str) {
        let indent = files.lines().find_map(|line| line.find(['-', '+'])).unwrap();
        let (crates, mut file) = (workspace().join("crates"), "");
        for line in files.trim_end().lines().skip(1).map(|line| line.get(indent..).unwrap_or_default()) {
            match line.split_at_checked(4) {
                Some(("--- ", name)) => (file, ()) = (name, self.write(name, "")),
                Some(("+++ ", name)) => file = name,
                _ => {
                    let line = line.replace("CRATES", crates.to_str().unwrap()).replace("PROBE", PROBE);
                    self.write(file, &format!("{}{line}\n", self.read(file)));
                }
            }
        }
    }

    /// The text of a file.
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Replaces `old`, which must be in the file exactly once.
    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert_eq!(text.matches(old).count(), 1, "{old:?} must be in {file} once:\n{text}");
        self.write(file, &text.replace(old, new));
    }

    /// Cargo with these arguments. Of warpsafe's variables it inherits only the choice of device.
    /// Nor does it inherit the path to the toolchain's libraries, which only rustup's proxy sets.
    pub fn cargo(&self, arguments: &str) -> Run {
        let mut cargo = command_without(env!("CARGO"), |name| {
            name.starts_with("WARPSAFE_") && name != "WARPSAFE_DEVICE"
                || name.starts_with("CARGO_TERM_")
                || name == "LD_LIBRARY_PATH"
        });
        cargo.arg("--color=never").args(arguments.split_whitespace()).current_dir(&self.directory);
        cargo.env("CARGO_TARGET_DIR", &self.target).env("CARGO_BUILD_BUILD_DIR", &self.target);
        Run(cargo)
    }

    /// Any program, in the project's directory.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Run {
        let mut command = Command::new(program);
        command.current_dir(&self.directory);
        Run(command)
    }

    /// The target directory that all projects share.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// The readable copy of a kernel from a debug build.
    #[track_caller]
    pub fn ptx(&self, kernel: &str) -> String {
        let file = self.target.join(format!("warpsafe/{}.debug.{kernel}.ptx", self.name));
        assert!(file.exists(), "there is no {file:?}, only {:?}", self.ptx_files());
        fs::read_to_string(file).unwrap()
    }

    /// This package's files in `target/warpsafe/`.
    pub fn ptx_files(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.target.join("warpsafe")).into_iter().flatten().map(Result::unwrap);
        let prefix = format!("{}.", self.name);
        files
            .filter(|file| file.file_name().to_string_lossy().starts_with(&prefix))
            .map(|file| file.path())
            .collect()
    }
}

/// Commits the files in `tree`, as they are now, to a new `repository`, and returns the commit's
/// hash. The same files give the same hash, so cargo does not build them again.
pub fn commit(tree: &Path, repository: &Path) -> String {
    let git = |arguments: &str| {
        let mut git = command_without("git", |name| name.starts_with("GIT_"));
        git.args(arguments.split_whitespace()).current_dir(tree);
        git.env("GIT_DIR", repository).env("GIT_WORK_TREE", tree);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_SYSTEM", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            let fields = [("NAME", "test"), ("EMAIL", "test@invalid"), ("DATE", "2000-01-01T00:00:00Z")];
            git.envs(fields.map(|(field, value)| (format!("GIT_{role}_{field}"), value)));
        }
        Run(git).succeeds().stdout
    };
    git("init");
    git("add --all");
    git("commit --message=Snapshot");
    git("rev-parse HEAD").trim_end().into()
}

fn command_without(program: &str, is_unwanted: impl Fn(&str) -> bool) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os().filter(|(name, _)| is_unwanted(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

/// A command that has not run yet.
#[must_use = "call `succeeds` or `fails`"]
pub struct Run(Command);

/// What a command printed.
pub struct Printed {
    /// For `cargo run`, the program's output.
    pub stdout: String,
    /// Cargo's progress, and all errors.
    pub stderr: String,
}

impl Run {
    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    /// Adds one argument, which may hold spaces.
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    /// Puts the command and its children in a process group of their own.
    pub fn in_own_group(mut self) -> Self {
        self.0.process_group(0);
        self
    }

    /// Runs the command, which must succeed, and joins the marks that `show!` printed.
    #[track_caller]
    pub fn marks(self) -> String {
        let stdout = self.succeeds().stdout;
        Vec::from_iter(stdout.split("mark: ").skip(1).filter_map(|rest| rest.lines().next())).join(" ")
    }

    /// Runs the command, which must succeed.
    #[track_caller]
    pub fn succeeds(self) -> Printed {
        self.finish(Some(true))
    }

    /// Runs the command, which must fail.
    #[track_caller]
    pub fn fails(self) -> Printed {
        self.finish(Some(false))
    }

    /// Runs the command, which may succeed or fail.
    #[track_caller]
    pub fn either(self) -> Printed {
        self.finish(None)
    }

    #[track_caller]
    fn finish(mut self, success: Option<bool>) -> Printed {
        let (output, command) = (self.0.output(), &self.0);
        let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            success != Some(!output.status.success()),
            "{command:?}: {}\n{stdout}\n{stderr}",
            output.status
        );
        Printed { stdout, stderr }
    }
}
