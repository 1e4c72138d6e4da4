use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRng};

use super::encoding::Encoding;
use super::*;
use crate::ErrorKind;

pub(in crate::codec) const TEXT: ColumnType = column(Content::Text, Width::Four);

pub(in crate::codec) const fn column(content: Content, width: Width) -> ColumnType {
    ColumnType { content, width, lanes: 1 }
}

pub(in crate::codec) fn numbers(width: Width, values: impl IntoIterator<Item = u64>) -> Segment {
    let bytes = |value: u64| value.to_le_bytes().into_iter().take(width as usize);
    Segment { words: values.into_iter().flat_map(bytes).collect(), text: String::new() }
}

pub(in crate::codec) fn strings(values: impl IntoIterator<Item = impl AsRef<str>>) -> Segment {
    let mut segment = Segment::default();
    for value in values {
        segment.words.extend((value.as_ref().len() as u32).to_le_bytes());
        segment.text.push_str(value.as_ref());
    }
    segment
}

/// The same well-mixed number for the same `index`.
pub(in crate::codec) fn noise(index: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&index.to_le_bytes())
}

fn extent_of(segment: &Segment) -> Extent {
    Extent { word_bytes: segment.words.len(), text_bytes: segment.text.len() }
}

fn encoded(column: ColumnType, segment: &Segment, compression: Compression) -> Vec<u8> {
    let mut stored = Vec::new();
    encode(column, segment, compression, &mut stored);
    stored
}

/// Checks that `stored` means `segment`, whatever the reused buffer held.
fn assert_decodes(column: ColumnType, stored: &[u8], segment: &Segment) -> Encodings {
    let mut decoded = strings(["left", "over"]);
    let encodings = decode(column, extent_of(segment), stored, &mut decoded).unwrap();
    assert!(decoded == *segment, "{:?} changed it", encodings.iter().collect::<Vec<_>>());
    encodings
}

/// For each encoding: 4,000 values that call for it, and the most bits that each may then take.
pub(in crate::codec) fn typical_segments() -> Vec<(Encoding, ColumnType, Segment, f64)> {
    let case = |encoding, column: ColumnType, bits, value: fn(u64) -> u64| {
        (encoding, column, numbers(column.width, (0..4000).map(value)), bits)
    };
    let [bytes, shorts, longs] =
        [Width::One, Width::Two, Width::Eight].map(|width| column(Content::Unsigned, width));
    let (signed, floats) =
        (column(Content::Signed, Width::Four), column(Content::Float, Width::Four));
    let names = (0..4000).map(|i| ["sword", "épée", "", "potion"][noise(i) as usize % 4]);
    let codes = (0..4000).map(|i| format!("{:08x}", noise(i) as u32));
    vec![
        case(Encoding::Raw, bytes, 8.01, noise),
        case(Encoding::Constant, longs, 0.01, |_| 77),
        case(Encoding::Packed, bytes, 3.01, |i| 100 + noise(i) % 8),
        case(Encoding::Planes, signed, 12.1, |i| (noise(i) % 4096).wrapping_sub(2048)),
        case(Encoding::FloatPlanes, floats, 26.5, |i| (noise(i) as i32 as f32).to_bits().into()),
        case(Encoding::Delta, longs, 2.1, |i| (1 << 40) + i * 1000 + noise(i) % 2),
        case(Encoding::Runs, shorts, 0.4, |i| noise(i / 50)),
        case(Encoding::Sparse, longs, 1.6, |i| if noise(i) % 64 == 7 { noise(!i) } else { 5 }),
        case(Encoding::Dictionary, longs, 3.2, |i| noise(noise(i) % 8)),
        case(Encoding::Lanes, ColumnType { lanes: 3, ..shorts }, 5.5, |i| {
            [9, i, noise(i)][i as usize % 3]
        }),
        case(Encoding::Zstd, longs, 17.0, |i| noise(i % 1000)),
        (Encoding::Strings, TEXT, strings(codes), 34.0),
        (Encoding::StringDictionary, TEXT, strings(names), 2.2),
        case(Encoding::Lag, longs, 1.5, |i| noise(i % 21) + i),
    ]
}

