//! Each mistake in `types/` has a twin in `types/fixed/` that repairs it.

use std::fs;

#[allow(dead_code, reason = "a twin only has to compile")]
#[path = "../types/fixed/mod.rs"]
mod fixed;

#[test]
fn every_mistake_has_a_twin_that_compiles() {
    let files = fs::read_dir("types").unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let mut lessons =
        Vec::from_iter(files.filter_map(|name| Some(format!("mod {};", name.strip_suffix(".rs")?))));
    let mut twins = Vec::from_iter(include_str!("../types/fixed/mod.rs").lines());
    lessons.sort();
    twins.sort();
    assert_eq!(lessons, twins, "types/fixed/mod.rs must name one twin for each lesson");
}
