//! Products and attention on tensor cores. The factors are small whole numbers, so every order of adding gives the same sum.

use crate::harness::{Random, Result, assert_close, assert_holds, assert_mentions};
use crate::{for_cases, poisoned};
use half::{bf16, f16};
use warpsafe::prelude::*;
use warpsafe_tensor::attention::{attention, plain_row};
use warpsafe_tensor::gemm;

/// Rows, depth and columns.
type Sides = (usize, usize, usize);

const SMALL: &[Sides] =
    &[(0, 8, 8), (8, 8, 0), (3, 0, 5), (1, 1, 1), (70, 130, 37), (3, 2050, 5), (0, 2050, 5)];
const LARGE: &[Sides] = &[
    (128, 64, 256),
    (16, 4096, 1024),
    (257, 1001, 515),
    (1000, 72, 1528),
    (1500, 136, 1100),
    (4100, 200, 4360),
    (9000, 24, 40),
    (1000, 136, 1000),
    (1500, 72, 2100),
    (4000, 264, 4040),
    (100, 9000, 150),
];

struct Problem<T: Bits> {
    a: Buffer<Matrix<T>>,
    b: Buffer<Matrix<T>>,
    c: Buffer<Matrix<T>>,
    sums: Vec<f32>,
}

fn problem<T: Bits>(
    device: &Device,
    random: &mut Random,
    (m, k, n): Sides,
    round: fn(f32) -> T,
) -> Result<Problem<T>> {
    let (a, b, mut sums) = (random.whole_floats(m * k), random.whole_floats(k * n), vec![0.0; m * n]);
    for (at, x) in a.iter().enumerate() {
        sums[at / k * n..][..n].iter_mut().zip(&b[at % k * n..]).for_each(|(sum, y)| *sum += x * y);
    }
    let upload = |values: Vec<f32>, rows, cols| {
        device.upload(&Vec::from_iter(values.into_iter().map(round)))?.into_matrix(rows, cols)
    };
    Ok(Problem {
        a: upload(a, m, k)?,
        b: upload(b, k, n)?,
        c: poisoned(device, m * n)?.into_matrix(m, n)?,
        sums,
    })
}

#[test]
fn gemm_multiplies_any_sides() {
    for_cases(SMALL, LARGE, |device, algo, random, sides| {
        let Problem { a, b, mut c, sums } = problem(device, random, sides, bf16::from_f32)?;
        algo.gemm(&a, &b, &mut c)?;
        assert_holds(device, &c, sums.into_iter().map(bf16::from_f32))
    });
}

#[test]
fn an_epilogue_gets_the_value_of_its_column() {
    for_cases(SMALL, LARGE, |device, algo, random, sides @ (.., n)| {
        let Problem { a, b, mut c, sums } = problem(device, random, sides, f16::from_f32)?;
        let (columns, floor) = (random.many(n, |random| (random.float(), random.below(9) as i8)), -3.0);
        let epilogue = move |sum: f32, (scale, bias): (f32, i8)| (sum * scale + f32::from(bias)).max(floor);
        algo.gemm_fused(&a, &b, &device.upload(&columns)?, epilogue, &mut c)?;
        assert_holds(
            device,
            &c,
            sums.iter().enumerate().map(|(i, &sum)| f16::from_f32(epilogue(sum, columns[i % n]))),
        )
    });
}

#[test]
fn gemm_names_an_argument_that_does_not_fit() {
    for_cases(&[()], &[], |device, algo, _, ()| {
        let matrix = |rows, cols| device.zeros::<bf16>(rows * cols)?.into_matrix(rows, cols);
        let (a, b) = (matrix(2, 3)?, matrix(3, 4)?);
        assert_mentions(algo.gemm(&a, &a, &mut matrix(2, 3)?).unwrap_err(), &["`b`", "2 x 3", "3 x 3"]);
        assert_mentions(algo.gemm(&a, &b, &mut matrix(4, 2)?).unwrap_err(), &["`c`", "2 x 4"]);
        Ok(())
    });
}

#[test]
fn each_step_of_the_book_multiplies() {
    for_cases(&[(20, 70, 24)], &LARGE[..4], |device, _, random, sides| {
        let Problem { a, b, mut c, sums } = problem(device, random, sides, bf16::from_f32)?;
        macro_rules! check {
            ($($kernel:ident $cols:ident)*) => {$(
                device.clear(&mut c)?;
                device.launch(gemm::$kernel, c.tiles(128, gemm::$cols), (&a, &b, &mut c))?;
                assert_holds(device, &c, sums.iter().copied().map(bf16::from_f32))?;
            )*};
        }
        check!(in_turn NARROW pipelined NARROW by_warpgroups WIDE in_roles WIDE);
        Ok(())
    });
}

macro_rules! attention_tests {
    ($($name:ident: $head:literal, $is_causal:literal;)*) => {$(
        #[test]
        fn $name() {
            for_cases(&[(0, 1), (131, 2)], &[(1, 2), (128, 3), (1000, 5), (300, 140)], |device, _, random, (len, heads)| {
                let cols = heads * $head;
                let [q, k, v] = [3.0, 3.0, 1.0].map(|size| random.many(len * cols, |random| bf16::from_f32(size * random.float())));
                let upload = |values: &[bf16]| device.upload(values)?.into_matrix(len, cols);
                let mut out = poisoned(device, len * cols)?.into_matrix(len, cols)?;
                attention::<$head, $is_causal>(device, [&upload(&q)?, &upload(&k)?, &upload(&v)?], &mut out)?;
                let found = Vec::from_iter(device.download(&out)?.into_iter().map(bf16::to_f32));
                for (at, found) in found.chunks($head).enumerate().step_by(len / 100 + 2) {
                    assert_close(found, &plain_row::<$head>([&q, &k, &v], cols, (at / heads, at % heads), $is_causal), 0.01);
                }
                Ok(())
            });
        }
    )*};
}
attention_tests! {
    attention_with_small_heads: 64, false;
    causal_attention_with_large_heads: 128, true;
}
