//! Kernels that make pictures.

use std::array::from_fn;
use warpsafe::prelude::*;

/// Red, green, blue and alpha.
pub type Pixel = Vec4<u8>;

/// Scales `image` to the size of `out` by bilinear interpolation. The top left corners coincide.
#[kernel]
pub fn resize(block: Block<256>, image: Global<Matrix<Pixel>>, out: Output<Matrix<Pixel>>) {
    let (down, across) = (image.rows() as f32 / out.rows() as f32, image.cols() as f32 / out.cols() as f32);
    let neighbours = |at: f32, len: usize| (at as usize, (at as usize + 1).min(len - 1), at.fract());
    let mix = |a: f32, b: f32, part: f32| (b - a).mul_add(part, a);
    let ((top, left), out) = out.tile::<32, 32, _>(block);
    out.fill(|(r, c)| {
        let (above, below, y) = neighbours((top + r) as f32 * down, image.rows());
        let (before, after, x) = neighbours((left + c) as f32 * across, image.cols());
        let line = |row: usize| -> [f32; 4] {
            let (a, b) = (image[(row, before)], image[(row, after)]);
            from_fn(|k| mix(a[k].into(), b[k].into(), x))
        };
        let (upper, lower) = (line(above), line(below));
        Vec4::from_fn(|k| (mix(upper[k], lower[k], y) + 0.5) as u8)
    });
}

/// A ball in a scene.
#[derive(Clone, Copy, DeviceCopy, Bits)]
#[repr(C, align(16))]
pub struct Sphere {
    /// Where it is.
    pub centre: [f32; 3],
    /// How large it is.
    pub radius: f32,
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

impl Sphere {
    /// How far a ray from the origin goes before it enters. `direction` has length 1.
    fn hit(&self, direction: [f32; 3]) -> Option<f32> {
        let along = dot(self.centre, direction);
        let inside = along.mul_add(along, self.radius.mul_add(self.radius, -dot(self.centre, self.centre)));
        (inside >= 0.0).then(|| along - inside.sqrt()).filter(|&distance| distance > 0.0)
    }
}

/// The distance along each ray from the origin to the nearest sphere, or infinity.
#[kernel]
pub fn trace(_: Block<256>, spheres: Global<[Sphere]>, rays: Global<[[f32; 3]]>, depths: Output<[f32]>) {
    depths.fill(|i| {
        let scale = dot(rays[i], rays[i]).sqrt().recip();
        let direction = rays[i].map(|part| part * scale);
        spheres.iter().filter_map(|sphere| sphere.hit(direction)).fold(f32::INFINITY, f32::min)
    });
}
