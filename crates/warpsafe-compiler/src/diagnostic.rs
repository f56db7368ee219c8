//! Errors and warnings about a whole kernel, printed as rustc prints its own.

use crate::llvm::{Frame, Value};
use crate::prepare::Request;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

/// Each has a page in the book, under `errors/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    Divergent = 1,
    UnevenOperand,
    BoxStillLive,
    HiddenCollective,
    HostPointer,
    MutableStatic,
    HostOnly,
    TooLarge,
    AmbiguousKernel,
    LocalAtomic,
    /// The only warning.
    LocalArray,
    OtherBackEnd,
    MissingFeature,
}

/// A remark on an instruction, with its chain of inlined calls.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Label {
    frames: Vec<Frame>,
    text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// The first is the primary one.
    labels: Vec<Label>,
    code: Code,
    title: String,
    notes: Vec<String>,
    help: Vec<String>,
}

impl Diagnostic {
    pub fn new(code: Code, title: impl Into<String>) -> Self {
        Self { labels: Vec::new(), code, title: title.into(), notes: Vec::new(), help: Vec::new() }
    }

    pub fn at(self, value: Value, text: impl Into<String>) -> Self {
        self.at_frames(value.frames(), text)
    }

    pub fn at_frames(mut self, frames: Vec<Frame>, text: impl Into<String>) -> Self {
        self.labels.push(Label { frames, text: text.into() });
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    /// Keeps only the user's own frames, and names the kernel.
    pub fn in_kernel(mut self, request: &Request) -> Self {
        self.labels.iter_mut().for_each(|label| label.frames.retain(|frame| request.is_users(frame)));
        self.notes.insert(0, format!("in the kernel `{}`", request.name));
        self
    }

    pub fn render(&self) -> String {
        let mut marks = Vec::new();
        for (index, Label { frames, text }) in self.labels.iter().enumerate() {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            marks.extend(frames.first().map(|frame| (frame, kind, text.clone())));
        }
        for pair in self.labels.iter().flat_map(|label| label.frames.windows(2)) {
            let (callee, call) = (&pair[0], &pair[1]);
            let is_new = marks.iter().all(|(marked, ..)| *marked != call);
            if is_new && !callee.function.starts_with("{closure") {
                marks.push((
                    call,
                    AnnotationKind::Context,
                    format!("`{}` is called here", callee.short_name()),
                ));
            }
        }

        let mut files = BTreeMap::new();
        for (order, (frame, kind, text)) in marks.into_iter().enumerate() {
            let (_, source, annotations) =
                files.entry(&frame.file).or_insert_with(|| (order, read_source(frame), Vec::new()));
            annotations.extend(span(source, frame).map(|span| kind.span(span).label(text)));
        }
        let mut files: Vec<_> = files.into_iter().filter(|(_, (.., marks))| !marks.is_empty()).collect();
        files.sort_by_key(|(_, (order, ..))| *order);

        let code = format!("W{:04}", self.code as u32);
        let snippets = files.into_iter().map(|(file, (_, source, annotations))| {
            Snippet::source(source).path(file.display().to_string()).annotations(annotations)
        });
        let (level, noun) =
            if self.code == Code::LocalArray { (Level::WARNING, "warning") } else { (Level::ERROR, "error") };
        let group = Group::with_title(level.primary_title(&self.title).id(&code))
            .elements(snippets)
            .elements(self.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)))
            .element(
                Level::NOTE.message(format!("the warpsafe book explains this {noun} on its page {code}")),
            );
        Renderer::plain().render(&[group])
    }
}

impl Frame {
    /// The function's name without its generic arguments.
    pub fn short_name(&self) -> &str {
        self.function.split('<').next().unwrap_or_default()
    }
}

/// As rustc sees it. A file that cannot be read gets no snippet.
fn read_source(frame: &Frame) -> String {
    let text = fs::read_to_string(frame.directory.join(&frame.file)).unwrap_or_default();
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Line tables give only where an expression starts, so this runs to where it seems to end.
fn span(source: &str, frame: &Frame) -> Option<Range<usize>> {
    let lines = || source.split_inclusive('\n');
    let line = lines().nth(frame.line.checked_sub(1)? as usize)?.trim_end();
    let indent = line.len() - line.trim_start().len();
    let start = line.floor_char_boundary((frame.column as usize).saturating_sub(1).max(indent));
    let len = expression(&line[start..], line[..start].ends_with('.')).trim_end().len();
    let offset = lines().take(frame.line as usize - 1).map(str::len).sum::<usize>() + start;
    Some(offset..offset + len)
}

/// The expression that `text` starts with. A method call ends at its own bracket, not its chain's.
fn expression(text: &str, is_method: bool) -> &str {
    let (mut depth, mut generics) = (0, 0);
    for (at, c) in text.char_indices() {
        match c {
            '<' if generics > 0 || text[..at].ends_with("::") => generics += 1,
            '>' if generics > 0 => generics -= 1,
            _ if generics > 0 => {}
            '(' | '[' => depth += 1,
            ')' if is_method && depth == 1 => return &text[..=at],
            ')' | ']' | ';' | ',' | '{' | '}' if depth == 0 => return &text[..at],
            ')' | ']' => depth -= 1,
            _ => {}
        }
    }
    text
}
