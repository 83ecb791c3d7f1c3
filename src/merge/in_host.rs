//! A merge whose order comes from the job's comparator, many keys to a call.

use super::Picker;
use crate::cursor::Cursor;
use crate::error::Result;
use crate::host::Host;
use crate::order::Keys;

pub struct HostMerge<'a> {
    host: &'a dyn Host,
    keys: Keys,
    /// The sources of which the host holds no key.
    hungry: std::ops::Range<usize>,
    picks: std::vec::IntoIter<i32>,
}

impl<'a> HostMerge<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, keys: Keys::default(), hungry: 0..0, picks: Default::default() }
    }

    pub fn start(&mut self, sources: usize) -> Result<()> {
        (self.hungry, self.picks) = (0..sources, Default::default());
        self.host.start_merge(sources)
    }

    /// The source of the next key. `feed` supplies a source's next keys: at least one unless it
    /// has ended.
    #[inline]
    pub fn pick(&mut self, mut feed: impl FnMut(usize, &mut Keys)) -> Result<Option<usize>> {
        if self.picks.len() == 0 {
            for source in std::mem::take(&mut self.hungry) {
                self.keys.clear();
                feed(source, &mut self.keys);
                self.picks = self.host.feed_merge(&self.keys)?.into_iter();
            }
            if let Some(&last) = self.picks.as_slice().last() {
                self.hungry = last as usize..last as usize + 1;
            }
        }
        Ok(self.picks.next().map(|source| source as usize))
    }
}

impl Picker for HostMerge<'_> {
    fn first(&mut self, cursors: &[Cursor]) -> Result<Option<usize>> {
        self.start(cursors.len())?;
        self.next(cursors, 0)
    }

    #[inline]
    fn next(&mut self, cursors: &[Cursor], _last: usize) -> Result<Option<usize>> {
        self.pick(|run, keys| cursors[run].keys_ahead().for_each(|key| keys.push(key)))
    }
}
