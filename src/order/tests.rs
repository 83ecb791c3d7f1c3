use super::*;
use crate::record::Padded;

fn normalized(order: &Order, key: &[u8]) -> Vec<u8> {
    // What follows a key must make no difference.
    let (padded, mut out) = ([key, &[0x5a; 32]].concat(), Vec::new());
    order.normalize(Padded::new(&padded, key.len()), &mut out);
    out
}

/// The keys ascend by the term and descend by its reverse, whatever a later term says.
fn assert_ascend(field: Field, term: Term, keys: &[impl AsRef<[u8]>]) {
    for descending in [false, true] {
        let terms = vec![Term { field: 1, descending, ..term }, Term::natural(0)];
        let order = Order { fields: vec![Field::Byte, field.clone()], terms };
        for pair in keys.array_windows().map(|[a, b]| [a.as_ref(), b.as_ref()]) {
            let [lower, upper] = if descending { [pair[1], pair[0]] } else { pair };
            let (lower, upper) = ([&[127], lower].concat(), [&[128], upper].concat());
            assert!(normalized(&order, &lower) < normalized(&order, &upper), "{order:?} {pair:?}");
        }
    }
}

fn reading(reading: Reading) -> Term {
    Term { reading, ..Term::natural(0) }
}

fn integers() -> Vec<i64> {
    let powers = (0..64).map(|shift| 1i64 << shift);
    let mut all: Vec<_> = powers
        .flat_map(|power| [power, power.wrapping_sub(1), !power, power.wrapping_neg()])
        .collect();
    all.sort_unstable();
    all.dedup();
    all
}

fn zigzag(number: i64) -> Vec<u8> {
    let (mut bits, mut out) = ((number << 1 ^ number >> 63) as u64, Vec::new());
    while bits >= 0x80 {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    out.push(bits as u8);
    out
}

#[test]
fn integers_of_every_length_are_ordered_by_value() {
    let encoded =
        |encode: fn(i64) -> Vec<u8>| integers().into_iter().map(encode).collect::<Vec<_>>();
    assert_ascend(Field::Long, Term::natural(0), &encoded(|number| number.to_be_bytes().into()));
    assert_ascend(
        Field::LittleLong,
        Term::natural(0),
        &encoded(|number| number.to_le_bytes().into()),
    );
    assert_ascend(Field::Zigzag, Term::natural(0), &encoded(zigzag));
    for bytes in encoded(zigzag) {
        let followed = [&bytes[..], &[0xff; 16]].concat();
        assert_eq!(Field::Zigzag.len(Padded::new(&followed, followed.len())), bytes.len());
    }
}

#[test]
fn floating_point_numbers_are_ordered_as_java_does() {
    let reals = [f32::NEG_INFINITY, -1.5, -0.0, 0.0, 1e-40, 2.0, f32::INFINITY, -f32::NAN];
    let term = Term::natural(0);
    assert_ascend(Field::Float, term, &reals.map(f32::to_be_bytes));
    assert_ascend(Field::LittleFloat, term, &reals.map(f32::to_le_bytes));
    assert_ascend(Field::Double, term, &reals.map(|real| f64::from(real).to_be_bytes()));
    assert_ascend(Field::LittleDouble, term, &reals.map(|real| f64::from(real).to_le_bytes()));
}

#[test]
fn strings_are_ordered_wherever_they_end_or_hold_a_zero() {
    let mut strings = Vec::new();
    for len in 0..35 {
        for end in [&[][..], &[0], &[0, 0], &[1], &[2], &[0xff]] {
            strings.push([&vec![b'a'; len][..], end].concat());
        }
    }
    strings.sort();
    assert_ascend(Field::Rest, Term::natural(0), &strings);
}

#[test]
fn strings_have_other_readings() {
    assert_ascend(Field::Rest, reading(Reading::Signed), &[&[0x80][..], &[0x81], &[0], &[0, 0x80]]);
    assert_ascend(Field::Rest, reading(Reading::CaseFolded), &["", "_", "a", "AB", "ac", "B"]);
    assert_ascend(
        Field::Rest,
        reading(Reading::Decimal),
        &[
            "-10",
            "-2.5",
            "-2",
            "-0",
            "0.1",
            "1",
            "1.5",
            "02",
            "3x",
            "10",
            "99999999999999",
            "100000000000000",
        ],
    );
    assert_ascend(Field::Tiny, reading(Reading::Raw), &["\x01z", "\x02aa"]);
}

#[test]
fn columns_are_found_in_strings_of_any_length() {
    for len in 0..40 {
        let long = "x".repeat(len);
        let text = format!("{long},second,{long}");
        let select =
            |columns: Columns| columns.select(Padded::new(text.as_bytes(), text.len())).get();
        let second = Columns::single(b',', 1);
        assert_eq!(select(second), b"second");
        assert_eq!(select(Columns::single(b',', 2)), long.as_bytes());
        assert_eq!(select(Columns::single(b',', 3)), b"");
        assert_eq!(select(Columns { skipped: 1, taken: Some(3), ..second }), b"ec");
        assert_eq!(select(Columns { last: None, ..second }), &text.as_bytes()[len + 1..]);
    }
}

#[test]
fn a_choice_is_ordered_by_rank_and_then_by_value() {
    let case = |tag, rank, body| Case { tag, rank, body };
    let cases = vec![
        case(9, 0, Field::EMPTY),
        case(1, 1, Field::Short),
        case(2, 1, Field::Byte),
        case(3, 1, Field::Constant { value: 1 }),
        case(0, 2, Field::Text),
    ];
    let absent = &[77][..];
    let keys =
        [absent, &[9], &[1, 0xfe, 0], &[2, 0xff], &[3], &[2, 2], &[1, 1, 0], &[0, 0], &[0, 1, 0]];
    assert_ascend(cases.into(), Term::natural(0), &keys);
}
