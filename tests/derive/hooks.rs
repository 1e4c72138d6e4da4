//! The order of steps and hooks, each of which runs once.

use std::cell::RefCell;
use std::collections::BTreeMap;

use persist::{ErrorKind, Persist};

use crate::{reload, try_reload};

thread_local! {
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

fn log(event: impl Into<String>) {
    LOG.with_borrow_mut(|log| log.push(event.into()));
}

fn events_of_loading<New: Persist>(old: &impl Persist) -> Vec<String> {
    reload::<New>(old);
    LOG.take()
}

macro_rules! logging_hooks {
    ($($ty:ident)*) => {$(
        impl $ty {
            fn after_load(&mut self, old: u32, new: u32) {
                log(format!("{} after_load {old} {new}", stringify!($ty)));
            }

            fn validate(&self) -> Result<(), String> {
                log(format!("{} validate", stringify!($ty)));
                Ok(())
            }
        }
    )*};
}

logging_hooks!(Base Middle Top Late Bag);

#[derive(Persist)]
#[persist(name = "Base")]
struct OldBase;

#[derive(Persist, Default)]
#[persist(name = "Base", version = 3, after_load, validate)]
#[persist(upgrade(to = 3, with = base_to_3), upgrade(to = 2, with = base_to_2))]
struct Base;

fn base_to_2(_: BaseV1) -> BaseV2 {
    log("Base step 2");
    BaseV2
}

fn base_to_3(_: BaseV2) -> BaseV3 {
    log("Base step 3");
    BaseV3
}

const UPGRADED_BASE: [&str; 4] =
    ["Base step 2", "Base step 3", "Base after_load 1 3", "Base validate"];

#[derive(Persist)]
#[persist(name = "Middle")]
struct OldMiddle(OldBase);

#[derive(Persist)]
#[persist(name = "Middle", version = 2, after_load, validate, upgrade(to = 2, with = middle_to_2))]
struct Middle(#[persist(parent)] Base);

fn middle_to_2(old: MiddleV1) -> MiddleV2 {
    log("Middle step 2");
    MiddleV2(old.0)
}

#[derive(Persist)]
#[persist(name = "Top")]
struct OldTop(OldMiddle);

#[derive(Persist)]
#[persist(name = "Top", after_load, validate)]
struct Top(#[persist(parent)] Middle);

#[derive(Persist)]
#[persist(name = "Top", after_load, validate)]
struct Late(#[persist(parent(last))] Middle);

#[derive(Persist)]
#[persist(name = "Bag", version = 2, after_load, validate)]
struct Bag(#[persist(since = 2)] Base, #[persist(since = 2, parent(last))] Base);

#[test]
fn parents_finish_before_their_children_each_with_its_own_versions() {
    let events = events_of_loading::<Top>(&OldTop(OldMiddle(OldBase)));
    assert_eq!(events[..4], UPGRADED_BASE);
    assert_eq!(
        events[4..],
        [
            "Middle step 2",
            "Middle after_load 1 2",
            "Middle validate",
            "Top after_load 1 1",
            "Top validate"
        ]
    );
}

#[test]
fn a_last_parent_has_its_hooks_between_those_of_its_child() {
    let events = events_of_loading::<Late>(&OldTop(OldMiddle(OldBase)));
    assert_eq!(events[..4], UPGRADED_BASE);
    assert_eq!(
        events[4..],
        [
            "Middle step 2",
            "Late after_load 1 1",
            "Middle after_load 1 2",
            "Middle validate",
            "Late validate"
        ]
    );
}

#[test]
fn a_variant_can_have_a_last_parent() {
    #[derive(Persist)]
    #[persist(after_load)]
    enum Actor {
        Nobody,
        Somebody(u8, #[persist(parent(last))] Base),
    }

    impl Actor {
        fn after_load(&mut self, _old: u32, _new: u32) {
            log("Actor after_load");
        }
    }

    let events = events_of_loading::<[Actor; 2]>(&[Actor::Nobody, Actor::Somebody(1, Base)]);
    assert_eq!(
        events,
        ["Actor after_load", "Actor after_load", "Base after_load 3 3", "Base validate"]
    );
}

#[test]
fn a_current_save_runs_hooks_and_no_steps() {
    assert_eq!(events_of_loading::<Base>(&Base), ["Base after_load 3 3", "Base validate"]);
}

#[test]
fn hooks_run_inside_any_container() {
    type Nest<T> = (Vec<Option<T>>, BTreeMap<u8, Box<T>>);
    let old: Nest<OldBase> = (vec![None, Some(OldBase)], [(1, Box::new(OldBase))].into());
    assert_eq!(events_of_loading::<Nest<Base>>(&old), [UPGRADED_BASE; 2].concat());
}

#[test]
fn values_made_by_a_default_get_no_hooks() {
    #[derive(Persist)]
    #[persist(name = "Bag")]
    struct OldBag;

    assert_eq!(events_of_loading::<Bag>(&OldBag), ["Bag after_load 1 2", "Bag validate"]);
}

#[derive(Persist, Debug)]
#[persist(after_load = repair, validate = check)]
struct Gauge {
    level: u32,
}

fn repair(gauge: &mut Gauge, _old: u32, _new: u32) {
    assert_ne!(gauge.level, 13, "unlucky");
    gauge.level = gauge.level.min(10);
}

fn check(gauge: &Gauge) -> Result<(), &'static str> {
    if (1..=10).contains(&gauge.level) { Ok(()) } else { Err("out of range") }
}

#[test]
fn after_load_may_repair_what_validate_would_refuse() {
    assert_eq!(reload::<Gauge>(&Gauge { level: 99 }).level, 10);
}

#[test]
fn a_refusal_is_invalid_and_names_the_way_to_the_value() {
    #[derive(Persist, Debug)]
    struct Ship {
        tanks: Vec<Gauge>,
    }

    let ship = Ship { tanks: vec![Gauge { level: 1 }, Gauge { level: 0 }] };
    let error = try_reload::<Ship>(&ship).unwrap_err();
    assert_eq!(
        (error.kind(), error.to_string().as_str()),
        (ErrorKind::Invalid, "tanks[1]: out of range")
    );
}

#[test]
fn a_panic_in_a_hook_is_an_error() {
    let error = try_reload::<Gauge>(&Gauge { level: 13 }).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("unlucky"), "{error}");
}

#[test]
fn boxing_a_parent_changes_nothing() {
    #[derive(Persist)]
    #[persist(name = "Top", after_load, validate)]
    struct Boxed(#[persist(parent(last))] Box<Middle>);

    logging_hooks!(Boxed);
    let old = OldTop(OldMiddle(OldBase));
    let unboxed = events_of_loading::<Late>(&old);
    let expected: Vec<_> = unboxed.iter().map(|event| event.replace("Late", "Boxed")).collect();
    assert_eq!(events_of_loading::<Boxed>(&old), expected);
}
