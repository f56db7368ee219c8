//! The results, for people and for programs.

pub struct Row {
    pub suite: &'static str,
    pub case: String,
    pub ours_us: f64,
    pub peer: &'static str,
    pub peer_us: f64,
    /// The least time that the GPU's bandwidth and arithmetic rate allow. On the host, the peer's time.
    pub floor_us: f64,
}

pub fn print_tsv(rows: &[Row]) {
    println!("suite\tcase\tours_us\tpeer\tpeer_us\tfloor_us");
    for Row { suite, case, ours_us, peer, peer_us, floor_us } in rows {
        println!("{suite}\t{case}\t{ours_us:.2}\t{peer}\t{peer_us:.2}\t{floor_us:.2}");
    }
}

pub fn print(rows: &[Row]) {
    println!(
        "{:<50} {:>10} {:>13} {:>10} {:>10} {:>6}",
        "case", "ours (us)", "peer", "peer (us)", "floor (us)", "ratio"
    );
    for Row { case, ours_us, peer, peer_us, floor_us, .. } in rows {
        println!(
            "{case:<50} {ours_us:>10.2} {peer:>13} {peer_us:>10.2} {floor_us:>10.2} {:>6.3}",
            ours_us / peer_us
        );
    }
    let logs = rows.iter().map(|row| (row.ours_us / row.peer_us).ln());
    let mean = (logs.sum::<f64>() / rows.len() as f64).exp();
    println!("geometric mean of the ratios: {mean:.3}, a speed-up of {:.2}", mean.recip());
}
