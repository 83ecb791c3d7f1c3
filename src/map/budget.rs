//! How a map task's memory is divided, and how that follows what the container has left.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::intake::BATCHES;
use super::spec::{MapSpec, Memory};
use crate::base::process::{Footprint, Gauge};
use crate::base::{KIB, MIB, Result, lock};
use crate::buffer::{MAX_CAPACITY, Meter};
use crate::codec::Codec;
use crate::host::{Files, Heap};
use crate::ifile::OUTPUT_BLOCK;
use crate::io::pipe::BLOCKS;
use crate::spill::{self, Limits, Parking};

/// Sorting slows down as a buffer outgrows the caches, so a large budget makes more buffers.
const GOOD_BUFFER: usize = 64 * MIB;

/// With only two, one thread stands idle whenever the other has one buffer and the next is full.
const MIN_BUFFERS: usize = 3;
const MAX_BUFFERS: usize = 8;

/// Each buffer has to hold a batch, with its entries.
const LEAST_FOR_BUFFERS: usize = MIB;

/// Memory is measured after this many bytes have passed, or this much time.
const LOOK_AFTER_BYTES: usize = 4 * MIB;
pub const LOOK_AFTER: Duration = Duration::from_millis(100);

/// A task with less output than this holds too little to be worth a look.
const FIRST_LOOK_AFTER_BYTES: usize = 256 * KIB;

/// Blocks are as large as leaves a merge room for about 200 spills, since each read opens a file.
const SPILL_BLOCKS_IN_MEMORY: usize = 224;

/// Keeps a chunk and its Java array header within a power of two, the size of a G1 region.
const ARRAY_HEADER: usize = 64;

pub struct Budget {
    memory: Memory,
    pub buffers: usize,
    /// Batches, blocks in the pipe, and tables by partition.
    working: usize,
    pub meter: Arc<Meter>,
    pub parking: Arc<Parking>,
    files: Arc<dyn Files>,
    /// What may be used at present.
    native: AtomicUsize,
    /// What the buffers have given up for records that are too large for them.
    ceded: AtomicUsize,
    bytes_since_look: AtomicUsize,
    watch: Mutex<Watch>,
}

struct Watch {
    gauge: Option<Gauge>,
    looked: Instant,
    /// Of the heap, by the record that the host is serializing.
    lent: usize,
}

impl Budget {
    pub fn new(spec: &MapSpec, heap: Arc<dyn Heap>, files: Arc<dyn Files>) -> Result<Self> {
        let memory = spec.memory;
        let most_for_buffers = memory.most_native.min(memory.wanted / 2);
        let buffers = (most_for_buffers / GOOD_BUFFER)
            .clamp(MIN_BUFFERS, MAX_BUFFERS)
            .max(memory.most_native.div_ceil(MAX_CAPACITY));
        // A run wastes half a chunk, and the parking holds some tens of runs at most.
        let chunk = (memory.wanted / 64).next_power_of_two().clamp(16 * KIB, MIB) - ARRAY_HEADER;
        let gauge = memory.container.map(Gauge::new);
        let budget = Self {
            memory,
            buffers,
            working: working_memory(spec, buffers),
            meter: Arc::default(),
            parking: Parking::new(Limits::default(), chunk, heap),
            files,
            native: memory.most_native.into(),
            ceded: AtomicUsize::new(0),
            bytes_since_look: (LOOK_AFTER_BYTES - FIRST_LOOK_AFTER_BYTES).into(),
            watch: Mutex::new(Watch { gauge, looked: Instant::now(), lent: 0 }),
        };
        budget.limit_parking(0)?;
        Ok(budget)
    }

    /// What the buffers may hold together, and after them the readers of a merge. They get about
    /// half of all memory, since a parked run is more compact than a buffer.
    pub fn for_buffers(&self) -> usize {
        let Memory { wanted, heap, .. } = self.memory;
        let native = self.native.load(Relaxed);
        let share = (native.saturating_sub(self.working)).min((native + heap) / 2);
        // Where native memory holds all that is wanted, the parking keeps two fifths of it.
        let share = share.min(wanted / 5 * 3);
        share.saturating_sub(self.ceded.load(Relaxed)).max(share / 8).max(LEAST_FOR_BUFFERS)
    }

    /// Whether it is the container that limits native memory.
    pub fn is_tight(&self) -> bool {
        self.native.load(Relaxed) < self.memory.wanted
    }

