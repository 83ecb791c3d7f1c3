//! Gathers a sorted buffer's records.

use super::Buffer;
use super::item::{GROUP_HEADER, Group, VALUE_LIST_HEADER, ValueList};
use crate::base::Result;
use crate::base::prefetch::prefetch;
use crate::fold::Op;
use crate::record::{self, MAX_HEADER, Padded, Run, vint};
use crate::sort::{Entry, PREFETCH_DISTANCE};

/// How far a buffer has been read.
#[derive(Default)]
pub struct Position {
    next_partition: usize,
    next: usize,
    partition_end: usize,
    /// How much of the next entry has been read: bytes of a plain record, or copies of a group's
    /// first record.
    done: usize,
    /// The list, and the place in it, of the next entry's next value.
    list: Option<(ValueList, usize)>,
}

impl Position {
    /// As [`Run::next_partition`].
    pub fn next_partition(&mut self, buffer: &Buffer) -> Option<u32> {
        let counts = &buffer.arena.counts;
        let partition = (self.next_partition..counts.len()).find(|&at| counts[at] > 0);
        self.next_partition = partition.map_or(counts.len(), |at| at + 1);
        self.partition_end += partition.map_or(0, |at| counts[at] as usize);
        partition.map(|at| at as u32)
    }

    /// As [`Run::read`].
    pub fn read(&mut self, buffer: &Buffer, out: &mut [u8]) -> usize {
        let (arena, entries) = (&buffer.arena.bytes[..], buffer.arena.sorted_entries());
        let mut gather = Gather { buffer, arena, entries, at: std::mem::take(self) };
        let len = gather.read(out);
        *self = gather.at;
        len
    }
}

pub struct BufferRun<'a>(&'a Buffer, Position);

impl<'a> BufferRun<'a> {
    pub fn new(buffer: &'a Buffer) -> Self {
        Self(buffer, Position::default())
    }
}

impl Run for BufferRun<'_> {
    fn next_partition(&mut self) -> Result<Option<u32>> {
        Ok(self.1.next_partition(self.0))
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        Ok(self.1.read(self.0, out))
    }
}

struct Gather<'a> {
    buffer: &'a Buffer,
    arena: &'a [u8],
    entries: &'a [Entry],
    at: Position,
}

impl Gather<'_> {
    fn read(&mut self, out: &mut [u8]) -> usize {
        let mut len = 0;
        while self.at.next < self.at.partition_end {
            self.prefetch_ahead();
            let (entry, out) = (self.entries[self.at.next], &mut out[len..]);
            let (offset, size) = (entry.offset as usize, entry.len as usize);
            let (written, complete) = if offset < self.buffer.plain_from {
                self.read_group(entry, out)
            } else if self.at.done == 0 && size <= out.len() {
                Padded::new(&self.arena[offset..], size).copy_to(out);
                (size, true)
            } else {
                self.read_plain_partly(entry, out)
            };
            len += written;
            if !complete {
                break;
            }
            (self.at.next, self.at.done) = (self.at.next + 1, 0);
        }
        len
    }

    /// Like the other readers of an entry, returns the bytes written and whether that was all.
    #[cold]
    fn read_plain_partly(&mut self, entry: Entry, out: &mut [u8]) -> (usize, bool) {
        let rest = &self.arena[entry.offset as usize..][self.at.done..entry.len as usize];
        let len = rest.len().min(out.len());
        out[..len].copy_from_slice(&rest[..len]);
        self.at.done += len;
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
        while self.at.done <= group.repeats(arena) {
            if len + first.len() > out.len() {
                return (len, false);
            }
            first.copy_to(&mut out[len..]);
            len += first.len();
            self.at.done += 1;
        }
        if self.at.list.is_none() && self.buffer.fold.is_none() {
            self.at.list = group.first_list(arena).map(start_of);
        }
        while let Some((list, mut at)) = self.at.list {
            let next = list.next(arena);
            if let Some(next) = next.filter(|_| at == list.0 + VALUE_LIST_HEADER) {
                (0..3).for_each(|line| prefetch(arena, next.0 + 64 * line));
            }
            while at < list.values_end(arena) {
                let (value_len, header) = vint::read(&arena[at..]).unwrap_or_default();
                let value = Padded::new(&arena[at + header..], value_len as usize);
                if len + MAX_HEADER + key.len() + value.len() > out.len() {
                    self.at.list = Some((list, at));
                    return (len, false);
                }
                len += record::write(&mut out[len..], key, value);
                at += header + value.len();
            }
            self.at.list = next.map(start_of);
        }
        (len, true)
    }

    #[inline]
    fn prefetch_ahead(&self) {
        if let Some(ahead) = self.entries.get(self.at.next + PREFETCH_DISTANCE) {
            let offset = ahead.offset as usize;
            ahead.prefetch(self.arena);
            if offset < self.buffer.plain_from {
                prefetch(self.arena, offset - GROUP_HEADER);
                // By now the header of a nearer group has arrived.
                let nearer = self.entries[self.at.next + PREFETCH_DISTANCE / 2].offset as usize;
                if nearer < self.buffer.plain_from && self.buffer.fold.is_none() {
                    prefetch(self.arena, Group(nearer).first_list(self.arena).map_or(0, |c| c.0));
                }
            }
        }
    }
}

fn start_of(list: ValueList) -> (ValueList, usize) {
    (list, list.0 + VALUE_LIST_HEADER)
}
