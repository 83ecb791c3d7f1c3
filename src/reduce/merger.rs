//! Merges runs into batches, and can take batches back if their order proves wrong.

use crate::base::Result;
use crate::merge::Picker;
use crate::record::{Cursor, Keys, PADDING, Shape};

/// Whole IFile records; or the start of one that is longer than a batch; or more of that one.
#[derive(Default)]
pub struct MergedBatch {
    bytes: Vec<u8>,
    len: usize,
    /// The records that start here, and how many of them were read from a file.
    pub records: u64,
    pub from_disk: u64,
    /// The rest is filled only while the order is a guess. Each key, less immediate repeats.
    pub keys: Keys,
    /// The next key of every run, which must not be below the last of `keys`.
    pub heads: Keys,
    /// The run of each record.
    sources: Vec<u16>,
}

impl MergedBatch {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

pub struct Merger {
    pub cursors: Vec<Cursor<'static>>,
    on_disk: Vec<bool>,
    batch_bytes: usize,
    picker: Box<dyn Picker>,
    guessed: bool,
    picked: Option<usize>,
    /// Whether some of the picked record is in an earlier batch.
    midway: bool,
}

impl Merger {
    /// Each cursor is at its first record, and comes with whether that is in a file. Several need
    /// [`Self::order_by`].
    pub fn new(runs: Vec<(Cursor<'static>, bool)>, batch_bytes: usize) -> Result<Self> {
        let (cursors, on_disk): (Vec<_>, _) = runs.into_iter().unzip();
        let picked = OnlyRun.first(&cursors)?;
        let picker = Box::new(OnlyRun);
        Ok(Self { cursors, on_disk, batch_bytes, picker, guessed: false, picked, midway: false })
    }

    pub fn order_by(&mut self, picker: Box<dyn Picker>, guessed: bool) -> Result<()> {
        (self.picker, self.guessed) = (picker, guessed);
        self.picked = self.picker.first(&self.cursors)?;
        Ok(())
    }

    /// Leaves the batch empty at the end.
    pub fn fill(&mut self, batch: &mut MergedBatch) -> Result<()> {
        batch.bytes.resize(self.batch_bytes + PADDING, 0);
        batch.keys.clear();
        batch.heads.clear();
        batch.sources.clear();
        (batch.len, batch.records, batch.from_disk) = (0, 0, 0);
        if !self.midway {
            if self.guessed {
                self.take_whole::<true>(batch)
            } else {
                self.take_whole::<false>(batch)
            }?;
        }
        if let (0, Some(run)) = (batch.len, self.picked) {
            self.take_piece(run, batch)?;
        }
        if batch.keys.count() > 0 {
            let others = |run: &usize| !self.midway || Some(*run) != self.picked;
            for cursor in (0..self.cursors.len()).filter(others).map(|run| &self.cursors[run]) {
                if cursor.in_record() {
                    batch.heads.push(cursor.key());
                }
            }
        }
        Ok(())
    }

    fn take_whole<const GUESSED: bool>(&mut self, batch: &mut MergedBatch) -> Result<()> {
        let (mut len, mut records, mut from_disk, mut picked) = (0, 0, 0, self.picked);
        while let Some(run) = picked {
            let cursor = &mut self.cursors[run];
            if len + cursor.left() > self.batch_bytes {
                break;
            }
            if GUESSED {
                batch.keys.push_if_new(cursor.key());
                batch.sources.push(run as u16);
            }
            len += cursor.take(&mut batch.bytes[len..])?;
            records += 1;
            from_disk += u64::from(self.on_disk[run]);
            cursor.advance()?;
            picked = self.picker.next(&self.cursors, run)?;
        }
        (batch.len, batch.records, batch.from_disk, self.picked) =
            (len, records, from_disk, picked);
        Ok(())
    }

    fn take_piece(&mut self, run: usize, batch: &mut MergedBatch) -> Result<()> {
        let cursor = &mut self.cursors[run];
        if !self.midway {
            (batch.records, batch.from_disk) = (1, self.on_disk[run].into());
            if self.guessed {
                batch.keys.push(cursor.key());
            }
        }
        batch.sources.push(run as u16);
        batch.len = cursor.take(&mut batch.bytes[..self.batch_bytes])?;
        self.midway = cursor.in_record();
        if !self.midway {
            cursor.advance()?;
            self.picked = self.picker.next(&self.cursors, run)?;
        }
        Ok(())
    }

    /// Returns the records of the latest batches to their runs. The first batch starts a record.
    /// Needs [`Self::order_by`] afterwards.
    pub fn take_back<'a>(&mut self, batches: impl Iterator<Item = &'a MergedBatch>) -> Result<()> {
        let mut returned = vec![Vec::new(); self.cursors.len()];
        for batch in batches {
            let mut rest = batch.bytes();
            for &run in &batch.sources {
                let shape = Shape::read(rest).filter(|_| batch.sources.len() > 1);
                let (record, after) = rest.split_at(shape.map_or(rest.len(), |shape| shape.end));
                returned[usize::from(run)].extend_from_slice(record);
                rest = after;
            }
        }
        self.midway = false;
        for (cursor, bytes) in self.cursors.iter_mut().zip(returned) {
            cursor.unread(bytes);
            cursor.advance()?;
        }
        Ok(())
    }
}

/// One run is in order whatever the order is.
struct OnlyRun;

impl Picker for OnlyRun {
    fn first(&mut self, cursors: &[Cursor]) -> Result<Option<usize>> {
        Ok(cursors.iter().position(Cursor::in_record))
    }

    fn next(&mut self, cursors: &[Cursor], _last: usize) -> Result<Option<usize>> {
        self.first(cursors)
    }
}
