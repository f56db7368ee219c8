//! `ptx!`. Each `cpu` block computes what its PTX does, so one expected result serves for both.

use crate::harness::*;
use crate::listing::{opcodes, outline};
use warpsafe::prelude::*;
use warpsafe::{compiled, ptx};

macro_rules! operand_types {
    ($($test:ident: $T:ident, $template:literal, $a:expr, $b:expr;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn $test(block: Block<32>, a: $T, b: $T, out: Output<[$T]>) {
                let difference;
                // SAFETY: it only computes.
                unsafe { ptx!($template, out($T) difference, in($T) a, in($T) b, cpu { difference = a - b }) };
                out.set(block, difference);
            }
            assert_mentions(compiled($test).unwrap().ptx, &[$template.split('{').next().unwrap()]);
            on_each_device(|device| {
                let mut out = device.zeros(1)?;
                device.launch($test, Launch::Blocks(1), ($a, $b, &mut out))?;
                assert_holds(device, &out, [$a - $b])
            });
        }
    )*};
}
operand_types! {
    operands_of_u16: u16, "sub.u16 {}, {}, {};", 60_000, 7;
    operands_of_i16: i16, "sub.s16 {}, {}, {};", -30_000, 7;
    operands_of_u32: u32, "sub.u32 {}, {}, {};", 4_000_000_000, 7;
    operands_of_i32: i32, "sub.s32 {}, {}, {};", -2_000_000_000, 7;
    operands_of_u64: u64, "sub.u64 {}, {}, {};", 1 << 63, 7;
    operands_of_i64: i64, "sub.s64 {}, {}, {};", -1 << 62, 7;
    operands_of_usize: usize, "sub.u64 {}, {}, {};", 1 << 40, 7;
    operands_of_isize: isize, "sub.s64 {}, {}, {};", -1 << 40, 7;
    operands_of_f32: f32, "sub.rn.f32 {}, {}, {};", 0.1, 7.5;
    operands_of_f64: f64, "sub.rn.f64 {}, {}, {};", 0.1, 7.5;
}

#[test]
fn numbered_operands_may_come_in_any_order() {
    #[kernel]
    fn accumulate(block: Block<32>, out: Output<[[u32; 2]]>) {
        let (t, mut pair) = (block.thread() as u32, [100, 0]);
        // SAFETY: it only computes.
        unsafe {
            ptx!(
                "mad.lo.u32 {1}, {0}, {0}, {1}; sub.u32 {3}, {1}, {2};",
                in(u32) t,
                inout(u32) pair[0],
                in(u32) 3,
                out(u32) pair[1],
                cpu { pair = [pair[0] + t * t, pair[0] + t * t - 3] },
            );
        }
        out.set(Thread, pair);
    }
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        device.launch(accumulate, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..32).map(|t| [100 + t * t, 97 + t * t]))
    });
}

#[test]
fn several_outputs_of_different_types_in_braces() {
    #[kernel]
    fn split(block: Block<32>, word: u64, out: Output<[(u32, u32, f32)]>) {
        let (low, high, float);
        // SAFETY: it only computes.
        unsafe {
            ptx!(
                "mov.b64 {{{0}, {1}}}, {3}; cvt.rn.f32.u32 {2}, {1};",
                out(u32) low,
                out(u32) high,
                out(f32) float,
                in(u64) word,
                pure,
                cpu { (low, high, float) = (word as u32, (word >> 32) as u32, (word >> 32) as f32) },
            );
        }
        out.set(block, (low, high, float));
    }
    assert_mentions(compiled(split).unwrap().ptx, &["mov.b64 {%r"]);
    on_each_device(|device| {
        let mut out = device.upload(&[(0, 0, 0.0)])?;
        device.launch(split, Launch::Blocks(1), (9 << 32 | 5, &mut out))?;
        assert_holds(device, &out, [(5, 9, 9.0)])
    });
}

#[test]
fn a_scope_with_its_own_register_and_label_is_used_twice() {
    fn at_least(mut value: u32, floor: u32) -> u32 {
        // SAFETY: it only computes.
        unsafe {
            ptx!(
                "{{ .reg .pred %is_enough; setp.ge.u32 %is_enough, {0}, {1};
                    @%is_enough bra $done; mov.u32 {0}, {1}; $done: }}",
                inout(u32) value,
                in(u32) floor,
                cpu { value = value.max(floor) },
            );
        }
        value
    }
    #[kernel]
    fn raise(block: Block<32>, out: Output<[u32]>) {
        out.set(Thread, at_least(2 * at_least(block.thread() as u32, 5), 13));
    }
    assert_eq!(compiled(raise).unwrap().ptx.matches("bra $done;").count(), 2);
    on_each_device(|device| {
        let mut out = device.zeros(32)?;
        device.launch(raise, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..32).map(|t| 13.max(2 * t)))
    });
}

