//! Cuts a PTX module into its functions, variables and other lines.

use alloc::string::String;
use alloc::vec::Vec;

/// The only comments left in it are notes.
pub struct Item {
    /// `None` for a line such as `.target`, which every module needs.
    pub name: Option<String>,
    pub text: String,
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

pub fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || ['_', '$', '%', '.'].contains(&c)
}

pub fn items(ptx: &str) -> Vec<Item> {
    let (mut items, mut text, mut depth) = (Vec::new(), String::new(), 0);
    for line in ptx.trim_start_matches('\u{feff}').lines() {
        let code = line.split("//").next().unwrap_or(line).trim_end();
        if code.is_empty() {
            continue;
        }
        text.extend([if line.contains(crate::note!()) { line } else { code }, "\n"]);
        depth += code.matches('{').count() as isize - code.matches('}').count() as isize;
        let is_directive = [".version", ".target", ".address_size", ".file"];
        let is_directive = is_directive.iter().any(|start| text.trim_start().starts_with(start));
        if is_directive || depth == 0 && code.ends_with([';', '}']) {
            let name = (!is_directive).then(|| name_of(&text)).flatten();
            items.push(Item { name, text: core::mem::take(&mut text) });
        }
    }
    items
}

/// The first word that is not a directive or a number, or in a function's list of results.
fn name_of(text: &str) -> Option<String> {
    let results = text.split_once(".func").and_then(|(_, rest)| rest.trim_start().strip_prefix('('));
    let rest = results.and_then(|results| results.split_once(')')).map_or(text, |(_, rest)| rest);
    words(rest).find(|word| !word.starts_with(|c: char| c == '.' || c.is_ascii_digit())).map(String::from)
}
