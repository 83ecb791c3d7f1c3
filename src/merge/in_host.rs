//! A merge whose order comes from the job's comparator, many keys to a call.

use std::sync::Arc;

use super::Picker;
use crate::base::{MIB, Result};
use crate::host::{Comparator, KeyMerge};
use crate::record::{Cursor, Keys};

/// What the keys of all runs together take of the host's heap, unless single keys are longer.
const HOST_BYTES: usize = 2 * MIB;

pub struct HostMerge {
    merge: Box<dyn KeyMerge>,
    keys: Keys,
    /// The sources of which the host holds no key.
    hungry: std::ops::Range<usize>,
    picks: std::vec::IntoIter<i32>,
}

impl HostMerge {
    pub fn start(comparator: &dyn Comparator, sources: usize) -> Result<Self> {
        let merge = comparator.start_merge(sources)?;
        Ok(Self { merge, keys: Keys::default(), hungry: 0..sources, picks: Default::default() })
    }

    /// The source of the next key. `feed` supplies a source's next keys: at least one unless it
    /// has ended.
    #[inline]
    pub fn pick(&mut self, mut feed: impl FnMut(usize, &mut Keys)) -> Result<Option<usize>> {
        if self.picks.len() == 0 {
            for source in std::mem::take(&mut self.hungry) {
                self.keys.clear();
                feed(source, &mut self.keys);
                self.picks = self.merge.feed(&self.keys)?.into_iter();
            }
            if let Some(&last) = self.picks.as_slice().last() {
                self.hungry = last as usize..last as usize + 1;
            }
        }
        Ok(self.picks.next().map(|source| source as usize))
    }
}

/// Starts one [`HostMerge`] for each partition.
pub struct HostPicker {
    comparator: Arc<dyn Comparator>,
    merge: Option<HostMerge>,
}

impl HostPicker {
    pub fn new(comparator: Arc<dyn Comparator>) -> Self {
        Self { comparator, merge: None }
    }
}

impl Picker for HostPicker {
    fn first(&mut self, cursors: &[Cursor]) -> Result<Option<usize>> {
        // Ending the last merge first lets the host use its arrays again.
        self.merge = None;
        self.merge = Some(HostMerge::start(&*self.comparator, cursors.len())?);
        self.next(cursors, 0)
    }

    #[inline]
    fn next(&mut self, cursors: &[Cursor], _last: usize) -> Result<Option<usize>> {
        let Some(merge) = &mut self.merge else { return Ok(None) };
        merge.pick(|run, keys| {
            for key in cursors[run].keys_ahead() {
                keys.push(key);
                if keys.bytes.len() + size_of_val(&keys.ends[..]) >= HOST_BYTES / cursors.len() {
                    break;
                }
            }
        })
    }
}
