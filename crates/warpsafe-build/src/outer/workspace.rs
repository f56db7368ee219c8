//! The other packages of the workspace, which can turn on features in this one's dependencies.

use super::package::variable;
use super::{Result, at, output_of};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The workspace that has `manifest`, without resolving it.
pub fn metadata(manifest: &Path) -> Result<Value> {
    let mut cargo = Command::new(variable("CARGO")?);
    cargo.args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"]).arg(manifest);
    Ok(serde_json::from_str(&output_of(&mut cargo)?)?)
}

pub fn members(metadata: &Value) -> &[Value] {
    metadata["packages"].as_array().map_or(&[], Vec::as_slice)
}

/// The manifests of the members and of their path dependencies, except past those that are `known`.
pub fn add_manifests(metadata: &Value, known: &mut BTreeSet<PathBuf>) {
    known.extend(
        members(metadata).iter().filter_map(|member| member["manifest_path"].as_str()).map(Into::into),
    );
    for dependency in
        members(metadata).iter().filter_map(|member| member["dependencies"].as_array()).flatten()
    {
        if let Some(manifest) = dependency["path"].as_str().map(|path| Path::new(path).join("Cargo.toml"))
            && known.insert(manifest.clone())
            && let Ok(metadata) = self::metadata(&manifest)
        {
            add_manifests(&metadata, known);
        }
    }
}

/// `name`, then the names of all the packages that it can depend on, whatever the features.
pub fn needed_by(name: &str, lock_file: &Path) -> Result<Vec<String>> {
    let text = at(lock_file, fs::read_to_string(lock_file))?;
    let (mut needed, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![name]);
    // In an entry, the first quotation is the name, and only the dependencies start a line with one.
    let entries = Vec::from_iter(text.split("[[package]]").map(|entry| (entry.split('"').nth(1), entry)));
    while let Some(name) = pending.pop() {
        if seen.insert(name) {
            needed.push(name.into());
            let lines =
                entries.iter().filter(|entry| entry.0 == Some(name)).flat_map(|entry| entry.1.lines());
            pending.extend(lines.filter_map(|line| line.trim().strip_prefix('"')?.split(['"', ' ']).next()));
        }
    }
    Ok(needed)
}
