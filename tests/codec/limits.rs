use std::rc::Rc;

use persist::error::Cause;
use persist::{ErrorKind, Options, Persist};

use crate::failure;

macro_rules! wide {
    ($($field:ident)*) => {
        #[derive(Persist, Default)]
        struct Wide {
            $($field: String,)*
            bulk: [[u64; 32]; 8],
            next: Option<Box<Wide>>,
        }
    };
}

wide!(
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7
);

fn chain(levels: usize) -> Wide {
    (1..levels)
        .fold(Wide::default(), |inner, _| Wide { next: Some(Box::new(inner)), ..Wide::default() })
}

fn levels(top: &Wide) -> usize {
    std::iter::successors(Some(top), |level| level.next.as_deref()).count()
}

#[test]
fn the_deepest_value_of_a_wide_type_fits_a_small_stack() {
    let work = || levels(&persist::from_slice(&persist::to_vec(&chain(512)).unwrap()).unwrap());
    assert_eq!(
        std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap(),
        512
    );
}

#[test]
fn writer_and_reader_stop_at_the_same_depth() {
    assert!(matches!(failure(persist::to_vec(&chain(513))).cause(), Cause::TooDeep { limit: 512 }));

    let roomy = Options::new().depth_limit(513);
    let bytes = roomy.to_vec(&chain(513)).unwrap();
    let error = failure(persist::from_slice::<Wide>(&bytes));
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().len() < 400, "the path should be shortened: {error}");
    assert_eq!(levels(&roomy.from_slice(&bytes).unwrap()), 513);
}

/// The writer accepts a value at exactly the limits at which the reader does.
#[track_caller]
fn assert_limits_agree<T: Persist>(value: T) {
    let bytes = persist::to_vec(&value).unwrap();
    let loads = |limit| Options::new().size_limit(limit).from_slice::<T>(&bytes).is_ok();
    let limits: Vec<u64> = (0..1 << 16).collect();
    let least = limits.partition_point(|&limit| !loads(limit)) as u64;
    assert!((1000..1 << 16).contains(&least), "it loads from a limit of {least}");
    assert!(Options::new().size_limit(least).to_vec(&value).is_ok());
    assert_eq!(
        failure(Options::new().size_limit(least - 1).to_vec(&value)).kind(),
        ErrorKind::Limit
    );
    assert_eq!(
        failure(Options::new().size_limit(least - 1).from_slice::<T>(&bytes)).kind(),
        ErrorKind::Limit
    );
}

#[test]
fn writer_and_reader_stop_at_the_same_size() {
    assert_limits_agree(vec![0_u32; 1000]);
    assert_limits_agree(vec![(); 1000]);
    assert_limits_agree("x".repeat(1000));
    assert_limits_agree(vec!["the same".repeat(20); 100]);
    assert_limits_agree(vec![None::<[u64; 16]>; 100]);
    assert_limits_agree(vec![Box::new([1_u8; 100]); 100]);
    assert_limits_agree(
        (0..200).map(|key| ((key, vec![key]), key)).collect::<std::collections::HashMap<_, _>>(),
    );
}

#[test]
fn an_endless_list_of_nothing_is_refused_at_once() {
    let nothing = Vec::from([(); usize::MAX]);
    assert!(
        matches!(failure(persist::to_vec(&nothing)).cause(), Cause::TooLarge { limit } if *limit >= 1 << 30)
    );
}

#[test]
fn sharing_that_would_expand_without_end_is_refused() {
    #[derive(Persist)]
    struct Pair(Option<(Rc<Pair>, Rc<Pair>)>);
    let top = (0..100)
        .fold(Rc::new(Pair(None)), |below, _| Rc::new(Pair(Some((Rc::clone(&below), below)))));
    assert_eq!(failure(Options::new().size_limit(1 << 20).to_vec(&top)).kind(), ErrorKind::Limit);
}
