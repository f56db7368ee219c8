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
    for dependency in members(metadata).iter().flat_map(dependencies) {
        if let Some(manifest) = dependency["path"].as_str().map(|path| Path::new(path).join("Cargo.toml"))
            && known.insert(manifest.clone())
            && let Ok(metadata) = self::metadata(&manifest)
        {
            add_manifests(&metadata, known);
        }
    }
}

/// `root`, then the names of all the packages that its device build can need, whatever the features.
pub fn needed_by(root: &str, metadata: &Value, lock_file: &Path) -> Result<Vec<String>> {
    let text = at(lock_file, fs::read_to_string(lock_file))?;
    // In an entry, the first quotation is the name, and only the dependencies start a line with one.
    let entries = Vec::from_iter(text.split("[[package]]").map(|entry| (entry.split('"').nth(1), entry)));
    let (mut needed, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![root]);
    while let Some(name) = pending.pop() {
        if !seen.insert(name) {
            continue;
        }
        needed.push(name.into());
        // The lock file does not say what a dependency is for, but a member's metadata does.
        let member = members(metadata).iter().find(|member| member["name"] == name);
        if let Some(member) = member {
            let wanted = dependencies(member).iter().filter(|dependency| {
                dependency["target"] != "cfg(not(warpsafe_gpu))"
                    && (name == root || dependency["kind"] != "dev")
            });
            pending.extend(wanted.filter_map(|dependency| dependency["name"].as_str()));
        }
        // A package with a source may share a member's name.
        let entries = entries.iter().filter(|(its_name, entry)| {
            *its_name == Some(name) && (member.is_none() || entry.contains("\nsource = "))
        });
        let lines = entries.flat_map(|(_, entry)| entry.lines());
        pending.extend(lines.filter_map(|line| line.trim().strip_prefix('"')?.split(['"', ' ']).next()));
    }
    Ok(needed)
}

fn dependencies(member: &Value) -> &[Value] {
    member["dependencies"].as_array().map_or(&[], Vec::as_slice)
}
