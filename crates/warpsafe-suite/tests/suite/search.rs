//! The gallery's searches, against independent references.

use crate::harness::*;
use std::array::from_fn;
use warpsafe::prelude::*;
use warpsafe_examples::search;

#[test]
fn nearest_centroid() {
    let mut random = Random(1);
    let mut points = |len| random.many(len, |random| from_fn(|_| random.below(9) as f32));
    let (points, centroids): (Vec<search::Point>, _) = (points(300), points(13));
    let nearest = |point: &search::Point| {
        let distance = |label: &u32| {
            (0..8).map(|k| (point[k] - centroids[*label as usize][k]).powi(2) as u32).sum::<u32>()
        };
        (0..13).min_by_key(distance).unwrap()
    };
    on_each_device(|device| {
        let mut labels = device.zeros(300)?;
        let arguments = (&device.upload(&points)?, &device.upload(&centroids)?, &mut labels);
        device.launch(search::nearest_centroid, Launch::Threads(300), arguments)?;
        assert_holds(device, &labels, points.iter().map(nearest))
    });
}

#[test]
fn lower_bounds() {
    let queries = Vec::from_iter(0..300);
    for len in [0, 1, 77] {
        let mut keys = Random(2).many(len, |random| random.below(290));
        keys.sort_unstable();
        on_each_device(|device| {
            let mut ranks = device.zeros(300)?;
            let arguments = (&device.upload(&keys)?, &device.upload(&queries)?, &mut ranks);
            device.launch(search::lower_bounds, Launch::Threads(300), arguments)?;
            let below = |query| keys.iter().filter(|&key| key < query).count() as u32;
            assert_holds(device, &ranks, queries.iter().map(below))
        });
    }
}

#[test]
fn edit_distance() {
    let words = [*b"a kitten on mats", *b"a sitting on mat", *b"0123456789ABCDEF", *b"kitten on mats!!"];
    on_each_device(|device| {
        let mut distances = device.zeros(4)?;
        let arguments = (&device.upload(b"a kitten on mat")?, &device.upload(&words)?, &mut distances);
        device.launch(search::edit_distance, Launch::Threads(4), arguments)?;
        assert_holds(device, &distances, [1, 3, 16, 5])
    });
}
