//! Needs unoptimised code. Finds the launches of a kernel, by following the hidden last argument
//! of `#[track_caller]` functions back to constants.

use crate::llvm::Value;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

pub fn of(request: Value) -> BTreeSet<(String, u32, u32)> {
    let (mut sites, mut seen, mut functions) = (BTreeSet::new(), FxHashSet::default(), vec![request]);
    while let Some(function) = functions.pop() {
        for call in function.calls() {
            match call.arguments().pop() {
                Some(location) if location.is_argument() => {
                    functions.extend(Some(call.function()).filter(|&caller| seen.insert(caller)));
                }
                location => sites.extend(location.and_then(read_location)),
            }
        }
    }
    sites
}

/// A `Location` is a pointer to the file's name, then its length, the line and the column.
pub fn read_location(location: Value) -> Option<(String, u32, u32)> {
    let contents = |variable: Value| variable.is_variable().then(|| variable.initializer())?;
    let [file, numbers] = contents(location)?.operands()[..] else { return None };
    let (file, numbers) = (contents(file)?.bytes()?, numbers.bytes()?);
    let ([len, _, line, column], []) = numbers.as_chunks::<4>() else { return None };
    let file = String::from_utf8(file.get(..u32::from_le_bytes(*len) as usize)?.to_vec()).ok()?;
    Some((file, u32::from_le_bytes(*line), u32::from_le_bytes(*column)))
}
