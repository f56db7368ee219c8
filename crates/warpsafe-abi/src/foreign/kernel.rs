//! Makes a module of one kernel, with its notes filled in.
//!
//! Each note for a box gets memory of its own. A function that allocates is first copied for each call,
//! so two boxes have one address only if one loop made both.

use super::items::{Item, is_in_word, items, words};
use crate::image::CompiledKernel;
use crate::report::CONTROL_SYMBOL;
use crate::{MAX_SHARED_BYTES, WARP_THREADS, note};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

const MAX_COPIES: usize = 1024;
const SHARED: &str = "warpsafe_shared";
/// Stands for the end of the static boxes until that is known.
const STATIC_BYTES: &str = "<static bytes>";

/// The text of another back end's PTX.
pub struct Module {
    items: Vec<Item>,
    /// For each item, those that it names.
    uses: Vec<BTreeSet<usize>>,
}

/// One kernel of a [`Module`], ready to load.
pub struct Kernel {
    entry: String,
    ptx: String,
    shared_bytes: u64,
    cooperative: bool,
    open_stack: bool,
}

impl Kernel {
    /// As the build would embed it, but with no launch sites.
    pub fn record<'a>(&'a self, name: &'a str, fingerprint: u64) -> CompiledKernel<'a> {
        let Self { ref entry, ref ptx, shared_bytes, cooperative, open_stack } = *self;
        CompiledKernel {
            name,
            fingerprint,
            entry,
            ptx,
            shared_bytes,
            cooperative,
            open_stack,
            ..Default::default()
        }
    }
}

impl Module {
    /// Refuses text that has no kernel of warpsafe's.
    pub fn parse(ptx: &str) -> Result<Self, String> {
        if !ptx.contains(note!("kernel")) {
            return Err("it has no kernel that `#[warpsafe::kernel]` made for compute_75 or later".into());
        }
        if ptx.contains('\0') || ptx.lines().any(|line| line.trim_start().starts_with(".section")) {
            return Err("it is not plain text, or has debug information, which warpsafe cannot keep".into());
        }
        // Each kernel gets a declaration with its own alignment.
        let mut items = items(ptx);
        items.retain(|item| item.name.as_deref() != Some(SHARED));
        let mut named = BTreeMap::<&str, Vec<usize>>::new();
        for (index, item) in items.iter().enumerate() {
            item.name.iter().for_each(|name| named.entry(name).or_default().push(index));
        }
        let uses =
            |item: &Item| words(&item.text).filter_map(|word| named.get(word)).flatten().copied().collect();
        Ok(Self { uses: items.iter().map(uses).collect(), items })
    }

    /// Whether it has the kernel with this `type_name`.
    pub fn has(&self, name: &str) -> bool {
        self.entries(name).next().is_some()
    }

    /// The item of each entry point of this name, and the rest of its note.
    fn entries(&self, name: &str) -> impl Iterator<Item = (usize, Vec<u64>)> {
        let start = format!("{} {} ", note!("kernel"), super::key(name));
        let after = move |item: &Item| Some(numbers(item.text.split_once(&start)?.1.lines().next()?));
        self.items.iter().enumerate().filter_map(move |(index, item)| Some((index, after(item)?)))
    }

    /// The kernel with this `type_name`, if its parameters have the host's `fingerprint`.
    pub fn kernel(&self, name: &str, fingerprint: u64) -> Result<Kernel, String> {
        let mut entries = self.entries(name);
        let (entry, note) = entries.next().ok_or("it has no kernel of this name")?;
        if entries.next().is_some() {
            return Err("it has two kernels of this name in one module".into());
        }
        let (header, body) = self.items[entry].text.split_once('{').unwrap_or_default();
        let ([found, threads, bytes], true) = (&note[..], header.contains(".entry")) else {
            return Err("the kernel is not an entry point there".into());
        };
        if *found != fingerprint {
            return Err("the kernel's block or parameters have other types or another layout there".into());
        }
        let is_whole = !header.contains('[') || header.contains(&format!("[{bytes}]"));
        if !is_whole || header.matches(".param").count() != usize::from(*bytes != 0) {
            return Err("the kernel does not take its arguments as one block there".into());
        }

        let mut reached = BTreeSet::from([entry]);
        let mut pending = vec![entry];
        while let Some(item) = pending.pop() {
            pending.extend(self.uses[item].iter().filter(|&&used| reached.insert(used)));
        }
        let texts = || reached.iter().map(|&item| &*self.items[item].text);
        if texts().any(|text| words(text).take(2).eq([".extern", ".shared"])) {
            return Err("the kernel takes dynamic shared memory by itself; use `DynShared`".into());
        }

        let mut filler = Filler {
            module: self,
            allocators: self.allocators(&reached),
            warps: threads / WARP_THREADS as u64,
            copies: Vec::new(),
            made: 0,
            bytes: 0,
            align: 16,
        };
        let hint = |text: &str| numbers(text.split_once(note!("blocks"))?.1.lines().next()?).pop();
        let blocks = texts().filter_map(hint).max().map(|blocks| format!(".minnctapersm {blocks}\n"));
        let body = filler.fill(body, None)?;
        let (mut directives, mut rest) = (String::new(), String::new());
        for (index, item) in self.items.iter().enumerate().filter(|&(index, _)| index != entry) {
            match &item.name {
                None => directives += &item.text,
                Some(name) if !reached.contains(&index) || filler.allocators.contains_key(&**name) => {}
                Some(_) => rest += &filler.fill(&item.text, None)?,
            }
        }
        // The last word is for a block to agree on a box's address.
        let shared_bytes =
            (filler.bytes + if filler.bytes == 0 { 0 } else { 4 }).next_multiple_of(filler.align);
        if shared_bytes > MAX_SHARED_BYTES as u64 {
            return Err(format!(
                "its boxes, none of which can reuse another's memory, take {shared_bytes} bytes"
            ));
        }
        let ptx = format!(
            "{directives}.extern .shared .align {} .b8 {SHARED}[];\n.visible .global .align 8 .b8 {}[{}];\n\
            {rest}{}{header}.reqntid {threads}\n{}{{{body}",
            filler.align,
            CONTROL_SYMBOL.to_string_lossy(),
            size_of::<crate::report::Control>(),
            filler.copies.concat(),
            blocks.unwrap_or_default(),
        );
        Ok(Kernel {
            entry: self.items[entry].name.clone().unwrap_or_default(),
            ptx: ptx.replace(STATIC_BYTES, &format!("{shared_bytes}")),
            shared_bytes,
            cooperative: texts().any(|text| text.contains(note!("cooperative"))),
            open_stack: texts().any(|text| text.contains(".callprototype")),
        })
    }

