//! The buffers and shared allocations that a block can reach.

use super::shadow::{PAGE_BYTES, Page};
use std::any::Any;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};
use warpsafe_device::executor::{Memory, NUMBERS, Site};

pub struct Region {
    pub start: usize,
    pub bytes: usize,
    pub element_bytes: usize,
    cols: usize,
    /// 0 for a line.
    pub pitch: usize,
    pub name: Name,
    /// Nothing races on memory that is only read, so that has none.
    pub pages: Option<Box<[Mutex<Page>]>>,
}

pub enum Name {
    /// The kernel's first, second, ... buffer.
    Buffer(usize),
    Shared(Site),
}

impl Region {
    fn new(memory: &Memory, name: Name) -> Self {
        let &Memory { element_bytes, cols, pitch, .. } = memory;
        let bytes = bytes_of(memory);
        let pages =
            memory.is_writable.then(|| (0..bytes.div_ceil(PAGE_BYTES)).map(|_| Mutex::default()).collect());
        Self {
            start: memory.start.addr(),
            bytes,
            element_bytes: element_bytes.max(1),
            cols,
            pitch,
            name,
            pages,
        }
    }

    fn is(&self, memory: &Memory) -> bool {
        (self.start, self.bytes, self.pitch) == (memory.start.addr(), bytes_of(memory), memory.pitch)
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.name, Name::Shared(_))
    }

    /// The gaps between a buffer's rows are not the kernel's.
    #[inline]
    pub fn holds(&self, offset: usize, bytes: usize) -> bool {
        let is_in_row =
            || offset % (self.pitch * self.element_bytes) + bytes <= self.cols * self.element_bytes;
        offset < self.bytes
            && bytes <= self.bytes - offset
            && (self.pitch <= self.cols || self.is_shared() || is_in_row())
    }

    /// Such as "element (2, 3) of the kernel's buffer 1".
    pub fn element_at(&self, offset: usize) -> String {
        let index = (offset as isize).div_euclid(self.element_bytes as isize);
        let place = match self.pitch as isize {
            0 => index.to_string(),
            pitch => format!("({}, {})", index.div_euclid(pitch), index.rem_euclid(pitch)),
        };
        match self.name {
            Name::Buffer(number) => format!("element {place} of the kernel's buffer {number}"),
            Name::Shared(site) => format!("element {place} of the shared memory allocated at {site}"),
        }
    }

    pub fn size(&self) -> String {
        match self.pitch {
            0 => self.cols.to_string(),
            pitch => format!("{} x {}", self.bytes.div_ceil(pitch * self.element_bytes), self.cols),
        }
    }
}

fn bytes_of(&Memory { rows, cols, pitch, element_bytes, ref shared, .. }: &Memory) -> usize {
    let last_row = if shared.is_some() { cols.max(pitch) } else { cols };
    rows.checked_sub(1).map_or(0, |before| before * pitch + last_row) * element_bytes
}

/// Those of a launch, in the order of the kernel's parameters.
#[derive(Default)]
pub struct Buffers(Mutex<Vec<Arc<Region>>>);

/// What keeps shared memory.
type Owner = Option<Weak<dyn Any>>;

/// Those of one block.
#[derive(Default)]
pub struct Regions {
    known: Vec<(u32, Arc<Region>, Owner)>,
    last_number: u32,
}

impl Regions {
    pub fn register(&mut self, memory: &Memory, buffers: &Buffers) -> u32 {
        if memory.shared.is_some() {
            self.known.retain(|(.., lease)| is_alive(lease));
        }
        if let Some((number, ..)) = self.known.iter().find(|(_, region, _)| region.is(memory)) {
            return *number;
        }
        let region = match memory.shared {
            Some((_, site)) => Region::new(memory, Name::Shared(site)).into(),
            None => {
                let mut all = buffers.0.lock().unwrap();
                all.iter().find(|region| region.is(memory)).cloned().unwrap_or_else(|| {
                    let region = Arc::new(Region::new(memory, Name::Buffer(all.len() + 1)));
                    all.push(region.clone());
                    region
                })
            }
        };
        let mut unused = (self.last_number..).map(|last| last % NUMBERS as u32 + 1);
        self.last_number =
            unused.find(|new| self.known.iter().all(|(old, ..)| old != new)).expect("few are alive");
        self.known.push((self.last_number, region, memory.shared.map(|(lease, _)| Rc::downgrade(lease))));
        self.last_number
    }

    /// `None` once the memory has been dropped.
    #[inline]
    pub fn numbered(&self, number: u32) -> Option<&Region> {
        let (_, region, lease) = self.known.iter().rfind(|(known, ..)| *known == number)?;
        is_alive(lease).then_some(region)
    }

    /// The memory that can be written at `address`.
    pub fn at(&self, address: usize) -> Option<&Region> {
        let alive = self.known.iter().filter(|(.., lease)| is_alive(lease)).map(|(_, region, _)| &**region);
        alive
            .filter(|region| region.pages.is_some())
            .find(|region| address.wrapping_sub(region.start) < region.bytes)
    }
}

#[inline]
fn is_alive(lease: &Owner) -> bool {
    lease.as_ref().is_none_or(|lease| lease.strong_count() > 0)
}
