//! A tournament over the runs' current keys that mostly compares integers, without branches.

use super::Picker;
use crate::base::Result;
use crate::order::sort_key::{Scratch, SortKeys, common_prefix};
use crate::record::{Cursor, Padded};

/// From the top: four zero bits, [`NODE_BYTES`] of a sort key, their number (one more if it goes
/// on), and the run.
type Node = i128;

const NODE_BYTES: usize = 13;
const LEN_BITS: u32 = 4;
const RUN_BITS: u32 = 16;
const EXHAUSTED: Node = Node::MAX >> RUN_BITS << RUN_BITS;

/// Of the bytes that all current keys share, this many stay in the nodes, as later keys will
/// soon differ in them.
const KEPT_SHARED: usize = 5;
const MAX_SKIPPED: usize = 256;

/// After this many undecided matches for each run, it pays to look for more bytes to skip.
const TIES_PER_RUN: usize = 64;

pub struct LoserTree<K> {
    keys: K,
    /// The winner, then the loser of each match; match `n` feeds match `n / 2`.
    nodes: Vec<Node>,
    winners: Vec<Node>,
    scratch: Vec<Scratch>,
    /// What every current sort key starts with, and nodes leave out.
    skipped: Vec<u8>,
    ties: usize,
}

impl<K: SortKeys> LoserTree<K> {
    pub fn new(keys: K) -> Self {
        Self {
            keys,
            nodes: Vec::new(),
            winners: Vec::new(),
            scratch: Vec::new(),
            skipped: Vec::new(),
            ties: 0,
        }
    }

    #[inline(always)]
    fn sort_key<'a>(&'a self, cursors: &'a [Cursor], run: usize) -> Padded<'a> {
        self.keys.view(cursors[run].key(), &self.scratch[run])
    }

    #[inline]
    fn node(&self, sort_key: Padded, run: usize) -> Node {
        let rest = if K::FIXED { sort_key } else { sort_key.skip(self.skipped.len()) };
        let len = rest.len().min(NODE_BYTES + 1);
        let bytes = (rest.head() >> (128 - 8 * NODE_BYTES)) as Node;
        bytes << (LEN_BITS + RUN_BITS) | (len << RUN_BITS | run) as Node
    }

    /// The winner and the loser.
    #[inline]
    fn play(&mut self, cursors: &[Cursor], a: Node, b: Node) -> (Node, Node) {
        if !K::FIXED && goes_on(a) & ((a ^ b) >> RUN_BITS == 0) {
            return if self.wins_tie(cursors, run_of(a), run_of(b)) { (a, b) } else { (b, a) };
        }
        // Arithmetic, because every other way to write this is compiled to a branch.
        let swap = (a ^ b) & (b.wrapping_sub(a) >> 127);
        (a ^ swap, b ^ swap)
    }

    #[inline(never)]
    fn wins_tie(&mut self, cursors: &[Cursor], a: usize, b: usize) -> bool {
        self.ties += 1;
        let rest = |run| self.sort_key(cursors, run).skip(self.skipped.len() + NODE_BYTES).get();
        (rest(a), a) < (rest(b), b)
    }

    #[cold]
    fn rebuild(&mut self, cursors: &[Cursor]) -> Option<usize> {
        let runs = cursors.len();
        let live = (0..runs).filter(|&run| cursors[run].in_record());
        let sort_keys = live.map(|run| self.sort_key(cursors, run).first(MAX_SKIPPED).get());
        let shared = sort_keys.reduce(|a, b| &a[..common_prefix(a, b)]).filter(|_| !K::FIXED);
        let shared = shared.unwrap_or_default();
        self.skipped = shared[..shared.len().saturating_sub(KEPT_SHARED)].to_vec();

        // With every run at the same depth, the loop over the matches is predictable.
        let leaves = runs.next_power_of_two();
        self.nodes.resize(leaves, 0);
        self.winners.resize(2 * leaves, EXHAUSTED);
        for (run, cursor) in cursors.iter().enumerate() {
            self.winners[leaves + run] = if cursor.in_record() {
                self.node(self.sort_key(cursors, run), run)
            } else {
                EXHAUSTED
            };
        }
        for at in (1..leaves).rev() {
            (self.winners[at], self.nodes[at]) =
                self.play(cursors, self.winners[2 * at], self.winners[2 * at + 1]);
        }
        (self.nodes[0], self.ties) = (self.winners[1], 0);
        winner(self.nodes[0])
    }
}

#[inline]
fn run_of(node: Node) -> usize {
    node as u16 as usize
}

#[inline]
fn goes_on(node: Node) -> bool {
    (node as usize >> RUN_BITS) % (1 << LEN_BITS) == NODE_BYTES + 1
}

#[inline]
fn winner(node: Node) -> Option<usize> {
    (node != EXHAUSTED).then(|| run_of(node))
}

impl<K: SortKeys> Picker for LoserTree<K> {
    fn first(&mut self, cursors: &[Cursor]) -> Result<Option<usize>> {
        self.scratch.resize_with(cursors.len(), Scratch::default);
        for (cursor, scratch) in cursors.iter().zip(&mut self.scratch) {
            if cursor.in_record() {
                self.keys.prepare(cursor.key(), scratch);
            }
        }
        Ok(self.rebuild(cursors))
    }

    #[inline]
    fn next(&mut self, cursors: &[Cursor], last: usize) -> Result<Option<usize>> {
        let mut node = EXHAUSTED;
        if cursors[last].in_record() {
            self.keys.prepare(cursors[last].key(), &mut self.scratch[last]);
            let sort_key = self.sort_key(cursors, last);
            let strays = !self.skipped.is_empty() && !sort_key.get().starts_with(&self.skipped);
            if !K::FIXED && (strays || self.ties > TIES_PER_RUN * cursors.len()) {
                return Ok(self.rebuild(cursors));
            }
            node = self.node(sort_key, last);
            // The same key from the same run wins the same matches.
            if node == self.nodes[0] && !goes_on(node) {
                return Ok(Some(last));
            }
        }
        let mut at = (self.nodes.len() + last) / 2;
        while at > 0 {
            (node, self.nodes[at]) = self.play(cursors, node, self.nodes[at]);
            at /= 2;
        }
        self.nodes[0] = node;
        Ok(winner(node))
    }
}
