use std::collections::BTreeMap;

use persist::error::{Cause, Step};
use persist::{ErrorKind, Persist};

use crate::{convert, failure};

#[derive(Persist, Debug, PartialEq)]
#[persist(validate)]
struct Max(u32);

impl Max {
    fn validate(&self) -> Result<(), String> {
        match self.0 {
            0 => Err("max is 0".into()),
            13 => panic!("unlucky"),
            27 => Err("\u{1b}[2Jcleared".into()),
            _ => Ok(()),
        }
    }
}

#[derive(Persist, Debug, PartialEq)]
struct Health {
    max: Max,
}

#[derive(Persist, Debug, PartialEq)]
struct Member {
    health: Health,
}

#[derive(Persist, Debug, PartialEq)]
struct Game {
    party: Vec<Member>,
}

fn game(maxima: &[u32]) -> Game {
    Game { party: maxima.iter().map(|&max| Member { health: Health { max: Max(max) } }).collect() }
}

#[test]
fn an_error_names_the_file_the_path_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("slot1.sav");
    std::fs::write(&file, persist::to_vec(&game(&[1, 1, 1, 0])).unwrap()).unwrap();

    let error = failure(persist::load::<Game>(&file));
    assert_eq!(error.to_string(), format!("{}: party[3].health.max: max is 0", file.display()));
    assert_eq!((error.kind(), error.file()), (ErrorKind::Invalid, Some(file.as_path())));
    assert_eq!(error.path().steps().nth(1), Some(&Step::Index(3)));
    assert!(matches!(error.cause(), Cause::Refused { reason } if reason == "max is 0"));
}

#[test]
fn paths_lead_through_variants_maps_tuples_and_arrays() {
    type Nested = BTreeMap<u8, (u8, Result<Option<[Max; 2]>, ()>)>;
    let value: Nested = BTreeMap::from([(4, (0, Err(()))), (5, (0, Ok(Some([Max(1), Max(0)]))))]);
    assert_eq!(failure(convert::<Nested>(&value)).path().to_string(), "[1].value.1.Ok.0[1]");
}

#[test]
fn a_panic_in_a_hook_is_an_error() {
    assert!(
        matches!(failure(convert::<Max>(&Max(13))).cause(), Cause::Panicked { message } if message == "unlucky")
    );
}

#[test]
fn an_error_cannot_steer_a_terminal() {
    assert_eq!(failure(convert::<Max>(&Max(27))).to_string(), r"\u{1b}[2Jcleared");
}

#[test]
fn a_value_that_would_not_load_never_replaces_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("slot1.sav");
    persist::save(&file, &game(&[5])).unwrap();
    assert_eq!(
        failure(persist::save(&file, &game(&[5, 0]))).path().to_string(),
        "party[1].health.max"
    );
    assert_eq!(persist::load::<Game>(&file).unwrap(), game(&[5]));
}

#[test]
fn a_value_that_after_load_repairs_may_replace_a_save() {
    #[derive(Persist)]
    #[persist(after_load = mend, validate = check)]
    struct Mended(u8);
    fn mend(value: &mut Mended, _: u32, _: u32) {
        value.0 = value.0.max(1);
    }
    fn check(value: &Mended) -> Result<(), &'static str> {
        if value.0 == 0 { Err("it is 0") } else { Ok(()) }
    }

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("slot1.sav");
    persist::save(&file, &Mended(9)).unwrap();
    persist::save(&file, &Mended(0)).unwrap();
    assert_eq!(persist::load::<Mended>(&file).unwrap().0, 1);
}

#[test]
fn a_newer_type_is_too_new_even_beside_a_mismatch() {
    #[derive(Persist)]
    #[persist(name = "Inner", version = 2)]
    struct Newer;
    #[derive(Persist)]
    #[persist(name = "Inner")]
    struct Older;
    let error = failure(convert::<(u8, Older)>(&(String::new(), Newer)));
    assert!(
        matches!(error.cause(), Cause::NewerType { name, stored: 2, supported: 1 } if name == "Inner")
    );
}

#[test]
fn an_entity_outside_a_world_is_refused() {
    let entity = hecs::World::new().spawn(());
    assert_eq!(failure(persist::to_vec(&entity)).kind(), ErrorKind::Misuse);
}
