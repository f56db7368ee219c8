//! What cargo tells a build script about its package.

use super::invocation::Invocation;
use super::process::Process;
use super::{Result, at, embed, output_of, workspace};
use serde_json::Value;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};
use warpsafe_compiler::is_fetched;

pub struct Package {
    pub name: String,
    pub manifest: PathBuf,
    /// The root of the workspace, where rustc runs.
    pub workspace: PathBuf,
    /// The workspace's members. It is null for a package that cargo fetched.
    pub metadata: Value,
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
    /// If it is, its name and those of all that it can depend on.
    pub needed: Vec<String>,
}

pub fn variable(name: &str) -> Result<String> {
    env::var(name).map_err(|error| format!("{name}: {error}; call warpsafe_build from a build script").into())
}

impl Package {
    pub fn from_environment(cargo: Process) -> Result<Self> {
        let out = PathBuf::from(variable("OUT_DIR")?);
        let profile = out.ancestors().skip(2).find(|path| path.ends_with("build")).and_then(Path::parent);
        let (profile_directory, target_directory) = profile
            .and_then(|path| path.file_name().zip(path.parent()))
            .ok_or("OUT_DIR is not in a target directory")?;
        let manifest = PathBuf::from(variable("CARGO_MANIFEST_PATH")?);
        // It answers while cargo does.
        let mut rustc = Command::new(variable("RUSTC")?);
        let sysroot =
            thread::spawn(move || output_of(rustc.arg("--print=sysroot")).map_err(|error| error.to_string()));
        // What cargo fetches belongs to no workspace around it.
        let metadata = if is_fetched(&manifest.with_file_name("")) {
            Value::Null
        } else {
            workspace::metadata(&manifest)?
        };
        let workspace =
            metadata["workspace_root"].as_str().map_or(manifest.with_file_name(""), PathBuf::from);
        let invocation = Invocation::of(cargo)?;
        let (name, lock_file) = (variable("CARGO_PKG_NAME")?, workspace.join("Cargo.lock"));
        let is_own_work = !["install", "package", "publish"].contains(&invocation.command())
            && !is_fetched(&workspace)
            && lock_file.exists();
        Ok(Self {
            needed: if is_own_work {
                workspace::needed_by(&name, &metadata, &lock_file)?
            } else {
                Vec::new()
            },
            is_own_work,
            name,
            manifest,
            target: variable("TARGET")?,
            profile_directory: profile_directory.display().to_string(),
            ptx_directory: target_directory.join("warpsafe"),
            sysroot: sysroot.join().expect("it does not panic")?.into(),
            out,
            workspace,
            metadata,
            invocation,
        })
    }

    /// `test` and `bench` have no directories of their own.
    pub fn profile(&self) -> &str {
        let implied = match (&*self.profile_directory, self.invocation.command()) {
            ("debug", "test") => "test",
            ("debug", _) => "dev",
            ("release", "bench") => "bench",
            (name, _) => name,
        };
        self.invocation.values("--profile").next().unwrap_or(implied)
    }

    pub fn needs(&self, name: &str) -> bool {
        !self.is_own_work || self.needed.iter().any(|other| other == name)
    }

    pub fn is_alone(&self) -> bool {
        workspace::members(&self.metadata).len() <= 1
    }

    /// Where the objects go that suit this run of cargo.
    pub fn objects(&self) -> PathBuf {
        embed::directory(&self.out, &self.invocation, self.is_alone())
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
