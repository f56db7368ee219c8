//! A bar for each case's speed-up, on a scale of doublings.

use super::{Case, ROW, TOP, open};
use crate::Result;
use std::fmt::Write;

const LEFT: f64 = 300.0;
const WIDTH: f64 = 360.0;
const DOUBLINGS: std::ops::RangeInclusive<i32> = -1..=5;

pub fn draw(cases: &[Case]) -> Result<String> {
    let (least, most) = (f64::from(*DOUBLINGS.start()), f64::from(*DOUBLINGS.end()));
    let x = |speed_up: f64| LEFT + WIDTH * (speed_up.log2().clamp(least, most) - least) / (most - least);
    let bottom = TOP + ROW * cases.len();
    let mut svg = open(LEFT, "Speed-up over the fastest peer (more is better)", bottom);
    for speed_up in DOUBLINGS.map(|doublings| 2_f64.powi(doublings)) {
        let (x, colour) = (x(speed_up), if speed_up == 1.0 { "black" } else { "#ddd" });
        writeln!(svg, r#"<path d="M{x:.1} {}V{bottom}" stroke="{colour}"/>"#, TOP - ROW)?;
        writeln!(svg, r#"<text x="{x:.1}" y="{}" text-anchor="middle">{speed_up}x</text>"#, bottom + 14)?;
    }
    for (Case { name, ratio }, y) in cases.iter().zip((TOP..).step_by(ROW)) {
        let (even, end, colour) =
            (x(1.0), x(ratio.recip()), if *ratio <= 1.0 { "#0072b2" } else { "#d55e00" });
        writeln!(svg, r#"<path d="M{even:.1} {y}H{end:.1}" stroke="{colour}" stroke-width="12"/>"#)?;
        writeln!(svg, r#"<text x="{}" y="{}" text-anchor="end">{name}</text>"#, LEFT - 10.0, y + 4)?;
        writeln!(svg, r#"<text x="{:.1}" y="{}">{:.2}</text>"#, end.max(even) + 4.0, y + 4, ratio.recip())?;
    }
    Ok(svg + "</svg>\n")
}