#[test]
fn each_encoding_is_chosen_for_the_data_that_it_suits() {
    let cases = typical_segments();
    assert!(cases.iter().map(|case| case.0).eq(Encoding::ALL));
    for (encoding, column, segment, most_bits) in cases {
        let stored = encoded(column, &segment, Compression::Own);
        assert_decodes(column, &stored, &segment);
        assert_eq!(Encoding::from_tag(stored[0]).unwrap(), encoding);
        let bits = stored.len() as f64 * 8.0 / 4000.0;
        assert!(bits <= most_bits, "{encoding:?} took {bits} bits a value");
    }
}

#[test]
fn literal_bytes_mean_what_the_format_says() {
    let check = |width, stored: &[u8], values: &[u64]| {
        let segment = numbers(width, values.iter().copied());
        assert_decodes(column(Content::Unsigned, width), stored, &segment);
    };
    check(Width::Two, &[0, 1, 0, 2, 1], &[1, 258]);
    check(Width::Four, &[1, 0xac, 2], &[300, 300, 300]);
    let packed = [2, 3, 10, 0b0001_0000, 0b0101_1001, 0b0000_1101, 0b0000_1111, 0, 0];
    check(Width::One, &packed, &[10, 11, 12, 13, 14, 15, 16, 17, 10]);
    check(Width::Four, &[3, 2, 100, 0, 1, 2, 1, 1], &[357, 358]);
    check(Width::Four, &[4, 0, 0, 1, 1, 0, 1, 0, 0, 127, 128], &[0x3f80_0000, 0xc000_0000]);
    check(Width::One, &[5, 9, 0, 1, 255, 3], &[9, 10, 9, 12]);
    check(Width::One, &[6, 7, 2, 1, 1, 0, 8, 9], &[7, 7, 8, 8, 9, 9, 9]);
    check(Width::One, &[7, 7, 2, 1, 1, 0, 8, 9], &[7, 8, 7, 9, 7, 7, 7]);
    check(Width::Two, &[8, 2, 0, 0, 1, 5, 0, 0, 1, 0, 1], &[5, 256, 5]);
    check(Width::One, &[9, 3, 0, 0, 1, 2, 1, 0, 1, 7], &[1, 1, 7, 2, 2]);
    check(Width::One, &[13, 2, 50, 7, 0, 1, 2, 3], &[50, 7, 51, 9, 54]);
    let zstd = [10, 10, 0, 0, 0x28, 0xb5, 0x2f, 0xfd, 0x20, 3, 0x1b, 0, 0, 42];
    check(Width::One, &zstd, &[42, 42, 42]);
    assert_decodes(TEXT, b"\x0b\x01\x02\x00hiho", &strings(["hi", "ho"]));
    let dictionary = b"\x0c\x02\x01\x02\x00hiho\x00\x01\x00\x00\x00\x01\x00";
    assert_decodes(TEXT, dictionary, &strings(["ho", "hi", "ho"]));
}

fn refusal(column: ColumnType, like: &Segment, stored: &[u8]) -> ErrorKind {
    decode(column, extent_of(like), stored, &mut Segment::default()).unwrap_err().kind()
}

#[test]
fn an_unknown_encoding_is_too_new_at_any_depth() {
    let (bytes, like) = (column(Content::Unsigned, Width::One), numbers(Width::One, 0..4));
    assert_eq!(refusal(bytes, &like, &[14]), ErrorKind::TooNew);
    assert_eq!(refusal(bytes, &like, &[5, 0, 200]), ErrorKind::TooNew);
}

#[test]
fn endless_nesting_is_refused() {
    let (bytes, like) = (column(Content::Unsigned, Width::One), numbers(Width::One, 0..100_000));
    let stored = [[5, 0].repeat(90_000), vec![1, 0]].concat();
    assert_eq!(refusal(bytes, &like, &stored), ErrorKind::Damaged);
}

#[test]
fn a_string_may_not_end_inside_a_character() {
    assert_eq!(
        refusal(TEXT, &strings(["a", "b"]), b"\x0b\x01\x01\x00\xc3\xa9"),
        ErrorKind::Damaged
    );
}

#[test]
fn sequences_longer_than_a_block_round_trip() {
    let long_text = "é".repeat(words::BLOCK_BYTES);
    let longs = numbers(Width::Eight, (0..words::BLOCK_BYTES as u64 / 8 + 1).map(|i| i / 3));
    let cases =
        [(TEXT, strings(["a", &long_text])), (column(Content::Signed, Width::Eight), longs)];
    for (column, segment) in cases {
        assert_decodes(column, &encoded(column, &segment, Compression::Own), &segment);
    }
}

