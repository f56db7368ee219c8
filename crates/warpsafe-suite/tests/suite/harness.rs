//! Devices, child processes, random data and comparisons.

use std::any::type_name;
use std::env;
use std::fmt::Debug;
use std::process::Command;
use warpsafe::prelude::*;
use warpsafe::{Error, KernelFailure};

pub type Result<T = ()> = std::result::Result<T, Error>;

/// The CPU, then the GPU if there is one. `WARPSAFE_DEVICE=check` gives only the checked CPU.
pub fn devices() -> Vec<Device> {
    let best = Device::best().unwrap();
    Vec::from_iter(best.is_gpu().then(Device::cpu).into_iter().chain([best]))
}

/// A test that fails shows, in its captured output, which device it had reached.
#[track_caller]
pub fn on_each_device(test: impl Fn(&Device) -> Result) {
    for device in devices() {
        println!("on {device}");
        test(&device).and_then(|()| device.synchronize()).unwrap();
    }
}

/// Runs `body` in a process of its own, with these variables set, by running the calling test again.
/// The closure must be written in the test function, since its type gives the test's name.
#[track_caller]
pub fn in_child<F: FnOnce()>(variables: &[(&str, &str)], body: F) {
    run_child(variables, body);
}

/// As [`in_child`], and returns what it printed. In the child itself it returns `None`.
#[track_caller]
pub fn output_of_child<F: FnOnce()>(body: F) -> Option<String> {
    run_child(&[], body)
}

#[track_caller]
fn run_child<F: FnOnce()>(variables: &[(&str, &str)], body: F) -> Option<String> {
    const CHILD: &str = "WARPSAFE_SUITE_CHILD";
    const FINISHED: &str = "the child's test ran to its end";
    if env::var_os(CHILD).is_some() {
        body();
        println!("{FINISHED}");
        return None;
    }
    let (_, test) = type_name::<F>().trim_end_matches("::{{closure}}").split_once("::").unwrap();
    let mut child = Command::new(env::current_exe().unwrap());
    child
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .env(CHILD, "1")
        .envs(variables.iter().copied());
    let output = child.output().unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains(FINISHED), "{}\n{stdout}{stderr}", output.status);
    Some(stdout.into())
}

/// The failure inside a kernel: the CPU returns it from the launch, and a GPU from the next wait.
#[track_caller]
pub fn failure(device: &Device, launched: Result) -> KernelFailure {
    match launched.and_then(|()| device.synchronize()) {
        Err(Error::Kernel(failure)) => *failure,
        other => panic!("expected the kernel to fail, but got {other:?}"),
    }
}

#[kernel]
fn count_up(_: Block<64>, out: Output<[usize]>) {
    out.fill(|i| i.0);
}

pub fn assert_usable(device: &Device) -> Result {
    let mut out = device.zeros(100)?;
    device.launch(count_up, Launch::Threads(100), (&mut out,))?;
    assert_holds(device, &out, 0..100)
}

/// The number of the first line of `source` that holds `text`, from the one that holds `after`.
#[track_caller]
pub fn line_of(source: &str, after: &str, text: &str) -> u32 {
    let mut lines = source.lines().zip(1..).skip_while(|(line, _)| !line.contains(after));
    lines.find(|(line, _)| line.contains(text)).expect("the source has the text").1
}

#[track_caller]
pub fn assert_holds<T: warpsafe::Shape<Elem: DeviceCopy + PartialEq + Debug> + ?Sized>(
    device: &Device,
    buffer: &Buffer<T>,
    expected: impl IntoIterator<Item = T::Elem>,
) -> Result {
    assert_same(&device.download(buffer)?, &Vec::from_iter(expected));
    Ok(())
}

/// As `assert_eq!`, but it prints only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    for (i, pair) in found.iter().zip(expected).enumerate() {
        assert_eq!(pair.0, pair.1, "element {i} of {}", found.len());
    }
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    for (i, (&x, y)) in found.iter().zip(expected).enumerate() {
        assert!((f64::from(x) - y).abs() <= tolerance, "element {i} of {} is {x}, not {y}", found.len());
    }
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{text:?} does not mention {part:?}");
    }
}

/// SplitMix64, from a seed.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, end: u32) -> u32 {
        (self.bits() % u64::from(end)) as u32
    }

    /// From -1 up to 1.
    pub fn float(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0
    }

    pub fn many<T>(&mut self, len: usize, mut one: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..len).map(|_| one(self)).collect()
    }

    pub fn floats(&mut self, len: usize) -> Vec<f32> {
        self.many(len, Self::float)
    }

    /// Whole numbers so small that sums of their products are exact, in any order.
    pub fn whole_floats(&mut self, len: usize) -> Vec<f32> {
        self.many(len, |random| random.below(33) as f32 - 16.0)
    }
}