#[test]
fn a_special_register() {
    #[kernel]
    fn lanes(block: Block<96>, out: Output<[u32]>) {
        let lane;
        // SAFETY: it only reads a register.
        unsafe { ptx!("mov.u32 {}, %laneid;", out(u32) lane, cpu { lane = block.warp().thread() as u32 }) };
        out.set(Thread, lane);
    }
    assert_mentions(compiled(lanes).unwrap().ptx, &[", %laneid;"]);
    on_each_device(|device| {
        let mut out = device.zeros(96)?;
        device.launch(lanes, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..96).map(|t| t % 32))
    });
}

#[test]
fn only_pure_ptx_is_merged_or_dropped() {
    fn ones(word: u32) -> u32 {
        let count;
        // SAFETY: it only computes.
        unsafe {
            ptx!("popc.b32 {}, {};", out(u32) count, in(u32) word, pure, cpu { count = word.count_ones() })
        };
        count
    }
    fn zeros(word: u32) -> u32 {
        let count;
        // SAFETY: it only computes.
        unsafe {
            ptx!("clz.b32 {}, {};", out(u32) count, in(u32) word, cpu { count = word.leading_zeros() })
        };
        count
    }
    #[kernel]
    fn count(block: Block<32>, word: u32, out: Output<[[u32; 4]]>) {
        let _unused = (ones(!word), zeros(!word));
        out.set(block, [ones(word), ones(word), zeros(word), zeros(word)]);
    }
    assert_eq!(opcodes(compiled(count), &["popc.b32"]).len(), 1);
    assert_eq!(opcodes(compiled(count), &["clz.b32"]).len(), 3);
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        device.launch(count, Launch::Blocks(1), (0b1011, &mut out))?;
        assert_holds(device, &out, [[3, 3, 28, 28]])
    });
}

#[test]
fn addresses_reach_shared_and_global_memory() {
    #[kernel]
    fn reverse(block: Block<64>, out: Output<[u32]>) {
        let (t, tile) = (block.thread(), block.shared::<[u32; 64]>(|i| 3 * i as u32));
        let (from, to) = (block.sync(&tile).as_raw().add(63 - t), out.into_raw().add(t));
        // SAFETY: both have an element for each thread.
        unsafe {
            let value;
            ptx!("ld.shared.u32 {}, [{}];", out(u32) value, in(u32) from.address(), cpu { value = from.read() });
            ptx!("st.global.u32 [{}], {};", in(u64) to.address(), in(u32) value, cpu { to.write(value) });
        }
    }
    assert_eq!(outline(compiled(reverse), "shared"), "st | ld");
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(reverse, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..64).rev().map(|t| 3 * t))
    });
}

#[test]
fn a_store_in_ptx_keeps_the_next_barrier() {
    #[kernel]
    fn reverse(block: Block<64>, out: Output<[u32]>) {
        let (t, mut tile) = (block.thread() as u32, block.shared::<[u32; 64]>(|_| 0));
        let to = block.sync(&mut tile).into_raw().add(63 - block.thread());
        // SAFETY: each thread writes a different element.
        unsafe { ptx!("st.shared.u32 [{}], {};", in(u32) to.address(), in(u32) t, cpu { to.write(t) }) };
        out.set(Thread, block.sync(&tile)[block.thread()]);
    }
    assert_eq!(outline(compiled(reverse), "shared"), "st | st | ld");
    on_each_device(|device| {
        let mut out = device.zeros(64)?;
        device.launch(reverse, Launch::Blocks(1), (&mut out,))?;
        assert_holds(device, &out, (0..64).rev())
    });
}

#[test]
fn without_a_cpu_block_only_a_gpu_runs_it() {
    #[kernel]
    fn width(block: Block<64>, out: Output<[u32]>) {
        let threads;
        // SAFETY: it only reads a register.
        unsafe { ptx!("mov.u32 {}, %ntid.x;", out(u32) threads) };
        out.set(block, threads);
    }
    on_each_device(|device| {
        let mut out = device.zeros(1)?;
        let launched = device.launch(width, Launch::Blocks(1), (&mut out,));
        if device.is_gpu() {
            return launched.and_then(|()| assert_holds(device, &out, [64]));
        }
        let failure = failure(device, launched);
        assert_mentions(&failure.message, &["no `cpu` block", "only on a GPU"]);
        assert_eq!(failure.line, line_of(include_str!("inline_ptx.rs"), "fn width(", "ptx!"));
        assert_usable(device)
    });
}
