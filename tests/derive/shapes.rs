//! Every kind of struct and enum, at version 1.

use std::cell::Cell;
use std::rc::Rc;

use persist::Persist;

use crate::{reload, round_trip};

#[derive(Persist, Debug, PartialEq)]
struct Named {
    gold: u32,
    r#type: String,
}

#[derive(Persist, Debug, PartialEq)]
struct Tuple(i8, #[persist(skip)] u8, f64);

#[derive(Persist, Debug, PartialEq)]
struct Unit;

#[derive(Persist, Debug, PartialEq)]
enum Never {}

#[derive(Persist, Debug, PartialEq)]
#[repr(u8)]
enum Order {
    Wait = 7,
    Walk(i32, i32),
    Say { words: String },
    EmptyTuple(),
    EmptyRecord {},
}

#[test]
fn structs_of_every_kind_round_trip() {
    round_trip(&(Named { gold: 3, r#type: "elf".into() }, Tuple(-1, 0, 0.5), Unit, None::<Never>));
}

#[test]
fn variants_of_every_kind_round_trip() {
    let say = Order::Say { words: "halt".into() };
    round_trip(&vec![
        say,
        Order::Wait,
        Order::EmptyRecord {},
        Order::Walk(1, -2),
        Order::EmptyTuple(),
    ]);
}

#[test]
fn a_packed_struct_round_trips() {
    #[derive(Persist, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Packed(u8, u64);

    round_trip(&Packed(1, u64::MAX));
}

#[test]
fn a_type_needs_no_other_trait_and_may_have_a_destructor() {
    #[derive(Persist)]
    struct Inner(Rc<Cell<u8>>);

    #[derive(Persist)]
    struct Guard(Inner);

    impl Drop for Guard {
        fn drop(&mut self) {
            self.0.0.set(0);
        }
    }

    let loaded: Guard = reload(&Guard(Inner(Rc::new(Cell::new(6)))));
    assert_eq!(loaded.0.0.get(), 6);
}

#[test]
fn unsaved_fields_take_their_defaults_after_a_load() {
    #[derive(Persist, Debug, PartialEq)]
    enum Sprite {
        Shown {
            #[persist(skip, default = 9)]
            frame: u8,
            #[persist(keep)]
            texture: u32,
            layer: u8,
        },
    }

    let loaded: Sprite = reload(&Sprite::Shown { frame: 1, texture: 2, layer: 3 });
    assert_eq!(loaded, Sprite::Shown { frame: 9, texture: 0, layer: 3 });
}

#[test]
fn the_default_name_is_the_package_and_the_type() {
    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "persist-tests.Unit")]
    struct Moved;

    assert_eq!(reload::<Moved>(&Unit), Moved);
}
