//! The other things that a field's bytes may mean. Only the comparator can tell them apart.

use crate::order::{Case, Choice, Field};

/// Fields that take the same bytes as `field`, itself first.
pub fn variants(field: &Field) -> Vec<Field> {
    let others = match field {
        Field::Choice(choice) => return choice_variants(choice),
        Field::Int => vec![Field::Float, Field::LittleFloat],
        Field::Long => vec![Field::Double, Field::LittleDouble],
        Field::Zigzag => vec![Field::Varint],
        _ => vec![],
    };
    [vec![field.clone()], others].concat()
}

/// The most variants that a body has.
const BODY_VARIANTS: usize = 3;

/// Ways to rank a case, given its place among so many.
const RANKINGS: [fn(&Case, u8, u8) -> u8; 4] = [
    |case, _, _| case.rank,
    |case, _, _| u8::MAX - 1 - case.rank.min(u8::MAX - 1),
    // Bodies are ordered by value whatever their width, after or before the cases that have none.
    |case, place, count| if has_value(case) { count } else { place },
    |case, place, _| if has_value(case) { 0 } else { place + 1 },
];

fn has_value(case: &Case) -> bool {
    !matches!(case.body, Field::Constant { .. } | Field::Rest)
}

fn choice_variants(choice: &Choice) -> Vec<Field> {
    let cases = choice.cases();
    let bodies: Vec<_> = cases.iter().map(|case| variants(&case.body)).collect();
    let most_bodies = bodies.iter().map(Vec::len).max().unwrap_or(1).min(BODY_VARIANTS);
    // With one value among the cases, ranking them by value adds nothing.
    let rankings = if cases.iter().filter(|case| has_value(case)).count() > 1 { 4 } else { 2 };
    let mut fields = Vec::new();
    for variant in 0..most_bodies {
        for ranking in &RANKINGS[..rankings] {
            let varied =
                cases.iter().zip(&bodies).zip(0..=u8::MAX).map(|((case, bodies), place)| Case {
                    tag: case.tag,
                    rank: ranking(case, place, cases.len() as u8),
                    body: bodies.get(variant).unwrap_or(&case.body).clone(),
                });
            fields.push(varied.collect::<Vec<_>>().into());
        }
    }
    fields
}
