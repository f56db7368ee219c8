//! `f16` and `bf16`.

use crate::harness::*;
use crate::ordinary::{real, same_as_host};
use half::{bf16, f16};
use warpsafe::prelude::*;

macro_rules! halves {
    ($($module:ident: $Half:ident;)*) => {$(
        mod $module {
            use super::*;

            fn bits(x: $Half) -> Option<u16> {
                (!x.is_nan()).then(|| x.to_bits())
            }

            fn three(x: u32) -> [$Half; 3] {
                [x, x >> 16, x.wrapping_mul(0x9e37_79b9) >> 9].map(|bits| $Half::from_bits(bits as u16))
            }

            #[test]
            fn arithmetic_gives_the_hosts_bits() {
                same_as_host(|x| {
                    let [a, b, _] = three(x);
                    let converted = [$Half::from_f32(f32::from_bits(x)), $Half::from_f32(real(x, 0) + a.to_f32())];
                    ([a + b, a - b, a * b, a / b, -a].map(bits), converted.map(bits), a < b)
                });
            }

            #[test]
            fn pairs_give_the_hosts_bits() {
                same_as_host(|x| {
                    let [a, b, c] = three(x);
                    let (p, q, r) = (Vec2::new([a, b]), Vec2::new([b, c]), Vec2::new([c, -(b * c)]));
                    let agrees = |pair: Vec2<$Half>, alone: $Half| bits(pair[0]) == bits(alone);
                    assert!(agrees(p + q, a + b) && agrees(p - q, a - b) && agrees(p * q, a * b));
                    [p + q, p - q, p * q, p.mul_add(q, r)].map(|pair| pair.map(bits))
                });
            }
        }
    )*};
}
halves! {
    ieee: f16;
    brain: bf16;
}

#[test]
fn f16_uses_the_gpus_own_instructions() {
    let ptx = same_as_host(|x| {
        let (a, b) = (f16::from_f32(real(x, 0)), f16::from_f32(real(x, 1)));
        (a * b + a, Vec2::new([a, b]).mul_add(Vec2::splat(b), Vec2::splat(a)))
    });
    assert_mentions(ptx, &["cvt.rn.f16.f32", "mul.rn.f16", "add.rn.f16", "fma.rn.f16x2"]);
}

/// The product lies midway between two `bf16`, so the tiny addend decides the rounding.
#[test]
fn a_fused_sum_is_rounded_once() {
    let [a, b, tiny] = [1.0625, 1.0625, 1e-30].map(|x| Vec2::splat(bf16::from_f32(x)));
    let sum = a.mul_add(b, Vec2::new([tiny[0], -tiny[0]]));
    assert_eq!(sum.map(bf16::to_f32), [145.0 / 128.0, 144.0 / 128.0]);
}

#[test]
fn a_pair_at_an_odd_place_is_loaded_singly() {
    #[kernel]
    fn copy_pair(_: Block<32>, input: Global<[f16]>, out: Output<[f16]>) {
        let pair = input.slice(1..3);
        assert!(pair.try_cast::<u32>().is_none() && input.slice(0..2).try_cast::<u32>().is_some());
        out.fill(|i| pair[i]);
    }
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&[1.0, 2.0, 3.0].map(f16::from_f32))?, device.zeros(2)?);
        device.launch(copy_pair, Launch::Blocks(1), (&input, &mut out))?;
        assert_holds(device, &out, [2.0, 3.0].map(f16::from_f32))
    });
}

#[test]
fn shared_bytes_follow_the_kernels_own_element_type() {
    #[kernel]
    fn traces<T: DeviceCopy + Into<f32>>(
        block: Block<64>,
        input: Global<[T]>,
        out: Output<[f32]>,
        room: DynShared<f32>,
    ) {
        let wide = room.init(|i| input[i].into());
        let wide = block.sync(&wide);
        out.chunk(block, 4).1.fill(|m| wide[9 * m] + wide[9 * m + 4] + wide[9 * m + 8]);
    }
    on_each_device(|device| {
        let (input, mut out) = (device.upload(&Vec::from_iter((0..36_u8).map(f16::from)))?, device.zeros(4)?);
        device.launch(traces::<f16>, Launch::Blocks(1), (&input, &mut out, SharedLen(36)))?;
        assert_holds(device, &out, [12.0, 39.0, 66.0, 93.0])
    });
}