    /// By name, the definitions that lead to a box.
    fn allocators(&self, reached: &BTreeSet<usize>) -> BTreeMap<&str, usize> {
        let mut found = BTreeSet::new();
        let is_new = |&&item: &&usize, found: &BTreeSet<usize>| {
            let Item { text, .. } = &self.items[item];
            !found.contains(&item)
                && text.contains('{')
                && (text.contains(note!("box")) || !self.uses[item].is_disjoint(found))
        };
        while let Some(&item) = reached.iter().find(|item| is_new(item, &found)) {
            found.insert(item);
        }
        found.into_iter().filter_map(|item| Some((self.items[item].name.as_deref()?, item))).collect()
    }
}

fn numbers(text: &str) -> Vec<u64> {
    text.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

struct Filler<'a> {
    module: &'a Module,
    allocators: BTreeMap<&'a str, usize>,
    warps: u64,
    /// Each comes after those that it calls.
    copies: Vec<String>,
    made: usize,
    bytes: u64,
    align: u64,
}

impl Filler<'_> {
    /// `own` is the name that a copy of this function gets.
    fn fill(&mut self, text: &str, mut own: Option<&str>) -> Result<String, String> {
        let mut filled = String::new();
        for line in text.split_inclusive('\n') {
            if let Some((code, note)) = line.split_once(note!()) {
                filled += &self.follow(code, note);
                continue;
            }
            for piece in line.split_inclusive(|c| !is_in_word(c)) {
                let (word, end) = piece.split_at(piece.trim_end_matches(|c| !is_in_word(c)).len());
                match self.allocators.get(word) {
                    Some(&item) => {
                        filled += &own.take().map_or_else(|| self.copy(item), |name| Ok(name.into()))?
                    }
                    None => filled += word,
                }
                filled += end;
            }
        }
        Ok(filled)
    }

    /// Returns the name of a new copy of `item`.
    fn copy(&mut self, item: usize) -> Result<String, String> {
        let Item { name, text } = &self.module.items[item];
        self.made += 1;
        if self.made > MAX_COPIES || !words(text).take(2).any(|word| word == ".func") {
            return Err(format!(
                "it allocates shared memory through a pointer, or by over {MAX_COPIES} calls"
            ));
        }
        let name = format!("{}_copy_{}", name.as_deref().unwrap_or_default(), self.made);
        let copy = self.fill(text, Some(&name))?;
        self.copies.push(copy);
        Ok(name)
    }

    /// What takes the place of a line with a note. Its `code` has a zero where the value belongs.
    fn follow(&mut self, code: &str, note: &str) -> String {
        let value = match (words(note).next(), &numbers(note)[..]) {
            (Some("box"), &[bytes, align, is_per_warp]) => {
                self.align = self.align.max(align.min(1 << 29));
                let start = self.bytes.next_multiple_of(align.clamp(16, 1 << 29));
                let bytes = bytes.saturating_mul(if is_per_warp == 0 { 1 } else { self.warps });
                self.bytes = start + bytes.clamp(1, 1 << 32);
                format!("{SHARED}+{start}")
            }
            (Some("dynamic"), &[align]) => {
                self.align = self.align.max(align.min(1 << 29));
                format!("{SHARED}+{STATIC_BYTES}")
            }
            (Some("start"), _) => SHARED.into(),
            (Some("word"), _) => format!("{SHARED}+({STATIC_BYTES}-4)"),
            (Some("control"), _) => CONTROL_SYMBOL.to_string_lossy().into(),
            _ => return String::new(),
        };
        code.replace(", 0;", &format!(", {value};")) + "\n"
    }
}
