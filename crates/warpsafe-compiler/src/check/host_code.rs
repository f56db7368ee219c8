//! Needs a module with one entry. Guarantees that the entry reaches no function, assembly or
//! mutable variable that exists only on the host.

use crate::diagnostic::{Code, Diagnostic};
use crate::link::RUST_CUDA;
use crate::llvm::{Frame, Kind, Module, Value};
use crate::prepare::{OWN_ASSEMBLY, Request};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, VecDeque};
use warpsafe_abi::marker::Marker;

const MAX_CHAIN: usize = 8;

/// At most one error for each line of the user's source.
pub fn check(module: &Module, request: &Request) -> Vec<Diagnostic> {
    let entry = module.function(&request.entry).expect("it is external");
    let (mut errors, mut seen) = (BTreeMap::new(), FxHashSet::from_iter([entry]));
    // Each function or constant comes with the instructions that led to it, innermost first.
    let mut pending = VecDeque::from([(entry, Vec::<Value>::new())]);
    while let Some((holder, path)) = pending.pop_front() {
        let users = if holder.is_function() { holder.instructions() } else { vec![holder] };
        for user in users {
            for used in user.operands() {
                let is_assembly = user.kind() == Kind::Call && used.assembly().is_some();
                if !is_assembly && (!used.is_constant() || !seen.insert(used)) {
                    continue;
                }
                let path =
                    || std::iter::once(user).filter(|user| user.is_instruction()).chain(path.iter().copied());
                match fault(user, used, request) {
                    Some(error) => {
                        let frames: Vec<Frame> = path().flat_map(Value::frames).collect();
                        let line = frames
                            .iter()
                            .find(|frame| request.is_users(frame))
                            .map(|f| (f.file.clone(), f.line));
                        errors.entry(line).or_insert_with(|| explain(error, frames, request));
                    }
                    None if used.is_function() || used.is_constant() && !used.operands().is_empty() => {
                        pending.push_back((used, path().collect()));
                    }
                    None => {}
                }
            }
        }
    }
    errors.into_values().collect()
}

fn fault(user: Value, used: Value, request: &Request) -> Option<Diagnostic> {
    const HELP: &str =
        "a kernel cannot allocate, do I/O or call C: do that on the host, and pass in the result";
    if used.assembly().is_some() {
        let error =
            Diagnostic::new(Code::HostOnly, "this kernel reaches assembly that was written for the host");
        return (!user.has_attribute(OWN_ASSEMBLY)).then(|| error.help("write portable Rust, or use `ptx!`"));
    }
    if used.is_variable()
        && !used.name().starts_with("warpsafe_")
        && (!used.is_immutable() || used.is_declaration())
    {
        let title = match used.path().split_once("::{") {
            Some((name, rest)) if rest.contains("__RUST_STD_INTERNAL") => {
                format!("this kernel uses `{name}`, which belongs to a thread of the host")
            }
            _ => format!("this kernel uses `{}`, a static that can change", used.path()),
        };
        let error = Diagnostic::new(Code::MutableStatic, title)
            .note("the GPU would get a copy of its own, which the host never sees")
            .help("pass the value as an argument, or keep it in a buffer and update it through `atomic()`");
        return Some(error);
    }
    let name = (used.is_function() && used.is_declaration()).then(|| used.name())?;
    if let Some(path) = name.strip_prefix(RUST_CUDA) {
        let title = format!("this kernel calls `{path}`, which only rust-cuda's back end can compile");
        let help =
            "call it from a `#[kernel]` that is not generic, in a crate that `run_with_rust_cuda` builds";
        return (!request.is_foreign).then(|| Diagnostic::new(Code::HostOnly, title).help(help));
    }
    let is_portable = name == "vprintf"
        || name.starts_with("llvm.") && !name.starts_with("llvm.x86.") && !name.starts_with("llvm.aarch64.");
    let title = match used.path() {
        path if path.starts_with("__rustc::") && path.contains("alloc") => {
            "this kernel uses the heap, which exists only on the host".into()
        }
        path => format!("this kernel reaches `{path}`, which exists only on the host"),
    };
    (!is_portable && Marker::from_symbol(&name).is_none())
        .then(|| Diagnostic::new(Code::HostOnly, title).help(HELP))
}

fn explain(error: Diagnostic, frames: Vec<Frame>, request: &Request) -> Diagnostic {
    // Library code that only calls back into the user's is of no interest.
    let users_last = frames.iter().position(|frame| request.is_users(frame)).unwrap_or(0);
    let inward =
        frames.iter().enumerate().rev().filter(|&(i, frame)| i < users_last || request.is_users(frame));
    let names = inward.map(|(_, frame)| frame.short_name()).filter(|name| !name.starts_with("{closure"));
    let mut chain: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    chain.dedup();
    if chain.len() > MAX_CHAIN {
        chain.splice(MAX_CHAIN - 1..chain.len() - 1, ["...".into()]);
    }
    let error = error.at_frames(frames, "a GPU cannot run this");
    if chain.len() > 1 { error.note(format!("the calls are {}", chain.join(" -> "))) } else { error }
}
