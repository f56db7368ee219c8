//! The gallery's arithmetic kernels, against independent references.

use crate::harness::*;
use crate::listing;
use warpsafe::compiled;
use warpsafe::prelude::*;
use warpsafe_examples::compute;

#[test]
fn n_body() {
    let bodies = Random(1).many(300, |random| Vec4::from_fn(|_| random.float()));
    let pull = |me: &compute::Body, k: usize| -> f64 {
        let of = |other: &compute::Body| {
            let way = [0, 1, 2].map(|k| f64::from(other[k] - me[k]));
            way[k] * f64::from(other[3]) / (way.iter().map(|d| d * d).sum::<f64>() + 1e-4).powf(1.5)
        };
        bodies.iter().map(of).sum()
    };
    on_each_device(|device| {
        let mut out = device.zeros(300)?;
        device.launch(compute::n_body, Launch::Threads(300), (&device.upload(&bodies)?, &mut out))?;
        let found = Vec::from_iter(device.download(&out)?.iter().flat_map(|a| [a[0], a[1], a[2]]));
        assert_close(
            &found,
            &Vec::from_iter(bodies.iter().flat_map(|me| [0, 1, 2].map(|k| pull(me, k)))),
            5e-3,
        );
        Ok(())
    });
}

#[test]
fn convolve() {
    let (rows, cols, mut random) = (37_usize, 70_usize, Random(2));
    let (image, weights) = (random.whole_floats(rows * cols), random.whole_floats(25));
    let filter: compute::Filter = std::array::from_fn(|i| std::array::from_fn(|j| weights[5 * i + j]));
    let pixel = |r: usize, c: usize| if r < rows && c < cols { image[r * cols + c] } else { 0.0 };
    let expected = |i: usize| {
        (0..25)
            .map(|k| {
                weights[k] * pixel((i / cols + k / 5).wrapping_sub(2), (i % cols + k % 5).wrapping_sub(2))
            })
            .sum()
    };
    on_each_device(|device| {
        let (input, mut out) = (
            device.upload(&image)?.into_matrix(rows, cols)?,
            device.zeros(rows * cols)?.into_matrix(rows, cols)?,
        );
        device.launch(compute::convolve, out.tiles(32, 32), (&filter, &input, &mut out))?;
        assert_holds(device, &out, (0..rows * cols).map(expected))
    });
}

/// The usual textbook figures: at the money, for a year, at 5% interest and 20% volatility.
#[test]
fn black_scholes() {
    on_each_device(|device| {
        let mut prices = device.zeros(1)?;
        let options = device.upload(&[[100.0, 100.0, 1.0]])?;
        device.launch(compute::black_scholes, Launch::Threads(1), (0.05, 0.2, &options, &mut prices))?;
        assert_close(&*device.download(&prices)?[0], &[10.4506, 5.5735], 1e-3);
        Ok(())
    });
}

#[test]
fn mandelbrot() {
    on_each_device(|device| {
        let mut out = device.zeros(100)?.into_matrix(10, 10)?;
        device.launch(compute::mandelbrot, out.tiles(8, 32), (50, &mut out))?;
        let steps = device.download(&out)?;
        // The real axis from -2 to 0.25 lies in the set. -2 - 1.25i leaves at once, and 0.25 + i in 4 steps.
        assert_eq!((&steps[50..60], steps[0], steps[99]), (&[50; 10][..], 1, 4));
        Ok(())
    });
}

/// The digest of "abc", from FIPS 180.
#[test]
fn sha256() {
    let mut block = [Vec4::splat(0); 4];
    (block[0][0], block[3][3]) = (0x6162_6380, 24);
    let digest = [
        [0xba78_16bf, 0x8f01_cfea, 0x4141_40de, 0x5dae_2223],
        [0xb003_61a3, 0x9617_7a9c, 0xb410_ff61, 0xf200_15ad],
    ];
    on_each_device(|device| {
        let mut digests = device.zeros(130)?;
        device.launch(
            compute::sha256,
            Launch::Threads(130),
            (&device.upload(&[block; 130])?, &mut digests),
        )?;
        assert_holds(device, &digests, [digest.map(Vec4::new); 130])
    });
    assert_eq!(listing::opcodes(compiled(compute::sha256), &["ld.local", "st.local"]), [""; 0]);
}
