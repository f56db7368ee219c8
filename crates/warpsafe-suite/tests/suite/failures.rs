//! A panic or a failed check in a kernel comes back as an error that says where it was.

use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe::{Error, KernelFailure};

/// The failure must be thread 37's of block 2, on the line of `kernel` that holds `text`.
#[track_caller]
fn assert_at(failure: &KernelFailure, kernel: &str, text: &str) {
    let line = line_of(include_str!("failures.rs"), &format!("fn {kernel}("), text);
    assert_eq!((&*failure.file, failure.line), (file!(), line), "{failure}");
    assert_eq!((failure.block, failure.thread), (2, 37), "{failure}");
    assert!(failure.kernel.ends_with(kernel), "{failure}");
    assert_mentions(failure, &[&format!("{}:{line}:", file!()), "block 2", "thread 37", &failure.message]);
}

/// 1 for thread 37 of block 2, and 0 for every other.
fn culprit(device: &Device) -> Result<Buffer<[usize]>> {
    device.upload(&Vec::from_iter((0..256).map(|i| usize::from(i == 2 * 64 + 37))))
}

/// Each kernel computes `$value` from its thread's `$x`. No thread waits, so the device survives.
/// A case stays on one line, by which the test finds it.
macro_rules! survivable {
    ($(fn $name:ident($x:ident, $input:pat) { $($value:tt)* } => $message:expr;)*) => {$(
        #[test]
        fn $name() {
            #[kernel(allow_local_memory)]
            fn $name(_: Block<64>, input: Global<[usize]>, out: Output<[usize]>) {
                out.fill(|i| {
                    let ($x, $input) = (input[i], input);
                    $($value)*
                });
            }
            assert!(!warpsafe::compiled($name).unwrap().ptx.contains("trap;"));
            on_each_device(|device| {
                let (input, mut out) = (culprit(device)?, device.zeros(256)?);
                for _ in 0..2 {
                    let launched = device.launch($name, Launch::Blocks(4), (&input, &mut out));
                    let failure = failure(device, launched);
                    assert_at(&failure, stringify!($name), "=>");
                    assert_eq!((&*failure.message, failure.device_lost), ($message, false));
                    assert_usable(device)?;
                }
                Ok(())
            });
        }
    )*};
}
survivable! {
    fn a_literal_panic(x, _) { if x == 1 { panic!("not this one") } else { x } } => "not this one";
    fn an_assertion(x, _) { assert!(x < 1); x } => "assertion failed: x < 1";
    fn an_expect(x, _) { 0_usize.checked_sub(x).expect("no room") } => "no room";
    fn an_unwrap(x, _) { 0_usize.checked_sub(x).unwrap() } => "called `Option::unwrap()` on a `None` value";
    fn a_division_by_zero(x, _) { 7 / (1 - x) } => "attempt to divide by zero";
    fn a_global_index(x, all) { all[300 * x] } => "index out of bounds: the len is 256 but the index is 300";
    fn an_array_index(x, _) { [4, 5, 6][3 * x] } => "index out of bounds: the len is 3 but the index is 3";
    fn the_first_of_a_run(x, a) { a[x] ^ a[400 * x] ^ a[300 * x] } => "index out of bounds: the len is 256 but the index is 400";
    fn the_last_of_a_run(x, a) { a[x] ^ a[4 * x] ^ a[300 * x] } => "index out of bounds: the len is 256 but the index is 300";
    fn in_a_first_round(x, a) { (x << 9..600 * x).fold(0, |s, k| s ^ a[k]) } => "index out of bounds: the len is 256 but the index is 512";
    fn in_a_later_round(x, a) { (0..x + 253).fold(0, |s, k| s ^ a[k] ^ a[k + 3]) } => "index out of bounds: the len is 256 but the index is 256";
    fn a_range(x, all) { all.slice(x..0).len() } => "range 1..0 is out of bounds for a slice of length 256";
}

#[test]
fn a_formatted_panic_keeps_its_place_and_on_the_cpu_its_message() {
    #[kernel]
    fn formatted(block: Block<64>, input: Global<[usize]>) {
        let x = input[block.grid().thread()];
        assert!(x == 0, "x is {x}");
    }
    on_each_device(|device| {
        let failure = failure(device, device.launch(formatted, Launch::Blocks(4), (&culprit(device)?,)));
        assert_at(&failure, "formatted", "assert!");
        assert_mentions(&failure.message, &[if device.is_gpu() { "run on the CPU" } else { "x is 1" }]);
        assert_usable(device)
    });
}

