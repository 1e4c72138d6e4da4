//! Snapshots in memory.

use persist::{ErrorKind, Persist};
use serde::{Deserialize, Serialize};

#[derive(Persist, Clone, Debug, PartialEq)]
struct Body {
    mass: u32,
    #[persist(keep)]
    collider: u32,
}

#[derive(Persist, Debug, PartialEq)]
#[persist(version = 3, after_load, validate, upgrade(to = 2, with = double_speed))]
struct Cart {
    #[persist(parent)]
    body: Body,
    speed: u32,
    #[persist(since = 3, default = 4)]
    wheels: u8,
    #[persist(skip)]
    loaded_from: u32,
    #[persist(keep)]
    mesh: u32,
}

fn double_speed(old: CartV1) -> CartV2 {
    CartV2 { body: old.body, speed: old.speed * 2 }
}

impl Cart {
    fn new(mass: u32, speed: u32, handles: u32) -> Self {
        Self {
            body: Body { mass, collider: handles },
            speed,
            wheels: 4,
            loaded_from: 0,
            mesh: handles,
        }
    }

    fn after_load(&mut self, old: u32, _new: u32) {
        self.loaded_from = old;
    }

    fn validate(&self) -> Result<(), &'static str> {
        if self.wheels == 0 { Err("no wheels") } else { Ok(()) }
    }
}

#[test]
fn any_snapshot_upgrades_through_later_steps_and_the_hooks() {
    let body = || Body { mass: 1, collider: 0 };
    let first = Cart::try_from(CartV1 { body: body(), speed: 5 }).unwrap();
    assert_eq!(first, Cart { loaded_from: 1, ..Cart::new(1, 10, 0) });
    let second = Cart::try_from(CartV2 { body: body(), speed: 5 }).unwrap();
    assert_eq!(second, Cart { loaded_from: 2, ..Cart::new(1, 5, 0) });
}

#[test]
fn a_restore_leaves_the_keep_fields_of_a_value_and_its_parents() {
    let snapshot: CartSnapshot = Cart::new(1, 2, 111).snapshot();
    let mut cart = Cart::new(8, 9, 222);
    cart.restore(snapshot).unwrap();
    assert_eq!(cart, Cart { loaded_from: 3, ..Cart::new(1, 2, 222) });
}

#[test]
fn a_refused_restore_changes_nothing() {
    let mut cart = Cart::new(8, 9, 222);
    let error = cart.restore(CartV3 { wheels: 0, ..Cart::new(1, 2, 0).snapshot() }).unwrap_err();
    assert_eq!((error.kind(), cart), (ErrorKind::Invalid, Cart::new(8, 9, 222)));
}

#[test]
fn an_enum_keeps_a_field_while_it_stays_in_its_variant() {
    #[derive(Persist, Debug, PartialEq)]
    enum Lamp {
        Off,
        On(#[persist(keep)] u32, u8),
    }

    let (on, off) = (Lamp::On(1, 50).snapshot(), Lamp::Off.snapshot());
    let mut lamp = Lamp::On(2, 99);
    lamp.restore(on).unwrap();
    assert_eq!(lamp, Lamp::On(2, 50));
    lamp.restore(off).unwrap();
    assert_eq!(lamp, Lamp::Off);
}

#[test]
fn snapshots_with_serde_read_what_the_live_type_once_wrote() {
    #[derive(Persist, Serialize, Deserialize, Debug, Default, PartialEq)]
    #[persist(version = 2, snapshot(prefix = Saved, derive(Deserialize, Debug)))]
    #[serde(rename_all = "camelCase", default)]
    struct Profile {
        best_score: u32,
        #[serde(rename = "nick")]
        name: String,
        #[persist(since = 2, default = 3)]
        lives: u8,
    }

    let old: SavedV1 = serde_json::from_str(r#"{ "bestScore": 7, "nick": "ash" }"#).unwrap();
    let profile = Profile::try_from(old).unwrap();
    assert_eq!(profile, Profile { best_score: 7, name: "ash".into(), lives: 3 });
}

#[test]
fn a_types_own_methods_of_the_same_names_win() {
    #[derive(Persist)]
    struct Mana(u32);

    impl Mana {
        fn restore(&mut self, points: u32) {
            self.0 += points;
        }

        fn snapshot(&self) -> String {
            format!("{} mana", self.0)
        }
    }

    let mut mana = Mana(1);
    let before = Persist::snapshot(&mana);
    mana.restore(4);
    assert_eq!(mana.snapshot(), "5 mana");
    Persist::restore(&mut mana, before).unwrap();
    assert_eq!(mana.0, 1);
}

#[test]
fn a_boxed_parent_of_a_variant_holds_on_to_its_keep_fields() {
    #[derive(Persist, Clone, Debug, PartialEq)]
    struct Body(u8, #[persist(keep)] u8);

    #[derive(Persist, Debug, PartialEq)]
    enum Actor {
        #[persist(parent)]
        Monster(Box<Body>),
    }

    let mut actor = Actor::Monster(Box::new(Body(1, 2)));
    actor.restore(ActorV1::Monster(Box::new(Body(3, 4)))).unwrap();
    assert_eq!(actor, Actor::Monster(Box::new(Body(3, 2))));
}