#[test]
fn cut_or_changed_bytes_never_panic_or_change_the_size() {
    for (_, column, segment, _) in typical_segments() {
        let stored = encoded(column, &segment, Compression::Own);
        let mut decoded = Segment::default();
        for position in (0..stored.len()).filter(|&at| at < 24 || at % (stored.len() / 16) == 0) {
            assert_eq!(refusal(column, &segment, &stored[..position]), ErrorKind::Damaged);
            for byte in [0, 1, 5, 6, 9, 0x7f, 0xff] {
                let mut changed = stored.clone();
                changed[position] = byte;
                if decode(column, extent_of(&segment), &changed, &mut decoded).is_ok() {
                    assert_eq!(extent_of(&decoded), extent_of(&segment));
                }
            }
        }
    }
}

/// Noise of any width, reshaped a few times in the ways that the encodings look for.
fn patterned(length: usize, random: &mut TestRng) -> Vec<u64> {
    let shift = random.next_u32() % 64;
    let mut values: Vec<u64> = (0..length).map(|_| random.next_u64() >> shift).collect();
    for _ in 0..random.next_u32() % 5 {
        let (pattern, scale) = (random.next_u32() % 7, 2 << (random.next_u32() % 9));
        let (earlier, constant) = (values.clone(), random.next_u64());
        for index in 1..length {
            let chance = random.next_u32() as usize;
            values[index] = match pattern {
                0 => values[index - 1].wrapping_add(earlier[index]),
                1 if !chance.is_multiple_of(scale) => values[index - 1],
                2 if !chance.is_multiple_of(scale) => constant,
                3 => earlier[chance % scale.min(length)],
                4 => earlier[index % scale],
                5 => earlier[index].wrapping_add(constant),
                6 if index >= scale => values[index - scale].wrapping_add(chance as u64 % 4),
                _ => earlier[index],
            };
        }
    }
    values
}

fn any_values() -> impl Strategy<Value = Vec<u64>> {
    prop_oneof![1..40_usize, 40..3000_usize]
        .prop_perturb(|length, mut random| patterned(length, &mut random))
}

fn any_numeric_column() -> impl Strategy<Value = ColumnType> {
    let contents = prop::sample::select(&[Content::Unsigned, Content::Signed, Content::Float][..]);
    let widths = prop::sample::select(&[Width::One, Width::Two, Width::Four, Width::Eight][..]);
    (contents, widths, prop_oneof![3 => Just(1), 1 => 2..=16_u8])
        .prop_map(|(content, width, lanes)| ColumnType { content, width, lanes })
}

fn any_compression() -> impl Strategy<Value = Compression> {
    prop_oneof![3 => Just(Compression::Own), 1 => Just(Compression::Shared)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn numbers_round_trip_and_barely_grow(
        column in any_numeric_column(), values in any_values(), compression in any_compression(),
    ) {
        let segment = numbers(column.width, values);
        let stored = encoded(column, &segment, compression);
        assert_decodes(column, &stored, &segment);
        prop_assert!(stored.len() <= segment.words.len() + 3);
    }

    #[test]
    fn strings_round_trip(values in any_values(), compression in any_compression()) {
        let string = |value: u64| format!("{value:x}é").repeat(value as usize % 4);
        let segment = strings(values.into_iter().take(600).map(string));
        assert_decodes(TEXT, &encoded(TEXT, &segment, compression), &segment);
    }

    #[test]
    fn arbitrary_tags_never_panic_or_change_the_size(
        column in prop_oneof![any_numeric_column(), Just(TEXT)],
        stored in prop::collection::vec(0..14_u8, 0..40),
        words in 1..20_usize,
    ) {
        let text_bytes = if column == TEXT { words } else { 0 };
        let extent = Extent { word_bytes: words * column.width as usize, text_bytes };
        let mut decoded = Segment::default();
        for start in 0..stored.len() {
            if decode(column, extent, &stored[start..], &mut decoded).is_ok() {
                prop_assert_eq!(extent_of(&decoded), extent);
            }
        }
    }
}
