//! The parts of the codec that only other layers reach: rows that fail alone, and dynamic values.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Columns, Options, RowError, RowReader, RowWriter, Value, layout_of};
use crate::layout::Layout;
use crate::{ErrorKind, Persist, Result};

#[derive(Persist, Debug, PartialEq, Clone)]
#[persist(name = "Odd", validate)]
struct Odd(u8);

impl Odd {
    fn validate(&self) -> Result<(), &'static str> {
        if self.0 % 2 == 1 { Ok(()) } else { Err("it is even") }
    }
}

#[derive(Persist, Debug, PartialEq, Clone)]
#[persist(name = "Row")]
enum Row {
    Leaf,
    Branch { list: Vec<(Odd, String)>, map: BTreeMap<u8, [Odd; 2]>, below: Vec<Row>, after: i16 },
}

/// A row with five numbers in different kinds of container.
fn row([a, b, c, d, e]: [u8; 5]) -> Row {
    let inner = |number| Row::Branch {
        list: vec![(Odd(number), "in".into())],
        map: BTreeMap::new(),
        below: vec![],
        after: -1,
    };
    Row::Branch {
        list: vec![(Odd(a), a.to_string()), (Odd(b), b.to_string())],
        map: BTreeMap::from([(1, [Odd(c), Odd(1)]), (2, [Odd(1), Odd(d)])]),
        below: vec![inner(e), Row::Leaf, inner(1)],
        after: a.into(),
    }
}

fn capture<T: Persist>(rows: &[T]) -> Columns {
    Columns::capture::<T, T>(Options::new(), None, |writer| writer.extend(rows).unwrap()).unwrap()
}

fn values(columns: &Columns) -> Vec<Value> {
    columns.read_values(Options::new(), |rows| rows.collect()).unwrap()
}

#[test]
fn a_refused_row_leaves_its_neighbours_whole_wherever_it_fails() {
    let paths = [
        "list[0].0",
        "list[1].0",
        "map[0].value[0]",
        "map[1].value[1]",
        "below[0].Branch.list[0].0",
    ];
    for (position, path) in paths.into_iter().enumerate() {
        let mut numbers = [3; 5];
        numbers[position] = 2;
        let columns = capture(&[row([5; 5]), row(numbers), row([7; 5])]);
        let rows: Vec<_> =
            columns.read::<Row, Row, _>(Options::new(), None, |rows| rows.collect()).unwrap();
        let [Ok(before), Err(RowError::Refused(error)), Ok(after)] = rows.as_slice() else {
            panic!("{rows:?}")
        };
        assert_eq!((before, after), (&row([5; 5]), &row([7; 5])));
        assert_eq!(error.path().to_string(), format!("Branch.{path}"));
    }
}

#[test]
fn refused_rows_in_a_batch_leave_the_others_whole() {
    let is_refused = |index: u32| [0, 30, 31, 900, 49_999].contains(&index);
    let odd = |index| Odd(if is_refused(index) { 2 } else { 1 });
    let row = |index: u32| (vec![Odd(1), odd(index), Odd(3)], index.to_string(), index);
    let columns = capture(&Vec::from_iter((0..50_000).map(row)));
    let (mut accepted, mut refusals) = (Vec::new(), Vec::new());
    let read = |rows: &mut RowReader<'_, (Vec<Odd>, String, u32), _>| {
        while let Err(RowError::Refused(error)) = rows.read_into(&mut accepted, usize::MAX) {
            refusals.push(error.path().to_string());
        }
    };
    columns.read(Options::new(), None, read).unwrap();
    assert_eq!(refusals, ["0[1]"; 5]);
    assert!(accepted.into_iter().eq((0..50_000).filter(|&index| !is_refused(index)).map(row)));
}

#[test]
fn a_capture_has_the_same_bytes_however_its_rows_are_batched() {
    let row = |index: u32| ([index, 1, index / 9], "x".repeat(index as usize % 9), vec![index; 2]);
    let rows = Vec::from_iter((0..70_000).map(row));
    let body = |size: usize| {
        let fill = |writer: &mut RowWriter<'_, ([u32; 3], String, Vec<u32>), _>| {
            for some in rows.chunks(size) {
                if let [one] = some { writer.push(one) } else { writer.extend(some) }.unwrap();
            }
        };
        let columns = Columns::capture(Options::new(), None, fill).unwrap();
        columns.compress(Options::new()).unwrap()
    };
    assert!(body(1) == body(70_000) && body(1) == body(1001));
}

