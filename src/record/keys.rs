//! Serialized keys on their way to the job's comparator.

use crate::record::Padded;

/// Enough for a call into Java to cost nothing, few enough for its objects to stay in the cache.
const FULL_COUNT: usize = 4096;
const FULL_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Keys {
    pub bytes: Vec<u8>,
    pub ends: Vec<i32>,
    last: (u128, usize),
}

impl Keys {
    #[inline(always)]
    pub fn push(&mut self, key: Padded) {
        key.append_to(&mut self.bytes);
        self.ends.push(self.bytes.len() as i32);
    }

    /// Pushes `key` unless it is the last one again, which no comparator needs to look at. Not to
    /// be mixed with `push`.
    #[inline(always)]
    pub fn push_if_new(&mut self, key: Padded) {
        // The start of the last key is kept apart: reading back what was just stored would stall.
        let last = std::mem::replace(&mut self.last, (key.head(), key.len()));
        let repeated = last == self.last
            && !self.ends.is_empty()
            && (key.len() <= 16 || self.get(self.count() - 1) == key.get());
        if !repeated {
            self.push(key);
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        let start = self.ends[..index].last().map_or(0, |&end| end as usize);
        &self.bytes[start..self.ends[index] as usize]
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count() >= FULL_COUNT || self.bytes.len() >= FULL_BYTES
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    /// Keeps the last key, which is the neighbour of the next one.
    pub fn keep_last(&mut self) {
        let start = self.bytes.len() - self.get(self.count() - 1).len();
        self.bytes.drain(..start);
        self.ends.clear();
        self.ends.push(self.bytes.len() as i32);
    }
}

impl<K: AsRef<[u8]>> FromIterator<K> for Keys {
    fn from_iter<I: IntoIterator<Item = K>>(all: I) -> Self {
        let mut keys = Self::default();
        for key in all {
            keys.push(Padded::new(key.as_ref(), key.as_ref().len()));
        }
        keys
    }
}
