//! Draws the twins' results, from the tab-separated values that a run prints.

use crate::Result;
use std::fmt::Write;

const SIZES: [(&str, &str); 3] = [("small", "#0072b2"), ("large", "#d55e00"), ("ragged", "#009e73")];
const LEFT: f64 = 150.0;
const WIDTH: f64 = 520.0;
const TOP: usize = 56;
const ROW: usize = 18;

/// An SVG with a line for each kernel, and on it a dot for each size.
pub fn draw(tsv: &str) -> Result<String> {
    let mut cases = Vec::new();
    for line in tsv.lines().skip(1).filter(|line| !line.is_empty()) {
        let ["twins", case, ours, _, peer, _] = Vec::from_iter(line.split('\t'))[..] else {
            return Err(format!("this is not a result of the twins: {line}").into());
        };
        cases.push((case.split('/').next().unwrap_or(case), ours.parse::<f64>()? / peer.parse::<f64>()?));
    }
    let kernels = Vec::from_iter(cases.chunk_by(|a, b| a.0 == b.0));
    let tenths = || cases.iter().map(|(_, ratio)| (ratio * 10.0).min(50.0) as usize).chain([10]);
    let (least, most) = (tenths().min().unwrap_or(0), tenths().max().unwrap_or(0) + 1);
    let x = |ratio: f64| LEFT + WIDTH * (ratio * 10.0 - least as f64) / (most - least) as f64;
    let bottom = TOP + ROW * kernels.len();

    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="{LEFT}" y="20" font-weight="bold">Time over the CUDA C++ twin's (less is better)</text>
"#,
        bottom + 24
    );
    for ((name, colour), left) in SIZES.into_iter().zip((500..).step_by(62)) {
        writeln!(svg, r#"<text x="{left}" y="20" fill="{colour}">● {name}</text>"#)?;
    }
    for ratio in (least..=most).map(|tenth| tenth as f64 / 10.0) {
        let (x, colour) = (x(ratio), if ratio == 1.0 { "black" } else { "#ddd" });
        writeln!(svg, r#"<path d="M{x:.1} {}V{bottom}" stroke="{colour}"/>"#, TOP - ROW)?;
        writeln!(svg, r#"<text x="{x:.1}" y="{}" text-anchor="middle">{ratio:.1}</text>"#, bottom + 14)?;
    }
    for (cases, y) in kernels.into_iter().zip((TOP..).step_by(ROW)) {
        let name = cases[0].0.replace('&', "&amp;").replace('<', "&lt;");
        writeln!(svg, r#"<text x="{}" y="{}" text-anchor="end">{name}</text>"#, LEFT - 10.0, y + 4)?;
        writeln!(svg, r##"<path d="M{LEFT} {y}h{WIDTH}" stroke="#eee"/>"##)?;
        for (((_, ratio), (_, colour)), y) in cases.iter().zip(SIZES).zip((y - 3..).step_by(3)) {
            writeln!(svg, r#"<circle cx="{:.1}" cy="{y}" r="3.5" fill="{colour}"/>"#, x(*ratio))?;
        }
    }
    Ok(svg + "</svg>\n")
}
