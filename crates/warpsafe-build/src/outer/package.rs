//! What cargo tells a build script about its package.

use super::invocation::Invocation;
use super::{Result, at};
use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Package {
    pub name: String,
    pub manifest: PathBuf,
    /// The root of the workspace, where rustc runs.
    pub workspace: PathBuf,
    pub target: String,
    /// `debug`, `release` or a custom profile's name.
    pub profile_directory: String,
    pub out: PathBuf,
    /// `target/warpsafe`.
    pub ptx_directory: PathBuf,
    pub sysroot: PathBuf,
    pub invocation: Invocation,
    /// False if it is being installed, or is another's dependency. Then it has no tests to run, and
    /// its lock file is not the one in force.
    pub is_own_work: bool,
}

pub fn variable(name: &str) -> Result<String> {
    env::var(name).map_err(|error| format!("{name}: {error}; call warpsafe_build from a build script").into())
}

fn path_from(command: &mut Command) -> Result<PathBuf> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?.trim_end_matches('\n').into()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

impl Package {
    pub fn from_environment() -> Result<Self> {
        let out = PathBuf::from(variable("OUT_DIR")?);
        let profile = out.ancestors().skip(2).find(|path| path.ends_with("build")).and_then(Path::parent);
        let (profile_directory, target_directory) = profile
            .and_then(|path| path.file_name().zip(path.parent()))
            .ok_or("OUT_DIR is not in a target directory")?;
        let manifest = PathBuf::from(variable("CARGO_MANIFEST_PATH")?);
        // Cargo leaves these in what it fetches and vendors, which belongs to no workspace around it.
        let is_fetched =
            |root: &Path| [".cargo-ok", ".cargo-checksum.json"].iter().any(|name| root.join(name).exists());
        let mut workspace = manifest.with_file_name("");
        if !is_fetched(&workspace) {
            let locate = ["locate-project", "--workspace", "--message-format=plain"];
            workspace = path_from(Command::new(variable("CARGO")?).args(locate))?.with_file_name("");
        }
        let invocation = Invocation::of_parent()?;
        Ok(Self {
            is_own_work: invocation.command() != "install"
                && !is_fetched(&workspace)
                && workspace.join("Cargo.lock").exists(),
            name: variable("CARGO_PKG_NAME")?,
            manifest,
            target: variable("TARGET")?,
            profile_directory: profile_directory.display().to_string(),
            ptx_directory: target_directory.join("warpsafe"),
            sysroot: path_from(Command::new(variable("RUSTC")?).arg("--print=sysroot"))?,
            out,
            workspace,
            invocation,
        })
    }

    /// `test` and `bench` have no directories of their own.
    pub fn profile(&self) -> &str {
        let implied = match (&*self.profile_directory, self.invocation.command()) {
            ("debug", "test" | "t") => "test",
            ("debug", _) => "dev",
            ("release", "bench") => "bench",
            (name, _) => name,
        };
        self.invocation.values("--profile").next().unwrap_or(implied)
    }

    /// The device build's target directory. The packages of a workspace share it.
    pub fn build_directory(&self) -> PathBuf {
        self.ptx_directory.join(concat!("build-", env!("CARGO_PKG_VERSION")))
    }

    /// Cargo's own lock ends with the nested build, but its files are read after that.
    pub fn lock(&self) -> Result<File> {
        let directory = self.build_directory();
        let path = directory.join(format!("{}.lock", self.profile_directory));
        at(
            &path,
            fs::create_dir_all(directory)
                .and_then(|()| File::create(&path))
                .and_then(|file| file.lock().map(|()| file)),
        )
    }
}
