//! `println!` in a kernel.

use crate::harness::*;
use warpsafe::prelude::*;

#[derive(Debug)]
#[expect(dead_code, reason = "it is only printed")]
struct Sample {
    at: usize,
    value: Option<f32>,
}

fn describe(print: impl Fn(std::fmt::Arguments), thread: usize, x: f32) {
    let sample = Sample { at: thread, value: (thread > 0).then_some(x) };
    print(format_args!(
        "> {thread:03} 100%s é {x:.2} {:e} {:#x} {sample:?} {:?}",
        f64::from(x) / 3.0,
        -7_i16,
        [x; 2]
    ));
}

#[kernel]
fn formats(block: Block<32>, x: Global<[f32]>) {
    if let Some(&x) = x.get(block.thread()) {
        describe(|text| println!("{text}"), block.thread(), x);
    }
}

/// Printing `step` must not make the checks doubt it.
#[kernel]
fn steps(block: Block<32>, count: u32) {
    let mut tile = block.shared::<[u32; 32]>(|i| i as u32);
    let mut step = 0;
    while step < count {
        let (thread, last) = (block.thread(), block.sync(&tile)[31]);
        if thread == 5 {
            println!("> step {step} of thread {thread}: {last}{:>300}", "|");
        }
        block.sync(&mut tile).fill(|i| last + i as u32);
        step += 1;
    }
}

#[test]
fn each_device_prints_what_the_host_would() {
    assert!(warpsafe::compiled(formats).unwrap().ptx.len() < 1 << 20, "the driver would take minutes");
    let x = [1.5, -0.1, 3e20];
    let printed = output_of_child(|| {
        on_each_device(|device| {
            println!();
            device.launch(formats, Launch::Blocks(1), (&device.upload(&x)?,))?;
            device.launch(steps, Launch::Blocks(1), (2,))
        });
    });
    let Some(printed) = printed else { return };

    let expected = std::cell::RefCell::new(Vec::new());
    for _ in devices() {
        (0..3).for_each(|i| describe(|text| expected.borrow_mut().push(text.to_string()), i, x[i]));
        let step = |(step, last)| format!("> step {step} of thread 5: {last}{:>300}", "|");
        expected.borrow_mut().extend([(0, 31), (1, 62)].map(step));
    }
    let (mut lines, mut expected) =
        (Vec::from_iter(printed.lines().filter(|line| line.starts_with('>'))), expected.take());
    lines.sort_unstable();
    expected.sort_unstable();
    assert_eq!(lines, expected);
}
