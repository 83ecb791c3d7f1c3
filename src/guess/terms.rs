//! Fits terms to the comparator's verdicts, given where the keys' fields of varying length lie.
//!
//! A term can come next if it gets none of the undecided pairs wrong. The one that decides most is
//! the likeliest to be the real one.

use std::cmp::Reverse;

use super::candidates::{Candidate, LONG_FIELD, Slot, candidates};
use super::evidence::{Evidence, Judge, Trial};
use crate::order::{Field, Order, Term};

/// An order over `layout` that agrees with all evidence, if one is found within the limit.
pub fn fit(
    layout: &[Field],
    evidence: &Evidence,
    judge: &mut Judge,
    work_limit: usize,
) -> Option<Order> {
    let slots = Slot::all(layout, evidence.keys());
    let mut candidates = candidates(&slots);
    let (mut undecided, mut chosen) = (evidence.ordered.clone(), Vec::<Candidate>::new());
    while !undecided.is_empty() {
        let mut best = None;
        let previous = chosen.last().map(Candidate::place);
        for (index, candidate) in candidates.iter().enumerate() {
            if judge.work > work_limit {
                return None;
            }
            let trial = candidate.trial(&slots);
            let agreement = judge.agreement(trial, &undecided);
            let Some(agreement) = agreement.filter(|it| it.undecided.len() < undecided.len())
            else {
                continue;
            };
            // Among equals, fields are mostly compared in the order in which they are written.
            let merit = (
                !judge.tells_apart(trial, &evidence.tied),
                Reverse(agreement.undecided.len()),
                Some(candidate.place()) > previous,
            );
            if best.as_ref().is_none_or(|(best, _, _)| merit > *best) {
                best = Some((merit, index, agreement));
            }
        }
        let (_, index, agreement) = best?;
        let mut next = candidates.remove(index);
        candidates.retain(|other| !other.conflicts_with(&next));
        next.term.descending = agreement.descending;
        undecided = agreement.undecided;
        chosen.push(next);
    }
    let mut order = assemble(&slots, &chosen);
    add_spare_terms(&mut order, evidence, judge);
    Some(order)
}

/// Cuts the gaps where the chosen terms lie.
fn assemble(slots: &[Slot], chosen: &[Candidate]) -> Order {
    let mut terms: Vec<Term> = chosen.iter().map(|candidate| candidate.term).collect();
    let mut fields = Vec::new();
    let filler = |len: usize| (len > 0).then_some(Field::Fixed { len: len as u16 });
    for (number, slot) in slots.iter().enumerate() {
        let mut inside: Vec<usize> =
            (0..chosen.len()).filter(|&at| chosen[at].slot == number).collect();
        inside.sort_by_key(|&at| chosen[at].offset);
        // Where the fields so far end in the slot, unless they have taken all of it.
        let mut end = Some(0);
        for at in inside {
            let Candidate { offset, field, .. } = &chosen[at];
            if let Some(start) = end {
                fields.extend(filler(offset - start));
                fields.push(field.clone());
                end = field.width().map(|width| offset + width);
            }
            terms[at].field = fields.len() - 1;
        }
        match (end, slot.field.width()) {
            (Some(end), Some(width)) => fields.extend(filler(width - end)),
            (Some(end), None) if slot.keys.iter().any(|key| key.len() > end) => {
                fields.push(slot.field.clone());
            }
            (Some(_), None) if *slot.field != Field::Rest => fields.push(slot.field.clone()),
            _ => {}
        }
    }
    Order { fields, terms }
}

/// Short fields that no pair needed may yet break ties that the evidence lacks, most likely in the
/// order in which they are written. Those that the comparator was seen to ignore are left out.
fn add_spare_terms(order: &mut Order, evidence: &Evidence, judge: &mut Judge) {
    let Order { fields, terms } = order;
    for (number, slot) in Slot::all(fields, evidence.keys()).iter().enumerate() {
        let trial =
            Trial { field: slot.field, term: Term::natural(0), keys: &slot.keys, offset: 0 };
        let is_spare = terms.iter().all(|term| term.field != number)
            && slot.keys.iter().all(|key| key.len() <= LONG_FIELD)
            && slot.keys.array_windows().any(|&[a, b]| !a.equals(b))
            && !judge.tells_apart(trial, &evidence.tied);
        if is_spare {
            // Bytes just after a number may be the end of it.
            let goes_on = |term: &&Term| {
                term.field + 1 == number
                    && fields[term.field].width().is_some()
                    && slot.keys.iter().all(|key| key.len() < size_of::<u32>())
            };
            let descending = terms.last().filter(goes_on).is_some_and(|term| term.descending);
            terms.push(Term { descending, ..Term::natural(number) });
        }
    }
}
