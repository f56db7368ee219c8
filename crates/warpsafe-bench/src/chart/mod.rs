//! Draws a suite's results as SVG, from the tab-separated values that a run prints.

mod algo;
mod twins;

use crate::Result;

const TOP: usize = 56;
const ROW: usize = 18;

struct Case {
    /// Escaped for XML.
    name: String,
    /// Our time over the peer's.
    ratio: f64,
}

pub fn draw(tsv: &str) -> Result<String> {
    let (mut cases, mut is_twins) = (Vec::new(), false);
    for line in tsv.lines().skip(1).filter(|line| !line.is_empty()) {
        let [suite @ ("twins" | "algo" | "algo-untuned"), case, ours, _, peer, _] =
            Vec::from_iter(line.split('\t'))[..]
        else {
            return Err(format!("this is not a result of the twins or of the algorithms: {line}").into());
        };
        let name = case.replace('&', "&amp;").replace('<', "&lt;");
        cases.push(Case { name, ratio: ours.parse::<f64>()? / peer.parse::<f64>()? });
        is_twins = suite == "twins";
    }
    if is_twins { twins::draw(&cases) } else { algo::draw(&cases) }
}

fn open(left: f64, title: &str, bottom: usize) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="{left}" y="20" font-weight="bold">{title}</text>
"#,
        bottom + 24
    )
}
