//! Kernels that are bound by arithmetic.

use std::array::from_fn;
use std::f32::consts::PI;
use warpsafe::fast;
use warpsafe::prelude::*;

/// A position, and a mass as the fourth element.
pub type Body = Vec4<f32>;

/// Keeps the pull of a body on itself finite.
pub const SOFTENING: f32 = 1e-4;

/// The acceleration of each body under the gravity of all. Barriers: 2 for each tile.
#[kernel]
pub fn n_body(block: Block<256>, bodies: Global<[Body]>, accelerations: Output<[Vec4<f32>]>) {
    let me = bodies.get_or(block.grid().thread(), Body::default());
    let mut pull = [0.0; 3];
    for start in (0..bodies.len()).step_by(256) {
        let tile = block.shared::<[Body; 256]>(|i| bodies.get_or(start + i, Body::default()));
        for other in block.sync(&tile).iter() {
            let way: [f32; 3] = from_fn(|k| other[k] - me[k]);
            let nearness = fast::rsqrt(way.iter().fold(SOFTENING, |sum, d| d.mul_add(*d, sum)));
            let strength = other[3] * nearness * nearness * nearness;
            pull = from_fn(|k| way[k].mul_add(strength, pull[k]));
        }
    }
    accelerations.set(Thread, Vec4::new([pull[0], pull[1], pull[2], 0.0]));
}

/// Weights for [`convolve`].
pub type Filter = [[f32; 5]; 5];

/// A 5 x 5 filter over an image, with zeros outside it. Barriers: 1.
#[kernel]
pub fn convolve(
    block: Block<256>,
    filter: Constant<Filter>,
    image: Global<Matrix<f32>>,
    out: Output<Matrix<f32>>,
) {
    let ((top, left), out) = out.tile::<32, 32, _>(block);
    let tile = block.shared::<Tile<f32, 36, 36>>(|(r, c)| {
        image.get_or(((top + r).wrapping_sub(2), (left + c).wrapping_sub(2)), 0.0)
    });
    let tile = block.sync(&tile);
    out.fill(|(r, c)| {
        let mut sum = 0.0;
        for (i, weights) in filter.iter().enumerate() {
            for (j, weight) in weights.iter().enumerate() {
                sum = weight.mul_add(tile[(r + i, c + j)], sum);
            }
        }
        sum
    });
}

/// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
fn normal(d: f32) -> f32 {
    let k = 1.0 / d.abs().mul_add(0.231_641_9, 1.0);
    let series = [1.330_274_5, -1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_54];
    let tail = k * series.into_iter().fold(0.0, |sum: f32, term| sum.mul_add(k, term));
    let tail = tail * (-0.5 * d * d).exp() * (1.0 / (2.0 * PI).sqrt());
    if d > 0.0 { 1.0 - tail } else { tail }
}

/// The prices of a European call and put, from each option's price, strike and years.
#[kernel]
pub fn black_scholes(
    _: Block<256>,
    rate: f32,
    volatility: f32,
    options: Global<[[f32; 3]]>,
    prices: Output<[Vec2<f32>]>,
) {
    prices.fill(|i| {
        let [price, strike, years] = options[i];
        let spread = volatility * years.sqrt();
        let d = ((price / strike).ln() + (rate + 0.5 * volatility * volatility) * years) / spread;
        let (first, second, discounted) = (normal(d), normal(d - spread), strike * (-rate * years).exp());
        Vec2::new([price * first - discounted * second, discounted * (1.0 - second) - price * (1.0 - first)])
    });
}

/// The steps until each point escapes, up to `limit`, over the square from -2 - 1.25i to 0.5 + 1.25i.
#[kernel]
pub fn mandelbrot(block: Block<256>, limit: u32, out: Output<Matrix<u32>>) {
    let scale = 2.5 / out.cols() as f32;
    let ((top, left), out) = out.tile::<8, 32, _>(block);
    out.fill(|(r, c)| {
        let (re, im) = (((left + c) as f32).mul_add(scale, -2.0), ((top + r) as f32).mul_add(scale, -1.25));
        let (mut x, mut y, mut steps) = (0.0_f32, 0.0_f32, 0);
        while steps < limit && x.mul_add(x, y * y) <= 4.0 {
            (x, y) = (x.mul_add(x, y.mul_add(-y, re)), (x + x).mul_add(y, im));
            steps += 1;
        }
        steps
    });
}

/// The first 32 bits of the fraction of the `degree`th root of each of the first `N` primes.
const fn prime_roots<const N: usize>(degree: u32) -> [u32; N] {
    let (mut roots, mut found, mut candidate) = ([0; N], 0, 2_u128);
    while found < N {
        let mut divisor = 2;
        while candidate % divisor != 0 {
            divisor += 1;
        }
        if divisor == candidate {
            let (mut root, mut bit) = (0_u128, 1 << 36);
            while bit != 0 {
                root += if (root + bit).pow(degree) <= candidate << (32 * degree) { bit } else { 0 };
                bit >>= 1;
            }
            (roots[found], found) = (root as u32, found + 1);
        }
        candidate += 1;
    }
    roots
}

/// SHA-256's first state.
pub const SHA_START: [u32; 8] = prime_roots(2);
/// SHA-256's round constants.
pub const SHA_ROUNDS: [u32; 64] = prime_roots(3);

/// The SHA-256 of messages that are each one padded block, as big-endian words.
#[kernel]
pub fn sha256(_: Block<128>, blocks: Global<[[Vec4<u32>; 4]]>, digests: Output<[[Vec4<u32>; 2]]>) {
    let rotations = |x: u32, a, b| x.rotate_right(a) ^ x.rotate_right(b);
    let add = |words: &[u32]| words.iter().fold(0, |sum: u32, &word| sum.wrapping_add(word));
    digests.fill(|i| {
        let block = blocks[i];
        let mut w: [u32; 16] = from_fn(|k| block[k / 4][k % 4]);
        let mut state = SHA_START;
        for (round, constant) in SHA_ROUNDS.into_iter().enumerate() {
            let at = |back: usize| (round + 16 - back) % 16;
            if round >= 16 {
                let (x, y) = (w[at(15)], w[at(2)]);
                w[at(0)] =
                    add(&[w[at(16)], rotations(x, 7, 18) ^ x >> 3, w[at(7)], rotations(y, 17, 19) ^ y >> 10]);
            }
            let [a, b, c, d, e, f, g, h] = state;
            let first =
                add(&[h, rotations(e, 6, 11) ^ e.rotate_right(25), e & f ^ !e & g, constant, w[at(0)]]);
            let second = add(&[rotations(a, 2, 13) ^ a.rotate_right(22), a & b ^ a & c ^ b & c]);
            state = [add(&[first, second]), a, b, c, add(&[d, first]), e, f, g];
        }
        from_fn(|half| Vec4::from_fn(|k| add(&[state[4 * half + k], SHA_START[4 * half + k]])))
    });
}
