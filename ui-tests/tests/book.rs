//! No Rust in the book escapes the compiler, and no lesson escapes the book.

use std::fs;
use std::path::Path;

#[test]
fn all_rust_is_a_doc_test_or_a_lesson() {
    let summary = fs::read_to_string("../book/src/SUMMARY.md").unwrap();
    let pages =
        Vec::from_iter(summary.lines().filter_map(|line| line.rsplit_once("](")?.1.strip_suffix(')')));
    assert!(!pages.is_empty());
    for page in pages {
        let path = Path::new("../book/src").join(page);
        let text = fs::read_to_string(&path).unwrap();
        let is_doc_test = include_str!("../src/lib.rs").contains(&format!("src/{page}"));
        assert!(is_doc_test || !text.contains("```rust"), "add {page} to src/lib.rs");
        // mdBook colours a block marked `rs` as Rust, but rustdoc passes over it.
        for block in text.split("```rs\n").skip(1) {
            assert!(block.starts_with("{{#include "), "{page}: `rs` is only for tested files");
        }
        for include in text.split("{{#include ").skip(1) {
            let file = include.split([':', '}']).next().unwrap();
            let is_tested =
                ["../ui-tests/", "/tests/foreign/book/", "../examples/", "../crates/warpsafe-algo/"]
                    .iter()
                    .any(|part| file.contains(part))
                    && path.with_file_name(file).exists();
            assert!(is_tested, "{page}: {file} is not a file that is tested");
        }
    }
}

#[test]
fn the_table_of_mistakes_has_each_lesson_once() {
    let page = fs::read_to_string("../book/src/mistakes/index.md").unwrap();
    let rows = page.lines().filter(|line| line.starts_with('|'));
    let mut listed = Vec::from_iter(rows.flat_map(|row| row.split('`').skip(1).step_by(2)));
    let files = ["types", "kernels"].into_iter().flat_map(|directory| fs::read_dir(directory).unwrap());
    let names = Vec::from_iter(files.map(|file| file.unwrap().file_name().into_string().unwrap()));
    let mut lessons = Vec::from_iter(names.iter().filter_map(|name| name.strip_suffix(".rs")));
    listed.sort_unstable();
    lessons.sort_unstable();
    assert!(!lessons.is_empty());
    assert_eq!(listed, lessons);
}