#[test]
fn a_matrix_index_is_checked_on_each_side() {
    #[kernel]
    fn past_the_row(_: Block<64>, input: Global<[usize]>, table: Global<Matrix<u8>>, out: Output<[u8]>) {
        out.fill(|i| table[(0, 3 * input[i])]);
    }
    on_each_device(|device| {
        let (table, mut out) = (device.zeros(12)?.into_matrix(4, 3)?, device.zeros(256)?);
        let launched = device.launch(past_the_row, Launch::Blocks(4), (&culprit(device)?, &table, &mut out));
        let failure = failure(device, launched);
        assert_at(&failure, "past_the_row", "table[");
        assert_eq!(failure.message, "index out of bounds: the size is 4 x 3 but the index is (0, 3)");
        assert_usable(device)
    });
}

#[test]
fn a_failure_arrives_no_later_than_the_download() {
    #[kernel]
    fn all_fail(_: Block<64>, _: Output<[u32]>) {
        panic!("everyone");
    }
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        let result =
            device.launch(all_fail, Launch::Blocks(9), (&mut out,)).and_then(|()| device.download(&out));
        assert!(
            matches!(&result, Err(Error::Kernel(failure)) if failure.message == "everyone"),
            "{result:?}"
        );
        assert_usable(device)
    });
}

/// Where other threads may be waiting, a GPU has to trap and is lost. The CPU goes on.
fn assert_traps(
    kernel: &str,
    text: &str,
    message: &str,
    launch: impl Fn(&Device, &Buffer<[usize]>, &mut Buffer<[usize]>) -> Result,
) {
    for device in &devices() {
        println!("on {device}");
        let (input, mut out) = (culprit(device).unwrap(), device.zeros(256).unwrap());
        let failure = failure(device, launch(device, &input, &mut out));
        assert_at(&failure, kernel, text);
        assert_eq!((&*failure.message, failure.device_lost), (message, device.is_gpu()));
        assert_eq!(assert_usable(device), if device.is_gpu() { Err(Error::Lost) } else { Ok(()) });
    }
}

#[test]
fn a_panic_before_a_barrier() {
    #[kernel]
    fn at_barrier(block: Block<64>, input: Global<[usize]>, out: Output<[usize]>) {
        assert!(input[block.grid().thread()] == 0, "while others wait");
        let tile = block.shared::<[usize; 64]>(|i| i);
        out.set(Thread, block.sync(&tile)[63 - block.thread()]);
    }
    in_child(&[], || {
        assert_traps("at_barrier", "assert!", "while others wait", |device, input, out| {
            device.launch(at_barrier, Launch::Blocks(4), (input, out))
        });
    });
}

#[test]
fn a_panic_before_a_shuffle() {
    #[kernel]
    fn at_shuffle(block: Block<64>, input: Global<[usize]>, out: Output<[usize]>) {
        assert!(input[block.grid().thread()] == 0, "while lanes wait");
        out.set(Thread, block.warp().shuffle_xor(block.thread(), 1));
    }
    in_child(&[], || {
        assert_traps("at_shuffle", "assert!", "while lanes wait", |device, input, out| {
            device.launch(at_shuffle, Launch::Blocks(4), (input, out))
        });
    });
}

#[test]
fn a_shared_index_is_checked() {
    #[kernel]
    fn past_the_tile(block: Block<64>, input: Global<[usize]>, out: Output<[usize]>) {
        let tile = block.shared::<[usize; 64]>(|i| i);
        out.set(Thread, block.sync(&tile)[64 * input[block.grid().thread()]]);
    }
    in_child(&[], || {
        let message = "index out of bounds: the len is 64 but the index is 64";
        assert_traps("past_the_tile", "block.sync", message, |device, input, out| {
            device.launch(past_the_tile, Launch::Blocks(4), (input, out))
        });
    });
}

#[test]
fn a_value_that_is_not_uniform_is_caught() {
    #[kernel]
    fn not_uniform(block: Block<64>, input: Global<[usize]>, out: Output<[usize]>) {
        out.set(Thread, block.uniform(input[block.grid().thread()]));
    }
    in_child(&[], || {
        let message = "the value passed to `uniform` differs between the threads of the block";
        assert_traps("not_uniform", "block.uniform", message, |device, input, out| {
            device.launch(not_uniform, Launch::Blocks(4), (input, out))
        });
    });
}
