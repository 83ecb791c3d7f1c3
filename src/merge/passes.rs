//! The one driver of merge passes: it merges some runs ahead of the others when memory cannot hold
//! a reader for each of them at once.

use std::ops::Range;

use super::MAX_RUNS;
use crate::base::Result;

/// A sorted run that waits somewhere to be merged.
pub trait Input {
    /// What it costs to write it again, in bytes.
    fn size(&self) -> u64;

    /// The memory that it takes in a merge.
    fn reader_bytes(&self) -> usize;
}

/// Replaces neighbours with what `merge` makes of them, until one merge can take all the inputs in
/// `memory`. Inputs keep their order, and so do the records of identical keys.
pub fn narrow<T: Input>(
    inputs: &mut Vec<T>,
    memory: usize,
    mut merge: impl FnMut(Vec<T>) -> Result<T>,
) -> Result<()> {
    while let Some(group) = next_group(inputs, memory) {
        let merged = merge(inputs.drain(group.clone()).collect())?;
        inputs.insert(group.start, merged);
    }
    Ok(())
}

/// The neighbours to merge next, or `None` if one merge can take all the inputs.
pub fn next_group(inputs: &[impl Input], memory: usize) -> Option<Range<usize>> {
    // The hungriest reader has to be held at some time, however many passes there are. So it is
    // left out of the account, and one long key adds no pass.
    let readers = inputs.iter().map(Input::reader_bytes);
    let total = readers.clone().sum::<usize>() - readers.max()?;
    let (surplus_bytes, surplus_runs) =
        (total.saturating_sub(memory), inputs.len().saturating_sub(MAX_RUNS));
    if inputs.len() <= 2 || surplus_bytes + surplus_runs == 0 {
        return None;
    }
    // From each start, a group grows until it is full or saves enough. The best one rewrites the
    // fewest bytes for each byte of memory that it saves.
    let group_from = |start: usize| {
        let (mut size, mut hungriest) = (inputs[start].size(), inputs[start].reader_bytes());
        let (mut end, mut saved) = (start + 1, 0);
        for input in &inputs[end..inputs.len().min(start + MAX_RUNS)] {
            let saves = hungriest.min(input.reader_bytes());
            let enough = saved >= surplus_bytes && end - start > surplus_runs;
            if end - start >= 2 && (enough || saved + saves > memory) {
                break;
            }
            (end, size, saved) = (end + 1, size + input.size(), saved + saves);
            hungriest = hungriest.max(input.reader_bytes());
        }
        (start..end, size as f64 / saved.max(1) as f64)
    };
    // Groups that start near each other are much alike, so a few starts stand for all. Each moves
    // back over runs of its own size, which would otherwise be left between larger ones.
    const STARTS: usize = 64;
    let stride = inputs.len().div_ceil(STARTS);
    let groups = (0..inputs.len() - 1).step_by(stride).map(|start| {
        let earlier = inputs[..start].iter().rev().take(stride - 1);
        group_from(start - earlier.take_while(|it| it.size() < 2 * inputs[start].size()).count())
    });
    groups.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(group, _)| group)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Fake {
        ids: Vec<usize>,
        reader: usize,
    }

    impl Input for Fake {
        fn size(&self) -> u64 {
            self.ids.len() as u64
        }

        fn reader_bytes(&self) -> usize {
            self.reader
        }
    }

    /// Returns how many of the first runs were written again, each time counted.
    fn rewritten(readers: &[usize], memory: usize) -> usize {
        let fakes = readers.iter().enumerate().map(|(id, &reader)| Fake { ids: vec![id], reader });
        let (mut inputs, mut total) = (fakes.collect::<Vec<_>>(), 0);
        let fits = |group: &[Fake]| {
            let readers = group.iter().map(|fake| fake.reader);
            let needed = readers.clone().sum::<usize>() - readers.max().unwrap();
            group.len() <= 2 || (needed <= memory && group.len() <= MAX_RUNS)
        };
        let merge = |group: Vec<Fake>| {
            assert!(fits(&group));
            let reader = group.iter().map(|fake| fake.reader).max().unwrap();
            let ids: Vec<usize> = group.into_iter().flat_map(|fake| fake.ids).collect();
            total += ids.len();
            Ok(Fake { ids, reader })
        };
        narrow(&mut inputs, memory, merge).unwrap();
        assert!(fits(&inputs));
        assert!(inputs.into_iter().flat_map(|fake| fake.ids).eq(0..readers.len()));
        total
    }

    #[test]
    fn only_the_surplus_is_merged_early() {
        assert_eq!(rewritten(&[1; 10], 9), 0);
        assert_eq!(rewritten(&[1; 13], 9), 4);
        assert_eq!(rewritten(&[1; 100], 9), 100);
        assert_eq!(rewritten(&[1; MAX_RUNS + 5], usize::MAX), 6);
    }

    #[test]
    fn one_hungry_reader_adds_no_pass_and_many_are_not_held_together() {
        assert_eq!(rewritten(&[1000, 1, 1, 1, 1], 9), 0);
        assert!(rewritten(&[1000; 8], 9) >= 8);
    }

    #[test]
    fn many_runs_take_logarithmically_many_passes() {
        assert!(rewritten(&[1; 3000], 9) <= 3 * 3000);
    }
}