#[test]
fn a_damaged_value_in_a_batch_is_refused() {
    #[derive(Persist, Debug)]
    enum Side {
        Left,
        Right(u8),
    }

    type Row = (bool, char, Option<u8>, Side);
    let rows = Vec::from_iter((0..100).map(|_| (true, 'a', None::<u8>, Side::Left)));
    let captured = Columns::capture::<Vec<Row>, _>(Options::new(), None, |writer| {
        writer.push(&rows).unwrap();
    });
    let (layout, sound) = (layout_of::<Vec<Row>>().unwrap(), captured.unwrap().to_plain_bytes());
    for word in [&[1][..], &[b'a', 0, 0, 0], &[0], &[0, 0]] {
        let column = word.repeat(100);
        let start = sound.windows(column.len()).position(|it| it == column).unwrap();
        let mut bytes = sound.clone();
        bytes[start + 50 * word.len()..][..word.len()].fill(0xf3);
        let columns = Columns::row_from_plain_bytes(Arc::clone(&layout), &bytes).unwrap();
        let read = columns.read::<Vec<Row>, _, _>(Options::new(), None, |rows| rows.next());
        let Some(Err(RowError::Broken(error))) = read.unwrap() else { panic!("{word:?} loaded") };
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert!(error.path().to_string().starts_with("[50]"), "{error}");
    }
}

#[test]
fn values_written_back_give_the_typed_rows() {
    let rows = [row([1, 3, 5, 7, 9]), Row::Leaf];
    let original = capture(&rows);
    let copy = Columns::from_values(
        Arc::clone(original.layout()),
        values(&original).iter().map(Ok),
        Options::new(),
    )
    .unwrap();
    let loaded: Vec<_> = copy
        .read::<Row, Row, _>(Options::new(), None, |rows| rows.map(Result::unwrap).collect())
        .unwrap();
    assert_eq!(loaded, rows);
}

#[test]
fn a_value_out_of_range_is_refused_with_its_path() {
    let value = Value::List(vec![Value::Tuple(vec![Value::Bool(true), Value::Signed(128)])]);
    let error =
        Columns::from_values(layout_of::<Vec<(bool, i8)>>().unwrap(), [Ok(value)], Options::new())
            .unwrap_err();
    assert_eq!(error.to_string(), "[0].1: expected i8, found 128");
}

#[test]
fn differences_are_found_by_field_key_and_position() {
    let [old, new] = [[1, 3, 5, 7, 9], [1, 3, 5, 11, 9]]
        .map(|numbers| values(&capture(&[row(numbers)])).remove(0));
    let found: Vec<_> = old.differences(&new).iter().map(ToString::to_string).collect();
    assert_eq!(found, ["Branch.map[2][1].0: 7 -> 11"]);
    assert_eq!(old.differences(&old), []);
}

#[test]
fn a_value_prints_on_one_line_or_several() {
    let value = values(&capture(&[(Odd(1), Some(-2_i8), BTreeMap::from([('k', vec![0.5_f32])]))]))
        .remove(0);
    assert_eq!(value.to_string(), "(Odd(1), Some(-2), {'k': [0.5]})");
    assert_eq!(
        format!("{value:#}"),
        "(\n    Odd(1),\n    Some(-2),\n    {\n        'k': [0.5],\n    },\n)"
    );
}

#[derive(Persist)]
#[persist(name = "Hp", version = 2, retired(slot = 0, field = old, ty = u8, until = 2))]
struct Hp {
    log: Vec<u16>,
}

const HP_LAYOUT: &[u8] = b"\x01\x00\x03\x0a\x02Hp\x02\x01\x01\x03log\x02\x00\x03\x05\x01";

#[test]
fn a_layout_has_the_documented_bytes() {
    assert_eq!(layout_of::<Hp>().unwrap().bytes(), HP_LAYOUT);
    assert_eq!(Layout::from_bytes(HP_LAYOUT).unwrap(), *layout_of::<Hp>().unwrap());
}

#[test]
fn a_layout_of_a_later_revision_is_too_new() {
    assert_eq!(Layout::from_bytes(&[2, 0xff]).unwrap_err().kind(), ErrorKind::TooNew);
}

#[test]
fn a_layout_that_refers_to_nothing_or_loops_is_damaged() {
    for bytes in [
        &b"\x01\x01\x01\x01"[..],
        b"\x01\x00\x01\x05\x07",
        b"\x01\x00\x01\x05\x00",
        b"\x01\x00\xfd\xff\xff\xff\xff\xff\xff\xff\x7f",
    ] {
        assert_eq!(Layout::from_bytes(bytes).unwrap_err().kind(), ErrorKind::Damaged);
    }
}
