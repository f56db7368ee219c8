//! Runs a kernel and its twin on equal data, compares their results, and times them.

use crate::peer::Peer;
use crate::{Result, timing};
use cudarc::driver::{CudaSlice, LaunchArgs, LaunchConfig, PushKernelArg};
use warpsafe::{Bits, Buffer, Device, Matrix, Shape};

/// Never a result, so that an element that one side did not write shows.
const POISON: u8 = 0xab;

pub struct Bench {
    pub device: Device,
    pub peer: Peer,
}

pub struct Measured {
    pub ours_us: f64,
    pub peer_us: f64,
    pub floor_us: f64,
}

/// The same data in a buffer of ours and in one of the twin's.
pub struct Pair<T: Shape + ?Sized> {
    pub ours: Buffer<T>,
    pub theirs: CudaSlice<u8>,
}

impl<T: Bits> Pair<[T]> {
    pub fn matrix(self, rows: usize, cols: usize) -> Result<Pair<Matrix<T>>> {
        Ok(Pair { ours: self.ours.into_matrix(rows, cols)?, theirs: self.theirs })
    }
}

/// An argument of a twin.
pub enum Argument<'a> {
    Buffer(&'a CudaSlice<u8>),
    Size(usize),
}

/// A launch of a twin.
pub struct Twin<'a> {
    pub name: &'static str,
    pub grid: (usize, usize),
    pub block: u32,
    pub arguments: &'a [Argument<'a>],
}

/// The least that a case must move and compute.
pub struct Work {
    pub bytes: usize,
    pub flops: usize,
}

fn bytes_of<T: Bits>(data: &[T]) -> &[u8] {
    // SAFETY: `Bits` has no padding.
    unsafe { std::slice::from_raw_parts(data.as_ptr().cast(), size_of_val(data)) }
}

impl Bench {
    pub fn pair<T: Bits>(&self, data: &[T]) -> Result<Pair<[T]>> {
        Ok(Pair { ours: self.device.upload(data)?, theirs: self.peer.stream.clone_htod(bytes_of(data))? })
    }

    pub fn random<T: Bits>(
        &self,
        len: usize,
        mut value: impl FnMut(&mut fastrand::Rng) -> T,
    ) -> Result<Pair<[T]>> {
        let mut random = fastrand::Rng::with_seed(fastrand::u64(..));
        self.pair(&(0..len).map(|_| value(&mut random)).collect::<Vec<_>>())
    }

    pub fn poisoned<T: Bits>(&self, len: usize) -> Result<Pair<[T]>> {
        let mut poison = std::mem::MaybeUninit::<T>::uninit();
        // SAFETY: any bytes are valid `Bits`.
        let poison = unsafe {
            poison.as_mut_ptr().write_bytes(POISON, 1);
            poison.assume_init()
        };
        self.pair(&vec![poison; len])
    }

    /// Both sides do the same arithmetic in the same order, so their results must be equal bit for bit.
    pub fn compare<T: Shape<Elem: Bits> + ?Sized>(&self, pair: &Pair<T>) -> Result<()> {
        let (ours, theirs) = (self.device.download(&pair.ours)?, self.peer.stream.clone_dtoh(&pair.theirs)?);
        match bytes_of(&ours).iter().zip(&theirs).position(|(ours, theirs)| ours != theirs) {
            Some(byte) => {
                Err(format!("the results differ at element {}", byte / size_of::<T::Elem>()).into())
            }
            None => Ok(()),
        }
    }

    pub fn race(
        &self,
        mut ours: impl FnMut(&Device) -> std::result::Result<(), warpsafe::Error>,
        twin: Twin,
        work: Work,
    ) -> Result<Measured> {
        let function = self.peer.module.load_function(twin.name)?;
        let mut launch: LaunchArgs = self.peer.stream.launch_builder(&function);
        for argument in twin.arguments {
            match argument {
                Argument::Buffer(buffer) => launch.arg(*buffer),
                Argument::Size(size) => launch.arg(size),
            };
        }
        let grid_dim = (twin.grid.0 as u32, twin.grid.1 as u32, 1);
        let shape = LaunchConfig { grid_dim, block_dim: (twin.block, 1, 1), shared_mem_bytes: 0 };
        let [ours_us, peer_us] = timing::side_by_side([
            &mut |runs| Ok(self.device.time(|| (0..runs).try_for_each(|_| ours(&self.device)))?),
            // SAFETY: each case passes what its twin declares.
            &mut |runs| self.peer.time(runs, || Ok(unsafe { launch.launch(shape) }.map(drop)?)),
        ])?;
        Ok(Measured { ours_us, peer_us, floor_us: self.peer.floor_us(work.bytes, work.flops) })
    }
}
