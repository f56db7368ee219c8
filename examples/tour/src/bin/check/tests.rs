use crate::{faults, patterns};
use std::collections::BTreeSet;
use warpsafe::profile::Operation::{Load, Store};
use warpsafe::{Checks, Device, Error, Profile};

fn schedules() -> impl Iterator<Item = Device> {
    [None]
        .into_iter()
        .chain((0..12).map(Some))
        .map(|seed| Device::checked_with(Checks { seed, ..Checks::default() }))
}

#[test]
fn each_fault_is_reported_at_its_lines_under_any_schedule() {
    for (name, case) in faults::ALL {
        let words: &[&str] = match *name {
            "early_return" => &["the block diverged"],
            "never_zeroed" | "short_input" | "stale_partials" => &["uninitialised"],
            // If the addition comes first, it finds nothing to add to.
            "zero_then_add" => &["data race", "uninitialised"],
            "past_the_tile" => &["out of bounds"],
            "odd_word" => &["misaligned"],
            _ => &["data race"],
        };
        let lines = include_str!("faults.rs").lines().zip(1..);
        let marked = BTreeSet::from_iter(
            lines.filter(|(line, _)| line.ends_with(&format!("// {name}"))).map(|it| it.1),
        );
        for device in schedules() {
            let Err(Error::Kernel(failure)) = case(&device) else { panic!("{name} was not reported") };
            assert!(words.iter().any(|word| failure.message.starts_with(word)), "{failure}");
            assert!(failure.file.ends_with("faults.rs") && marked.contains(&failure.line), "{failure}");
            if let Some((_, other)) = failure.message.split_once("nothing orders") {
                let line = other.split(':').nth(1).unwrap().parse().unwrap();
                assert_eq!(BTreeSet::from([failure.line, line]), marked, "{failure}");
                assert!(failure.message.contains("on element ") && other.contains(", thread "), "{failure}");
            }
        }
    }
}

#[test]
fn an_acquire_ends_the_race() {
    schedules().for_each(|device| faults::last_block_adds(&device, true).unwrap());
}

fn profile(name: &str, device: &Device) -> Profile {
    patterns::ALL.iter().find(|case| case.0 == name).unwrap().1(device).unwrap();
    device.take_profile().unwrap()
}

/// Nsight Compute gives the same numbers on an H100.
#[test]
fn conflicts_and_sectors_are_those_of_a_gpu() {
    for (name, expected) in [
        ("transpose", [15872, 0, 2048, 2048]),
        ("padded_transpose", [0, 0, 2048, 2048]),
        ("direct_transpose", [0, 0, 16384, 2048]),
        ("shifted_copy", [0, 0, 2559, 2048]),
        ("strided_copy", [0, 0, 2048, 2048]),
        ("strided_floats", [1536, 0, 2048, 2048]),
        ("strided_doubles", [1024, 0, 4096, 4096]),
        ("strided_vectors", [6144, 0, 8192, 8192]),
    ] {
        for device in schedules().take(2) {
            let profile = profile(name, &device);
            let found = [(true, Load), (true, Store), (false, Load), (false, Store)].map(|kind| {
                let lines = profile.lines().iter().filter(|line| (line.is_shared, line.operation) == kind);
                lines.map(|line| line.cost.bank_conflicts + line.cost.sectors).sum::<u64>()
            });
            assert_eq!(found, expected, "{name}\n{profile}");
        }
    }
}

#[test]
fn the_table_and_the_page_name_the_line_and_the_padding() {
    let profile = profile("transpose", &Device::checked());
    let (table, page) = (profile.to_string(), profile.html());
    let line =
        include_str!("patterns.rs").lines().position(|line| line.contains("tile[(c, r)]")).unwrap() + 1;
    let row = table.lines().find(|row| row.contains("shared load")).unwrap();
    for part in
        [&format!("patterns.rs:{line} "), "31.0 conflicts", "add 1 to the tile's `PAD`, for no conflicts"]
    {
        assert!(row.contains(part), "{table}");
    }
    assert_eq!(page.matches("fill=\"var(--bad)\"").count(), 32);
    assert!(
        page.contains("block.shared::&lt;Tile&lt;f32, 32, 32, PAD&gt;&gt;")
            && page.contains("transpose&lt;0&gt;")
    );
    assert!(!page.contains("<Tile") && !page.contains("http"));

    let advice =
        self::profile("strided_floats", &Device::checked()).lines().iter().find_map(|line| line.advice());
    assert_eq!(advice.unwrap(), "leave 1 unused after every 32 elements, for no conflicts");
}
