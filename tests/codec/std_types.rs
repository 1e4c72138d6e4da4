use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::marker::PhantomData;
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::Bound;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, RwLock};
use std::time::{Duration, UNIX_EPOCH};

use persist::{ErrorKind, Persist};

use crate::{assert_round_trips, convert, failure, reloaded};

#[test]
fn integers_keep_their_extremes() {
    macro_rules! check {
        ($($type:ty),*) => {$(assert_round_trips(vec![<$type>::MIN, 0, 1, <$type>::MAX]);)*};
    }
    check!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    assert_round_trips((true, false, 'é', char::MAX, ()));
}

#[test]
fn usize_is_saved_as_u64() {
    assert_eq!(
        persist::to_vec(&(7_usize, -7_isize)).unwrap(),
        persist::to_vec(&(7_u64, -7_i64)).unwrap()
    );
}

#[test]
fn floats_keep_every_bit() {
    let singles = [0x8000_0000, 0x7fa0_0001, 0xffc0_1234, 1, 0x7f80_0000].map(f32::from_bits);
    assert_eq!(reloaded(&singles).map(f32::to_bits), singles.map(f32::to_bits));
    let doubles = [1 << 63, 0x7ff4_0000_0000_0001, 1].map(f64::from_bits);
    assert_eq!(reloaded(&doubles).map(f64::to_bits), doubles.map(f64::to_bits));
}

#[test]
fn strings_of_every_size_round_trip() {
    let sizes = [0, 1, 100, 65_535, 65_536, 300_000, 0, 5];
    assert_round_trips(sizes.map(|size| "é".repeat(size)).to_vec());
    assert_round_trips(vec![String::new(); 100_000]);
    assert_round_trips((
        Box::<str>::from("a\0"),
        Rc::<str>::from("b"),
        Arc::<str>::from("日本語"),
        PathBuf::from("a/b"),
    ));
}

