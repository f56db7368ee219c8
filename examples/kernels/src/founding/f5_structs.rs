//! F5: each thread keeps a pointer to its four elements of dynamic shared memory in a struct.
//!
//! Behind a reference, the C++ pointer was taken for a global one. Its offset was computed by hand,
//! in the wrong unit and from the wrong index; here `mine` deals the elements.

use warpsafe::prelude::*;

struct Features<'a> {
    count: usize,
    ids: SharedMut<'a, [i32; 4]>,
}

#[inline(never)]
fn push(features: &mut Features, id: i32) {
    features.ids[features.count] = id;
    features.count += 1;
}

#[inline(never)]
fn newest(features: &Features) -> i32 {
    features.ids[features.count - 1]
}

#[inline(never)]
fn total(features: &Features) -> i32 {
    features.ids.iter().take(features.count).sum()
}

/// Every thread stores 7 in one device function and reads it back in another. Barriers: 1.
#[kernel]
pub fn features(block: Block<128>, out: Output<[i32]>, room: DynShared<[i32; 4]>) {
    let mut ids = room.init(|_| [0; 4]);
    let (_, ids) = block.sync(&mut ids).mine();
    let mut features = Features { count: 0, ids };
    push(&mut features, 7);
    out.set(Thread, newest(&features));
}

/// Thread `t` writes `4t`, ..., `4t + 3`, each in a different way. It outputs what it reads back
/// after each write, and then the total. Barriers: 1.
#[kernel]
pub fn features_four_ways(block: Block<128>, out: Output<[[i32; 5]]>, room: DynShared<[i32; 4]>) {
    let id = 4 * block.grid().thread().0 as i32;
    let mut ids = room.init(|_| [-1; 4]);
    let (_, ids) = block.sync(&mut ids).mine();

    let mut features = Features { count: 1, ids };
    features.ids[0] = id;
    let direct = newest(&features);

    let reference = &mut features;
    (reference.ids[1], reference.count) = (id + 1, 2);
    let borrowed = newest(reference);

    let mut features = Features { count: 3, ..features };
    features.ids[2] = id + 2;
    let moved = newest(&features);

    push(&mut features, id + 3);
    out.set(Thread, [direct, borrowed, moved, features.ids[3], total(&features)]);
}
