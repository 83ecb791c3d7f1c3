//! Gathers a sorted buffer's records.

use super::Buffer;
use super::item::{CHUNK_HEADER, Chunk, GROUP_HEADER, Group};
use crate::error::Result;
use crate::fold::Op;
use crate::prefetch::prefetch;
use crate::record::{self, MAX_HEADER, Padded};
use crate::run::Run;
use crate::sort::{Entry, PREFETCH_DISTANCE};
use crate::vint;

pub struct BufferRun<'a> {
    buffer: &'a Buffer,
    arena: &'a [u8],
    entries: &'a [Entry],
    next_partition: usize,
    next: usize,
    partition_end: usize,
    /// How much of the next entry has been read: bytes of a plain record, or copies of a group's
    /// first record.
    done: usize,
    /// The chunk, and the place in it, of the next entry's next value.
    chunk: Option<(Chunk, usize)>,
}

impl<'a> BufferRun<'a> {
    pub fn new(buffer: &'a Buffer) -> Self {
        let (arena, entries) = (&buffer.arena.bytes[..], buffer.arena.sorted_entries());
        Self {
            buffer,
            arena,
            entries,
            next_partition: 0,
            next: 0,
            partition_end: 0,
            done: 0,
            chunk: None,
        }
    }

    /// Like the other readers of an entry, returns the bytes written and whether that was all.
    #[cold]
    fn read_plain_piece(&mut self, entry: Entry, out: &mut [u8]) -> (usize, bool) {
        let rest = &self.arena[entry.offset as usize..][self.done..entry.len as usize];
        let len = rest.len().min(out.len());
        out[..len].copy_from_slice(&rest[..len]);
        self.done += len;
        (len, len == rest.len())
    }

    #[inline]
    fn read_group(&mut self, entry: Entry, out: &mut [u8]) -> (usize, bool) {
        let (arena, group) = (self.arena, Group(entry.offset as usize));
        let first = Padded::new(&arena[group.0..], entry.len as usize);
        let key = entry.key(arena);
        if let Some(fold) = self.buffer.fold.filter(|fold| fold.op != Op::First) {
            let fits = MAX_HEADER + key.len() + vint::MAX_LEN <= out.len();
            return (if fits { fold.write_record(out, key, group.state(arena)) } else { 0 }, fits);
        }
        let mut len = 0;
        while self.done <= group.repeats(arena) {
            if len + first.len() > out.len() {
                return (len, false);
            }
            first.copy_to(&mut out[len..]);
            len += first.len();
            self.done += 1;
        }
        if self.chunk.is_none() && self.buffer.fold.is_none() {
            self.chunk = group.first_chunk(arena).map(start_of);
        }
        while let Some((chunk, mut at)) = self.chunk {
            let next = chunk.next(arena);
            if let Some(next) = next.filter(|_| at == chunk.0 + CHUNK_HEADER) {
                (0..3).for_each(|line| prefetch(arena, next.0 + 64 * line));
            }
            while at < chunk.values_end(arena) {
                let (value_len, header) = vint::read(&arena[at..]).unwrap_or_default();
                let value = Padded::new(&arena[at + header..], value_len as usize);
                if len + MAX_HEADER + key.len() + value.len() > out.len() {
                    self.chunk = Some((chunk, at));
                    return (len, false);
                }
                len += record::write(&mut out[len..], key, value);
                at += header + value.len();
            }
            self.chunk = next.map(start_of);
        }
        (len, true)
    }

    #[inline]
    fn prefetch_ahead(&self) {
        if let Some(ahead) = self.entries.get(self.next + PREFETCH_DISTANCE) {
            let offset = ahead.offset as usize;
            ahead.prefetch(self.arena);
            if offset < self.buffer.plain_from {
                prefetch(self.arena, offset - GROUP_HEADER);
                // By now the header of a nearer group has arrived.
                let nearer = self.entries[self.next + PREFETCH_DISTANCE / 2].offset as usize;
                if nearer < self.buffer.plain_from && self.buffer.fold.is_none() {
                    prefetch(self.arena, Group(nearer).first_chunk(self.arena).map_or(0, |c| c.0));
                }
            }
        }
    }
}

fn start_of(chunk: Chunk) -> (Chunk, usize) {
    (chunk, chunk.0 + CHUNK_HEADER)
}

impl Run for BufferRun<'_> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        let counts = &self.buffer.arena.counts;
        let partition = (self.next_partition..counts.len()).find(|&at| counts[at] > 0);
        self.next_partition = partition.map_or(counts.len(), |at| at + 1);
        self.partition_end += partition.map_or(0, |at| counts[at] as usize);
        Ok(partition.map(|at| at as u32))
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut len = 0;
        while self.next < self.partition_end {
            self.prefetch_ahead();
            let (entry, out) = (self.entries[self.next], &mut out[len..]);
            let (offset, size) = (entry.offset as usize, entry.len as usize);
            let (written, complete) = if offset < self.buffer.plain_from {
                self.read_group(entry, out)
            } else if self.done == 0 && size <= out.len() {
                Padded::new(&self.arena[offset..], size).copy_to(out);
                (size, true)
            } else {
                self.read_plain_piece(entry, out)
            };
            len += written;
            if !complete {
                break;
            }
            (self.next, self.done) = (self.next + 1, 0);
        }
        Ok(len)
    }
}
