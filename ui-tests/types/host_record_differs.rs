//! The host has its own definition of the record, in which the vector lies at offset 4, not 16.

use warpsafe::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Record {
    id: i32,
    vector: Vec4<f32>,
}

#[derive(Clone, Copy, DeviceCopy)]
struct HostRecord {
    id: i32,
    vector: [f32; 4],
}

#[kernel]
fn sums(_: Block<32>, records: Global<[Record]>, out: Output<[f32]>) {
    out.fill(|i| records[i].id as f32 + records[i].vector.iter().sum::<f32>());
}

fn run(device: &Device, records: &Buffer<[HostRecord]>, out: &mut Buffer<[f32]>) {
    device.launch(sums, Launch::Threads(3), (records, out)).unwrap();
}

fn main() {}
