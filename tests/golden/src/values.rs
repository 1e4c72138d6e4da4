//! What `values.sav` and `lag.sav` hold.
#![allow(missing_docs, reason = "the names say what each field is there to cover")]

use std::collections::{BTreeSet, HashMap};
use std::net::Ipv4Addr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use persist::{Persist, StableId};

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "golden.Values")]
pub struct Values {
    columns: Columns,
    unsigned: (u8, u16, u32, u64, u128, usize),
    signed: (i8, i16, i32, i64, i128, isize),
    others: (bool, char, f32, f64, (), StableId),
    library: (
        Duration,
        SystemTime,
        Result<u8, String>,
        std::ops::RangeInclusive<u8>,
        std::num::NonZeroU8,
    ),
    set: BTreeSet<String>,
    map: HashMap<(i8, String), Option<u8>>,
    #[persist(serde)]
    address: Ipv4Addr,
    recursive: (Expression, Expression),
    heavy: Box<(Heavy, Heavy)>,
}

/// Large enough for its columns to be shared.
type Heavy = Four<Four<Four<Four<Four<u8>>>>>;

/// Each field has the pattern that one encoding is for.
#[derive(Persist, Debug, PartialEq)]
#[persist(name = "golden.Columns")]
struct Columns {
    raw: Vec<u8>,
    constant: Vec<u32>,
    packed: Vec<u8>,
    planes: Vec<u32>,
    float_planes: Vec<f32>,
    delta_over_two_segments: Vec<u64>,
    runs: Vec<u16>,
    sparse: Vec<u32>,
    dictionary: Vec<u64>,
    lanes: Vec<[i16; 3]>,
    zstd: Vec<u8>,
    strings: Vec<String>,
    string_dictionary: Vec<String>,
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "golden.Expression", version = 2, was = "golden.Term")]
enum Expression {
    #[persist(retired(slot = 0, field = 0, ty = String, until = 2))]
    Number(i32),
    Sum {
        #[persist(was = "terms")]
        parts: Vec<Expression>,
    },
    #[persist(since = 2)]
    Negated(Box<Expression>),
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "golden.Four")]
struct Four<T>(T, T, T, T);

fn four<T>(start: u32, step: u32, part: impl Fn(u32) -> T) -> Four<T> {
    Four(part(start), part(start + step), part(start + 2 * step), part(start + 3 * step))
}

/// Numbers with no pattern, which depend on no library.
fn noise(index: u32) -> u64 {
    let mixed = (u64::from(index) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
}

fn column<T>(length: u32, value: impl Fn(u32) -> T) -> Vec<T> {
    (0..length).map(value).collect()
}

pub fn values() -> Values {
    let columns = Columns {
        raw: column(300, |row| noise(row) as u8),
        constant: vec![7; 3000],
        packed: column(4000, |row| 100 + (noise(row) % 8) as u8),
        planes: column(1000, |row| 1_000_000 + (noise(row) % 60_000) as u32),
        float_planes: column(1000, |row| (noise(row) % 8_000_000) as f32 / 1024.0 - 3000.0),
        delta_over_two_segments: column(20_000, |row| 3 * u64::from(row)),
        runs: column(8000, |row| noise(row / 200) as u16),
        sparse: column(
            4000,
            |row| if noise(row).is_multiple_of(40) { noise(!row) as u32 } else { 9 },
        ),
        dictionary: column(2000, |row| noise((noise(row) % 12) as u32)),
        lanes: column(1000, |row| [row as i16, -5, -5]),
        zstd: column(6000, |row| noise(row % 97) as u8),
        strings: column(200, |row| format!("é{:x}", noise(row))),
        string_dictionary: column(2000, |row| {
            ["goblin", "rat", "竜"][noise(row) as usize % 3].to_owned()
        }),
    };
    let heavy = |start| {
        four(start, 256, |a| {
            four(a, 64, |b| four(b, 16, |c| four(c, 4, |d| four(d, 1, |e| (e % 251) as u8))))
        })
    };
    let negated = |number| Expression::Negated(Box::new(Expression::Number(number)));
    Values {
        columns,
        unsigned: (u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX - 1, 5),
        signed: (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN + 1, -5),
        others: (true, '𝄞', -0.5, 1e300, (), StableId::authored(4)),
        library: (
            Duration::new(1, 2),
            UNIX_EPOCH - Duration::from_millis(1500),
            Err("no".into()),
            1..=3,
            std::num::NonZeroU8::MAX,
        ),
        set: ["a", "b"].map(String::from).into(),
        map: [((-1, "x".into()), None), ((1, "y".into()), Some(2))].into(),
        address: Ipv4Addr::LOCALHOST,
        recursive: (Expression::Sum { parts: vec![negated(1), Expression::Number(2)] }, negated(3)),
        heavy: Box::new((heavy(0), heavy(1024))),
    }
}

/// What `lag.sav` holds: seven counters that take turns.
pub fn counters_in_turn() -> Vec<u32> {
    let mut counters = column(7, |counter| noise(counter) as u32 / 2);
    (0..7000).for_each(|row| counters.push(counters[row as usize] + (noise(row) % 16) as u32));
    counters
}
