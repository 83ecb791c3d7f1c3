//! A stable radix sort of entries by their prefix, most significant bits first.

use super::Entry;

/// Up to this many entries, insertion is cheaper than counting.
const INSERTION: usize = 8;

/// For fewer entries than this, clearing the largest table of buckets would be most of the work.
const FEW: usize = 128;

/// More buckets than this no longer fit the first-level cache while they are filled.
const MAX_BITS: u32 = 11;

/// `scratch` is at least as long as `entries`.
pub fn sort(entries: &mut [Entry], scratch: &mut [Entry]) {
    match entries.len() {
        len if len <= INSERTION => insertion_sort(entries),
        len if len < FEW => distribute::<{ 2 * FEW }>(entries, &mut scratch[..len]),
        len => distribute::<{ 1 << MAX_BITS }>(entries, &mut scratch[..len]),
    }
}

fn distribute<const BUCKETS: usize>(entries: &mut [Entry], scratch: &mut [Entry]) {
    let (mut min, mut max, mut sorted) = (u64::MAX, 0, true);
    for entry in entries.iter() {
        sorted &= entry.prefix >= max;
        (min, max) = (min.min(entry.prefix), max.max(entry.prefix));
    }
    if sorted {
        return;
    }
    // Spread the range that is in use over a few buckets for each entry: every two that share one
    // cost a mispredicted branch.
    let bits = (entries.len().ilog2() + 2).min(BUCKETS.ilog2());
    let shift = ((max - min).ilog2() + 1).saturating_sub(bits);
    let bucket = |entry: &Entry| ((entry.prefix - min) >> shift) as usize % BUCKETS;

    let mut ends = [0u32; BUCKETS];
    for entry in entries.iter() {
        ends[bucket(entry)] += 1;
    }
    let (mut total, mut largest) = (0, 0);
    for end in &mut ends[..1 << bits] {
        largest = largest.max(*end);
        total += std::mem::replace(end, total);
    }
    for entry in entries.iter() {
        let end = &mut ends[bucket(entry)];
        scratch[*end as usize] = *entry;
        *end += 1;
    }
    entries.copy_from_slice(scratch);
    if shift == 0 {
        return;
    }
    // Each stretch of small buckets is finished by one insertion sort.
    let (mut start, mut finished) = (0, 0);
    if largest as usize > INSERTION {
        for end in ends[..1 << bits].iter().map(|&end| end as usize) {
            if end - start > INSERTION {
                insertion_sort(&mut entries[finished..start]);
                sort(&mut entries[start..end], scratch);
                finished = end;
            }
            start = end;
        }
    }
    insertion_sort(&mut entries[finished..]);
}

#[inline]
fn insertion_sort(entries: &mut [Entry]) {
    for next in 1..entries.len() {
        let entry = entries[next];
        let mut at = next;
        while at > 0 && entries[at - 1].prefix > entry.prefix {
            entries[at] = entries[at - 1];
            at -= 1;
        }
        entries[at] = entry;
    }
}