    pub fn buffer_capacity(&self) -> usize {
        self.for_buffers() / self.buffers
    }

    pub fn spill_block(&self) -> usize {
        (self.for_buffers() / SPILL_BLOCKS_IN_MEMORY).clamp(32 * KIB, 256 * KIB)
    }

    /// How many spills one merge can take.
    pub fn merge_width(&self) -> usize {
        self.for_buffers() / spill::reader_bytes(self.spill_block())
    }

    pub fn peak(&self) -> Limits {
        let parked = self.parking.peak();
        Limits { native: self.meter.peak() + parked.native + self.working, heap: parked.heap }
    }

    /// Notes that `bytes` have passed, and looks at the container if that is due. Returns the
    /// number of bytes that it had to move to files.
    pub fn follow_container(&self, bytes: usize) -> Result<u64> {
        if self.memory.container.is_none() {
            return Ok(0);
        }
        let passed = self.bytes_since_look.fetch_add(bytes, Relaxed) + bytes;
        let Ok(mut watch) = self.watch.try_lock() else { return Ok(0) };
        if passed < LOOK_AFTER_BYTES && watch.looked.elapsed() < LOOK_AFTER {
            return Ok(0);
        }
        self.bytes_since_look.store(0, Relaxed);
        watch.looked = Instant::now();
        let (buffers, fixed) =
            (self.meter.now(), (self.parking.held().native + self.working) as u64);
        let own = Footprint {
            resident: buffers.resident + fixed,
            virtual_size: buffers.virtual_size + fixed,
        };
        let room = watch.gauge.as_mut().map_or(usize::MAX, |gauge| gauge.room_for(own));
        let now = self.native.load(Relaxed);
        // Each change empties the buffers, so it goes an eighth further than it must, and is
        // reversed only when the room has doubled.
        if room >= now && room / 2 < now {
            return Ok(0);
        }
        let native = (room / 8 * 7).min(self.memory.most_native).max(self.memory.least_native);
        self.native.store(native, Relaxed);
        self.limit_parking(watch.lent)
    }

    /// Has the next [`Self::follow_container`] look.
    pub fn look_soon(&self) {
        if self.meter.peak() > FIRST_LOOK_AFTER_BYTES {
            self.bytes_since_look.store(LOOK_AFTER_BYTES, Relaxed);
        }
    }

    /// Leaves `bytes` of the heap that stock would have taken to a large record in the host.
    /// Returns the number of bytes that it had to move to files.
    pub fn lend_heap(&self, bytes: usize) -> Result<u64> {
        let mut watch = lock(&self.watch);
        watch.lent = bytes;
        self.limit_parking(bytes)
    }

    /// Has the buffers, which are empty, give up what the parking lacks for a record of this size.
    /// The parking gets it when its limits are next set.
    pub fn cede_to_parking(&self, size: usize) {
        // Blocks' headers and the unused end of a chunk take well under a sixteenth.
        let lacking = (size + size / 16).saturating_sub(self.parking.room());
        self.ceded.fetch_add(lacking, Relaxed);
    }

    fn limit_parking(&self, lent: usize) -> Result<u64> {
        let Memory { wanted, heap, most_heap, .. } = self.memory;
        let native = self.native.load(Relaxed);
        let heap = if native < self.memory.most_native { most_heap } else { heap };
        let limits = Limits {
            native: native.saturating_sub(self.working + self.for_buffers()).min(wanted),
            heap: heap.min(most_heap.saturating_sub(lent)),
        };
        self.parking.set_limits(limits, &*self.files)
    }
}

fn working_memory(spec: &MapSpec, buffers: usize) -> usize {
    let per_block = match spec.codec {
        Codec::None => OUTPUT_BLOCK,
        // libdeflate's tables take three times a block.
        Codec::Deflate { .. } => 5 * OUTPUT_BLOCK,
        _ => 2 * OUTPUT_BLOCK,
    };
    // Twice its size in bytes, and about its size in frames. The combiner has one batch more.
    let batches = (BATCHES + 1) * 3 * spec.batch_bytes;
    // A count in each buffer, and a range and a cursor for each of the two threads that sort.
    let per_partition = size_of::<u32>() * (buffers + 2 * 3);
    batches + BLOCKS * per_block + per_partition * spec.partitions as usize
}
