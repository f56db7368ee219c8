//! What the build says of a kernel's speed: its report, and the warning about local memory.

use warpsafe_scratch::{Project, project};

const LOOKUP: &str = "
#[kernel]
fn lookup(_: Block<32>, picks: Global<[usize]>, out: Output<[u32]>) {
    out.fill(|i| {
        let mut counts = [0; 16];
        (0..16).for_each(|k| counts[k] += k as u32);
        counts[picks[i] % 16] += 1;
        counts[3] + counts[9]
    });
}
";

fn report(project: &Project, kernel: &str) -> String {
    let ptx = project.ptx_files().into_iter().find(|path| path.to_string_lossy().contains(kernel)).unwrap();
    std::fs::read_to_string(ptx.with_extension("txt")).unwrap()
}

fn with_lookup(project: &Project) -> usize {
    let source = project.read("src/main.rs") + LOOKUP;
    project.write("src/main.rs", &source);
    1 + source.lines().position(|line| line.contains("counts[picks[i]")).unwrap()
}

#[test]
fn an_indexed_array_is_warned_of_at_its_line() {
    let project = project!("warned");
    let line = with_lookup(&project);
    let expect = |line: usize| {
        let stderr = project.cargo("build").succeeds().stderr;
        assert_eq!(
            stderr.matches("[W0011]: an array of 64 bytes is kept in local memory").count(),
            1,
            "{stderr}"
        );
        assert!(stderr.contains(&format!("src/main.rs:{line}:9")), "{stderr}");
    };
    expect(line);
    // The code is the same, so only the warning can tell that the kernel has moved.
    project.edit("src/main.rs", "counts[picks[i] % 16] += 1;", "counts[picks.get_or(i, 0) % 16] += 1;");
    expect(line);
    project.edit("src/main.rs", "fn lookup", "\n\nfn lookup");
    expect(line + 2);

    project.edit("src/main.rs", "#[kernel]\n\n\n", "#[kernel(allow_local_memory)]\n");
    let stderr = project.cargo("build").succeeds().stderr;
    assert!(!stderr.contains("W0011"), "{stderr}");
    let report = report(&project, "warned_lookup");
    assert!(
        report.contains("\nlocal bytes: 64\n") && report.contains("\nregisters: counted only"),
        "{report}"
    );
}

#[test]
fn an_array_that_is_lent_is_warned_of_at_the_call() {
    let project = project!("lent");
    let kernel = "
        #[inline(never)]
        fn pick(table: &[u32; 8], at: usize) -> u32 { table[at % 8] }
        #[kernel]
        fn lends(_: Block<32>, out: Output<[u32]>) {
            out.fill(|i| pick(&std::array::from_fn(|k| (k * i.0) as u32), i.0));
        }
        #[kernel]
        fn prints(block: Block<32>) { println!(\"{:?} {}\", [block.thread(); 4], block.index()); }";
    project.write("src/main.rs", &(project.read("src/main.rs") + kernel));
    let stderr = project.cargo("build").succeeds().stderr;
    assert_eq!(stderr.matches("[W0011]").count(), 1, "{stderr}");
    assert!(stderr.contains("out.fill(|i| pick(") && stderr.contains("is not inlined"), "{stderr}");
}

#[test]
fn the_report_counts_what_is_left() {
    let project = project!("reported");
    let line = with_lookup(&project);
    let kernel = "
        #[inline(never)]
        fn last(values: &[u32]) -> u32 { values.last().copied().unwrap_or(0) }
        #[kernel]
        fn both(block: Block<32>, input: Global<[u32]>, out: Output<[u32]>) {
            let tile = block.shared::<[u32; 32]>(|i| i as u32);
            out.set(Thread, last(&input) ^ last(&block.sync(&tile)));
        }";
    project.write("src/main.rs", &(project.read("src/main.rs") + kernel));
    project.cargo("build --release").succeeds();
    let (lookup, both) = (report(&project, "reported_lookup"), report(&project, "reported_both"));
    assert!(
        lookup.contains("shared bytes: 0\nlocal bytes: 64\nbarriers: 0\ngeneric accesses: 0\n"),
        "{lookup}"
    );
    assert!(!lookup.contains("registers: counted only"), "{lookup}");
    assert!(lookup.ends_with(&format!("checks left: 1\n    src/main.rs:{line}:21\n")), "{lookup}");
    assert!(both.contains("shared bytes: 128\nlocal bytes: 0\nbarriers: 1\ngeneric accesses: 1\n"), "{both}");
}

#[test]
fn the_books_example_warns_and_its_fix_does_not() {
    let (project, page) = (project!("explained"), include_str!("../../../book/src/errors/W0011.md"));
    let warnings = page.split("```rust").skip(1).map(|rest| {
        let code = rest.split("```").next().unwrap().replace("\n# ", "\n");
        project.write("src/main.rs", &format!("{code}fn main() {{}}"));
        project.cargo("build").succeeds().stderr.matches("[W0011]").count()
    });
    assert_eq!(Vec::from_iter(warnings), [1, 0]);
}
