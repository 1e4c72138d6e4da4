//! Changes that nobody declared give `Mismatch`, never a wrong value.

use persist::error::Cause;
use persist::{ErrorKind, Persist};

use crate::try_reload;

#[derive(Persist)]
#[persist(name = "Health")]
struct Released {
    current: u32,
    max: u32,
}

#[track_caller]
fn assert_mismatch_in<New: Persist>(old: &impl Persist, expected: (&str, &str)) {
    let error = try_reload::<New>(old).err().expect("the change went unnoticed");
    assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}");
    let Cause::Mismatch { owner, member, .. } = error.cause() else { panic!("{error}") };
    assert_eq!((owner.as_deref(), member.as_deref()), (Some(expected.0), Some(expected.1)));
}

macro_rules! changed_structs {
    ($($test:ident: $fields:tt names $field:literal,)*) => {$(
        #[test]
        fn $test() {
            #[derive(Persist)]
            #[persist(name = "Health")]
            struct Changed $fields

            assert_mismatch_in::<Changed>(&Released { current: 1, max: 2 }, ("Health", $field));
        }
    )*};
}

changed_structs! {
    swapped_fields_of_one_type_are_refused: { max: u32, current: u32 } names "current",
    an_inserted_field_is_refused: { current: u32, shield: u32, max: u32 } names "max",
    an_appended_field_is_refused: { current: u32, max: u32, shield: u32 } names "shield",
    a_removed_field_is_refused: { current: u32 } names "max",
    a_renamed_field_is_refused: { current: u32, limit: u32 } names "max",
    a_retyped_field_is_refused: { current: u32, max: f32 } names "max",
    a_narrowed_field_is_refused: { current: u16, max: u32 } names "current",
}

#[test]
fn a_variant_put_in_the_middle_never_loads_as_its_neighbour() {
    #[derive(Persist)]
    #[persist(name = "Element")]
    enum OldElement {
        Fire,
        Water,
    }

    #[derive(Persist)]
    #[persist(name = "Element")]
    enum Element {
        Fire,
        Earth,
        Water,
    }

    assert_mismatch_in::<Element>(&[OldElement::Fire, OldElement::Water][1], ("Element", "Water"));
}

#[test]
fn another_type_with_the_same_fields_is_refused() {
    #[derive(Persist, Debug)]
    struct Mana {
        current: u32,
        max: u32,
    }

    let error = try_reload::<Mana>(&Released { current: 1, max: 2 }).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
}