#[test]
fn borrowed_data_loads_as_owned() {
    let (text, numbers) = (String::from("local"), vec![1_u8, 2]);
    assert_round_trips((
        Cow::Borrowed(text.as_str()),
        Cow::Borrowed(numbers.as_slice()),
        Cow::Borrowed(&5_u8),
    ));
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_unicode_is_refused() {
    use std::os::unix::ffi::OsStringExt;
    let path = PathBuf::from(std::ffi::OsString::from_vec(vec![0xff]));
    assert_eq!(failure(persist::to_vec(&path)).kind(), ErrorKind::Invalid);
}

#[test]
fn options_and_results_keep_their_nesting() {
    assert_round_trips(vec![None, Some(None), Some(Some(())), None]);
    assert_round_trips(vec![Ok(1_u8), Err("no".to_owned()), Ok(2)]);
}

#[test]
fn collections_round_trip() {
    assert_round_trips((VecDeque::from([1, 2]), LinkedList::from([3, 4]), BTreeSet::from([5, 6])));
    assert_round_trips(BTreeMap::from([((1, 'a'), vec![1]), ((1, 'b'), vec![])]));
    assert_round_trips((
        HashSet::from([-1, 0, 1]),
        HashMap::from([("a".to_owned(), 1), ("ab".to_owned(), 2)]),
    ));
    assert_round_trips((0..100).map(|key| (key, key)).collect::<HashMap<
        _,
        _,
        BuildHasherDefault<DefaultHasher>,
    >>());
    assert_round_trips((
        Box::<[u8]>::from([1]),
        Rc::<[char]>::from(['x']),
        Arc::<[()]>::from([(), ()]),
    ));
    assert_eq!(reloaded(&BinaryHeap::from([2, 9, 4])).into_sorted_vec(), [2, 4, 9]);
}

#[test]
fn arrays_of_any_length_round_trip() {
    assert_round_trips((
        [0_u8; 0],
        [[1_i16, 2], [3, 4]],
        [7_u128; 3],
        std::array::from_fn::<_, 99, _>(|i| i.to_string()),
    ));
    assert_round_trips((0..50_000).map(|i| [i as f32, 0.0, -1.5]).collect::<Vec<_>>());
}

#[test]
fn a_boxed_array_larger_than_the_stack_round_trips() {
    let blocks: Box<[u16; 1 << 21]> =
        (0..1 << 21).map(|i: u32| (i / 1000) as u16).collect::<Vec<_>>().try_into().unwrap();
    assert!(reloaded(&blocks) == blocks);
}

#[test]
fn ranges_round_trip() {
    assert_round_trips((
        1..5,
        'a'..='z',
        1.5..,
        ..7_u8,
        ..=9_i64,
        ..,
        Bound::Excluded(3),
        Bound::<u8>::Unbounded,
    ));
}

#[test]
fn a_finished_inclusive_range_stays_finished() {
    let mut turns = 1..=3_u32;
    assert_eq!(turns.by_ref().count(), 3);
    assert_eq!(reloaded(&turns).next(), None);
    assert_eq!(reloaded(&(3..=3_u32)).next(), Some(3));
}

#[test]
fn times_round_trip_on_both_sides_of_1970() {
    let span = Duration::new(5, 999_999_900);
    assert_round_trips((
        Duration::MAX,
        Duration::ZERO,
        UNIX_EPOCH,
        UNIX_EPOCH + span,
        UNIX_EPOCH - span,
    ));
}

#[test]
fn wrappers_round_trip() {
    struct Unsaveable;
    assert_round_trips((
        Wrapping(1_u8),
        Saturating(2_i8),
        Reverse(3),
        NonZero::<u16>::MAX,
        PhantomData::<Unsaveable>,
    ));
    assert_round_trips((
        Cell::new(1),
        RefCell::new(vec![2]),
        OnceCell::from(3),
        OnceLock::<u8>::new(),
    ));

    let (mutex, lock) = reloaded(&(Mutex::new(4), RwLock::new(5)));
    assert_eq!((mutex.into_inner().unwrap(), lock.into_inner().unwrap()), (4, 5));
    let (flag, number, size) =
        reloaded(&(AtomicBool::new(true), AtomicI64::new(-6), AtomicUsize::new(7)));
    assert_eq!((flag.into_inner(), number.into_inner(), size.into_inner()), (true, -6, 7));
}

#[test]
fn shared_pointers_load_as_copies() {
    let shared = Arc::new(Mutex::new(1));
    let loaded = reloaded(&vec![Arc::clone(&shared), shared]);
    *loaded[0].lock().unwrap() = 2;
    assert_eq!(*loaded[1].lock().unwrap(), 1);
}

#[test]
fn a_cycle_is_an_error() {
    #[derive(Persist, Default)]
    struct Room(Vec<Rc<RefCell<Room>>>);
    let room = Rc::new(RefCell::new(Room::default()));
    room.borrow_mut().0 = vec![Rc::clone(&room), Rc::clone(&room)];
    assert!(failure(persist::to_vec(&room)).to_string().contains("cycle"));

    #[derive(Persist, Default)]
    struct Link(Option<Arc<Mutex<Link>>>);
    let link = Arc::new(Mutex::new(Link::default()));
    link.lock().unwrap().0 = Some(Arc::clone(&link));
    assert!(failure(persist::to_vec(&link)).to_string().contains("cycle"));
}

#[test]
fn a_value_that_the_caller_has_locked_is_busy() {
    let (cell, mutex) = (RefCell::new(1), Mutex::new(1));
    let _held = (cell.borrow_mut(), mutex.lock());
    assert_eq!(failure(persist::to_vec(&cell)).kind(), ErrorKind::Busy);
    assert_eq!(failure(persist::to_vec(&mutex)).kind(), ErrorKind::Busy);
}

#[test]
fn numbers_widen_within_their_kind_only() {
    let narrow = (vec![u8::MAX, 0], vec![i8::MIN, -1, 1], [0.1_f32], u32::MAX, i64::MIN);
    let wide: (Vec<u64>, Vec<i128>, [f64; 1], u128, i128) = convert(&narrow).unwrap();
    assert_eq!(
        wide,
        (vec![255, 0], vec![-128, -1, 1], [f64::from(0.1_f32)], u32::MAX.into(), i64::MIN.into())
    );

    assert_eq!(failure(convert::<u8>(&1_u16)).kind(), ErrorKind::Mismatch);
    assert_eq!(failure(convert::<i32>(&1_u16)).kind(), ErrorKind::Mismatch);
    assert_eq!(failure(convert::<f32>(&1_u32)).kind(), ErrorKind::Mismatch);
    assert_eq!(failure(convert::<NonZero<u32>>(&1_u32)).kind(), ErrorKind::Mismatch);
    assert_eq!(failure(convert::<HashSet<u8>>(&vec![1_u8, 1])).kind(), ErrorKind::Mismatch);
}
