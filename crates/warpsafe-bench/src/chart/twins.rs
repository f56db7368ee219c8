//! A line for each kernel, and on it a dot for each size.

use super::{Case, ROW, TOP, open};
use crate::Result;
use std::fmt::Write;

const SIZES: [(&str, &str); 3] = [("small", "#0072b2"), ("large", "#d55e00"), ("ragged", "#009e73")];
const LEFT: f64 = 150.0;
const WIDTH: f64 = 520.0;

pub fn draw(cases: &[Case]) -> Result<String> {
    let cases = Vec::from_iter(
        cases.iter().map(|case| (case.name.split('/').next().unwrap_or_default(), case.ratio)),
    );
    let kernels = Vec::from_iter(cases.chunk_by(|a, b| a.0 == b.0));
    let tenths = || cases.iter().map(|(_, ratio)| (ratio * 10.0).min(50.0) as usize).chain([10]);
    let (least, most) = (tenths().min().unwrap_or(0), tenths().max().unwrap_or(0) + 1);
    let x = |ratio: f64| LEFT + WIDTH * (ratio * 10.0 - least as f64) / (most - least) as f64;
    let bottom = TOP + ROW * kernels.len();

    let mut svg = open(LEFT, "Time over the CUDA C++ twin's (less is better)", bottom);
    for ((name, colour), left) in SIZES.into_iter().zip((500..).step_by(62)) {
        writeln!(svg, r#"<text x="{left}" y="20" fill="{colour}">● {name}</text>"#)?;
    }
    for ratio in (least..=most).map(|tenth| tenth as f64 / 10.0) {
        let (x, colour) = (x(ratio), if ratio == 1.0 { "black" } else { "#ddd" });
        writeln!(svg, r#"<path d="M{x:.1} {}V{bottom}" stroke="{colour}"/>"#, TOP - ROW)?;
        writeln!(svg, r#"<text x="{x:.1}" y="{}" text-anchor="middle">{ratio:.1}</text>"#, bottom + 14)?;
    }
    for (cases, y) in kernels.into_iter().zip((TOP..).step_by(ROW)) {
        let name = cases[0].0;
        writeln!(svg, r#"<text x="{}" y="{}" text-anchor="end">{name}</text>"#, LEFT - 10.0, y + 4)?;
        writeln!(svg, r##"<path d="M{LEFT} {y}h{WIDTH}" stroke="#eee"/>"##)?;
        for (((_, ratio), (_, colour)), y) in cases.iter().zip(SIZES).zip((y - 3..).step_by(3)) {
            writeln!(svg, r#"<circle cx="{:.1}" cy="{y}" r="3.5" fill="{colour}"/>"#, x(*ratio))?;
        }
    }
    Ok(svg + "</svg>\n")
}
