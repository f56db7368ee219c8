//! The gallery's pictures, against results that are known exactly.

use crate::harness::*;
use warpsafe::prelude::*;
use warpsafe_examples::graphics::{self, Sphere};

/// Interpolation keeps a plane a plane, up to the last row and column.
#[test]
fn resize() {
    let plane = |row: usize, col: usize| Vec4::new([row, col, row + col, 255 - col].map(|part| part as u8));
    let image = Vec::from_iter((0..19 * 35).map(|i| plane(i / 35 * 2, i % 35 * 2)));
    on_each_device(|device| {
        let image = device.upload(&image)?.into_matrix(19, 35)?;
        let mut out = device.zeros(38 * 70)?.into_matrix(38, 70)?;
        device.launch(graphics::resize, out.tiles(32, 32), (&image, &mut out))?;
        assert_holds(device, &out, (0..38 * 70).map(|i| plane((i / 70).min(36), (i % 70).min(68))))
    });
}

#[test]
fn trace() {
    let spheres = [([9.0, 0.0, 0.0], 1.0), ([5.0, 0.0, 0.0], 2.0), ([3.0, 10.0, 0.0], 5.0)];
    let spheres = spheres.map(|(centre, radius)| Sphere { centre, radius });
    let rays = [[2.0, 0.0, 0.0], [0.0, 4.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    on_each_device(|device| {
        let mut depths = device.zeros(4)?;
        let arguments = (&device.upload(&spheres)?, &device.upload(&rays)?, &mut depths);
        device.launch(graphics::trace, Launch::Threads(4), arguments)?;
        assert_holds(device, &depths, [3.0, 6.0, f32::INFINITY, f32::INFINITY])
    });
}
