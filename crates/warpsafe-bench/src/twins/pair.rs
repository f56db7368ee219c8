//! Runs a kernel and its twin on equal data, compares their results, and times them.

use crate::peer::Peer;
use crate::{Result, timing};
use cudarc::driver::{CudaModule, CudaSlice, DevicePtr, LaunchArgs, LaunchConfig, PushKernelArg, result};
use std::cell::RefCell;
use std::sync::Arc;
use warpsafe::bits::{bytes_of, bytes_of_mut, zeroed};
use warpsafe::{Bits, Buffer, Device, Matrix, Shape};
use warpsafe_examples::compute::Filter;

/// Never a result, so that an element that one side did not write shows.
const POISON: u8 = 0xab;

const BALLAST_BYTES: usize = 1 << 30;
const LAUNCHES_IN_ONE_CLEAR: u32 = 32;

pub struct Bench {
    pub device: Device,
    pub peer: Peer,
    twins: Arc<CudaModule>,
    /// Clearing it keeps the GPU busy while the host queues the launches that are to be timed.
    ballast: RefCell<Pair<[u8]>>,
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
    Word(u32),
    Float(f32),
    Filter(&'a Filter),
    /// Not an argument: before each launch, this buffer gets a copy of another, or zeros.
    Refill(&'a CudaSlice<u8>, Option<&'a CudaSlice<u8>>),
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

fn agree([ours, theirs]: [Vec<u32>; 2], same: impl Fn(u32, u32) -> bool) -> Result<()> {
    match (0..ours.len()).find(|&i| !same(ours[i], theirs[i])) {
        Some(i) => Err(format!("word {i} is {:#x}, but the twin's is {:#x}", ours[i], theirs[i]).into()),
        None => Ok(()),
    }
}

impl Bench {
    pub fn new(device: Device, peer: Peer, source: &str) -> Result<Self> {
        let ballast =
            Pair { ours: device.zeros(BALLAST_BYTES)?, theirs: peer.stream.alloc_zeros(BALLAST_BYTES)? };
        Ok(Self { device, twins: peer.compile(source)?, peer, ballast: ballast.into() })
    }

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
        let mut poison = vec![zeroed(); len];
        bytes_of_mut(&mut poison).fill(POISON);
        self.pair(&poison)
    }

    /// Each side's result, as words.
    fn results<T: Shape<Elem: Bits> + ?Sized>(&self, pair: &Pair<T>) -> Result<[Vec<u32>; 2]> {
        let (ours, theirs) = (self.device.download(&pair.ours)?, self.peer.stream.clone_dtoh(&pair.theirs)?);
        Ok([bytes_of(&ours), &theirs]
            .map(|bytes| bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()))
    }

    /// Where both sides do the same arithmetic in the same order, the results are equal bit for bit.
    pub fn compare<T: Shape<Elem: Bits> + ?Sized>(&self, pair: &Pair<T>) -> Result<()> {
        agree(self.results(pair)?, |ours, theirs| ours == theirs)
    }

    /// For floats that pass through each side's own math library.
    pub fn compare_closely<T: Shape<Elem: Bits> + ?Sized>(
        &self,
        pair: &Pair<T>,
        tolerance: f32,
    ) -> Result<()> {
        agree(self.results(pair)?, |ours, theirs| {
            (f32::from_bits(ours) - f32::from_bits(theirs)).abs() <= tolerance
        })
    }

    pub fn compare_in_any_order(&self, pair: &Pair<[f32]>) -> Result<()> {
        let mut results = self.results(pair)?;
        results.iter_mut().for_each(|words| words.sort_unstable());
        agree(results, |ours, theirs| ours == theirs)
    }

    pub fn race(
        &self,
        mut ours: impl FnMut(&Device) -> std::result::Result<(), warpsafe::Error>,
        twin: Twin,
        work: Work,
    ) -> Result<Measured> {
        let function = self.twins.load_function(twin.name)?;
        let mut launch: LaunchArgs = self.peer.stream.launch_builder(&function);
        let (stream, mut refill) = (&self.peer.stream, None);
        for argument in twin.arguments {
            match argument {
                Argument::Buffer(buffer) => _ = launch.arg(*buffer),
                Argument::Size(size) => _ = launch.arg(size),
                Argument::Word(word) => _ = launch.arg(word),
                Argument::Float(float) => _ = launch.arg(float),
                Argument::Filter(filter) => _ = launch.arg(*filter),
                Argument::Refill(to, from) => {
                    refill =
                        Some((to.device_ptr(stream).0, from.map(|from| from.device_ptr(stream).0), to.len()));
                }
            }
        }
        let grid_dim = (twin.grid.0 as u32, twin.grid.1 as u32, 1);
        let shape = LaunchConfig { grid_dim, block_dim: (twin.block, 1, 1), shared_mem_bytes: 0 };
        // SAFETY: each case passes what its twin declares, and refills a buffer from one of its size.
        let mut theirs = || unsafe {
            match refill {
                Some((to, Some(from), bytes)) => {
                    result::memcpy_dtod_async(to, from, bytes, stream.cu_stream())?
                }
                Some((to, None, bytes)) => result::memset_d8_async(to, 0, bytes, stream.cu_stream())?,
                None => {}
            }
            Ok(launch.launch(shape).map(drop)?)
        };
        let (ballast, clears) =
            (&mut *self.ballast.borrow_mut(), |runs: u32| 0..runs / LAUNCHES_IN_ONE_CLEAR);
        let [ours_us, peer_us] = timing::side_by_side([
            &mut |runs| {
                clears(runs).try_for_each(|_| self.device.clear(&mut ballast.ours))?;
                Ok(self.device.time(|| (0..runs).try_for_each(|_| ours(&self.device)))?)
            },
            &mut |runs| {
                clears(runs).try_for_each(|_| stream.memset_zeros(&mut ballast.theirs))?;
                self.peer.time(runs, &mut theirs)
            },
        ])?;
        Ok(Measured { ours_us, peer_us, floor_us: self.peer.floor_us(work.bytes, work.flops) })
    }
}
