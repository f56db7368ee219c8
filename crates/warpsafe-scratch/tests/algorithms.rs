//! A program that depends on warpsafe-algo.

use warpsafe_scratch::project;

#[test]
fn it_carries_only_the_kernels_that_it_uses() {
    let project = project!("totals_only");
    project.use_algorithms();
    let printed = project.cargo("run").succeeds();
    assert_eq!(printed.stdout, "328350 [0, 1, 5, 14]\n");
    assert!(!printed.stderr.contains("warning"), "{}", printed.stderr);

    let reports = project.ptx_files().into_iter().filter(|file| file.extension().unwrap() == "txt");
    let name =
        |text: String| text.split(['<', '\n']).next().unwrap().rsplit("::").next().unwrap().to_string();
    let mut kernels = Vec::from_iter(reports.map(|file| name(std::fs::read_to_string(file).unwrap())));
    kernels.sort();
    // A sum has two launches, and a scan has a kernel for short inputs.
    assert_eq!(kernels, ["reduce", "reduce", "scan", "scan"]);
}
