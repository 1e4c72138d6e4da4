//! The generated code works in any surroundings, and sets off no lint.

use crate::{reload, round_trip};

/// The crate under another name, as a renamed or re-exported dependency has it.
mod engine {
    pub use persist as saving;
}

#[no_implicit_prelude]
#[forbid(missing_docs, private_interfaces)]
#[deny(warnings, unused, unused_qualifications, clippy::pedantic)]
pub mod strict {
    //! No prelude, and its names taken.

    macro_rules! take_names {
        ($($name:ident)*) => {$(
            #[expect(dead_code, reason = "it is only here to be in the way")]
            struct $name;
        )*};
    }

    take_names!(Option Some None Result Ok Err Default Clone Vec Box TryFrom Error Shape Persist);

    #[derive(::persist::Persist, ::core::fmt::Debug, ::core::cmp::PartialEq)]
    struct Private(u8);

    /// Uses every attribute that generates code of its own.
    #[derive(::persist::Persist, ::core::fmt::Debug, ::core::cmp::PartialEq)]
    #[persist(crate = super::engine::saving, version = 3, after_load, validate)]
    #[persist(retired(slot = 0, field = unread, ty = Private, until = 2))]
    #[persist(upgrade(to = 3, with = Self::step))]
    pub struct Everything {
        #[persist(parent(last))]
        base: Private,
        /// A public field.
        #[persist(since = 2, default = Self::START)]
        pub reader: u8,
        #[persist(keep)]
        value: u8,
        #[persist(since = 3)]
        choice: Choice,
    }

    /// Has retired members of a private type.
    #[derive(::persist::Persist, ::core::fmt::Debug, ::core::cmp::PartialEq)]
    #[persist(version = 2, upgrade(to = 2, with = forget))]
    #[persist(retired(slot = 0, variant = Gone { secret: Private }, until = 2))]
    pub enum Choice {
        /// Shares its name with the associated type of `TryFrom`.
        #[persist(retired(slot = 0, ty = Private, until = 2))]
        Error(u8),
    }

    fn forget(_old: ChoiceV1) -> ChoiceV2 {
        ChoiceV2::Error(0)
    }

    impl Everything {
        const START: u8 = 1;

        pub(super) fn new() -> Self {
            Self { base: Private(2), reader: 3, value: 0, choice: Choice::Error(4) }
        }

        fn step(old: EverythingV2) -> EverythingV3 {
            EverythingV3 { base: old.base, reader: old.reader, choice: Choice::Error(0) }
        }

        fn after_load(&mut self, old: u32, new: u32) {
            self.value = (new - old).to_le_bytes()[0];
        }

        fn validate(&self) -> ::core::result::Result<(), u8> {
            if self.reader > 0 {
                ::core::result::Result::Ok(())
            } else {
                ::core::result::Result::Err(0)
            }
        }
    }
}

#[test]
fn the_derive_needs_no_prelude_and_passes_strict_lints() {
    round_trip(&strict::Everything::new());
}

#[test]
fn a_macro_can_declare_the_type() {
    macro_rules! stat {
        ($name:ident { $field:ident: $ty:ty = $default:expr } $hook:path) => {
            #[derive(persist::Persist, Debug, PartialEq)]
            #[persist(version = 2, after_load = $hook)]
            struct $name {
                #[persist(since = 2, default = $default)]
                $field: $ty,
            }
        };
    }

    fn nothing<T>(_: &mut T, _old: u32, _new: u32) {}

    stat!(Luck { points: Vec<u8> = vec![1 + 1] } nothing);
    round_trip(&Luck { points: vec![7] });
    assert_eq!(Luck::try_from(LuckV1 {}).unwrap().points, [2]);
}

#[deny(warnings)]
mod lenient {
    //! What a type or a member allows, the generated code may do too.

    #[deprecated]
    #[derive(persist::Persist)]
    pub(super) struct Outdated;

    #[derive(persist::Persist)]
    pub(super) struct Holder(#[expect(deprecated)] pub Outdated, pub u8);
}

#[test]
#[expect(deprecated)]
fn lints_that_the_user_allows_stay_silent() {
    assert_eq!(reload::<lenient::Holder>(&lenient::Holder(lenient::Outdated, 7)).1, 7);
}
