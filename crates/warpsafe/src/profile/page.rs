//! A profile as one HTML page.

use super::request::{BANKS, WORD_BYTES};
use super::{HEADINGS, Line, Profile, Request};
use html_escape::encode_text;
use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};
use warpsafe_abi::WARP_THREADS;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Memory profile</title>
<style>
:root { color-scheme: light dark; --bad: #d55e00; --good: #0072b2; }
body { font: 15px/1.4 system-ui, sans-serif; max-width: 75em; margin: 2em auto; padding: 0 1em; }
h2, td, figcaption { overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3em .8em .3em 0; border-bottom: 1px solid #8884; }
td:not(:first-child):not(:last-child) { white-space: nowrap; }
td code { display: block; opacity: .75; }
.slow td:nth-child(4) { color: var(--bad); font-weight: bold; }
figure { display: inline-block; vertical-align: top; width: 26em; max-width: 100%; margin: 1.5em 2em 0 0; }
svg { font-size: 11px; fill: currentColor; }
</style>
<h1>Memory profile</h1>
<p>A request is one access by one warp. A conflict is one more pass of shared memory, and a sector is 32 bytes of
global memory.</p>
"#;

/// The side of one square of a drawing, and the room for its labels.
const SQUARE: usize = 11;
const MARGIN: usize = 36;

pub fn of(profile: &Profile) -> String {
    let (mut page, mut sources) = (String::from(HEAD), BTreeMap::new());
    for lines in profile.kernels() {
        let headings = String::from_iter(HEADINGS.map(|heading| format!("<th>{heading}")));
        page += &format!("<h2>{}</h2>\n<table>\n<tr>{headings}\n", encode_text(lines[0].kernel));
        for line in lines {
            let source: &String = sources.entry(line.file).or_insert_with(|| read(line.file));
            page += &row(line, source.lines().nth((line.line as usize).wrapping_sub(1)).unwrap_or_default());
        }
        page += "</table>\n";
        page.extend(lines.iter().filter_map(figure));
    }
    page
}

/// A path is relative to the workspace, and a test runs in its package.
fn read(file: &str) -> String {
    let here = env::current_dir().unwrap_or_default();
    here.ancestors().find_map(|directory| fs::read_to_string(directory.join(file)).ok()).unwrap_or_default()
}

fn row(line: &Line, source: &str) -> String {
    let is_slow = line.cost.bank_conflicts > 0 || line.cost.sectors >= 2 * line.cost.least_sectors.max(1);
    let [place, rest @ ..] = line.cells().map(|cell| encode_text(&cell).into_owned());
    let (class, source) = (if is_slow { "slow" } else { "fine" }, encode_text(source.trim()));
    format!("<tr class=\"{class}\"><td>{place}<code>{source}</code><td>{}\n", rest.join("<td>"))
}

fn figure(line: &Line) -> Option<String> {
    let ((conflicts, request), [place, access, .., advice]) = (line.cost.worst.as_deref()?, line.cells());
    let advice = if advice.is_empty() { "No padding helps".into() } else { format!("Advice: {advice}") };
    let caption = format!(
        "The worst {access} at {place} has {conflicts} conflicts. Orange lanes want different words of one bank. {advice}."
    );
    Some(format!("<figure>{}<figcaption>{}</figcaption></figure>\n", drawing(request), encode_text(&caption)))
}

/// Lanes run down and banks across.
fn drawing(request: &Request) -> String {
    let (side, at) = (BANKS * SQUARE, |index: usize| MARGIN + index * SQUARE);
    let mut svg = format!(
        "<svg viewBox=\"0 0 {0} {0}\" role=\"img\" aria-label=\"Lanes against banks\">\
        <text x=\"{MARGIN}\" y=\"12\">bank</text><text y=\"{1}\">lane</text>",
        MARGIN + side + 1,
        MARGIN - 4
    );
    for index in 0..=BANKS {
        svg += &format!("<path d=\"M{0} {MARGIN}v{side}M{MARGIN} {0}h{side}\" stroke=\"#8884\"/>", at(index));
        if index % 4 == 0 && index < BANKS {
            let (start, base) = (at(index) + 1, at(index + 1) - 1);
            svg += &format!("<text x=\"{start}\" y=\"{}\">{index}</text>", MARGIN - 4);
            svg += &format!("<text x=\"{}\" y=\"{base}\" text-anchor=\"end\">{index}</text>", MARGIN - 4);
        }
    }
    let words = |lane: usize| {
        let starts = request.lanes[lane].into_iter().map(|offset| offset / WORD_BYTES);
        starts.flat_map(|first| first..first + request.width.div_ceil(WORD_BYTES))
    };
    for (lane, word) in (0..WARP_THREADS).flat_map(|lane| words(lane).map(move |word| (lane, word))) {
        let group = (0..WARP_THREADS).filter(|other| other / request.group() == lane / request.group());
        let rivals = BTreeSet::from_iter(group.flat_map(words).filter(|other| other % BANKS == word % BANKS));
        svg += &format!(
            "<rect x=\"{}\" y=\"{}\" width=\"{size}\" height=\"{size}\" fill=\"var(--{})\">\
            <title>lane {lane}, bank {}, word {word}</title></rect>",
            at(word % BANKS) + 1,
            at(lane) + 1,
            if rivals.len() > 1 { "bad" } else { "good" },
            word % BANKS,
            size = SQUARE - 2,
        );
    }
    svg + "</svg>"
}
