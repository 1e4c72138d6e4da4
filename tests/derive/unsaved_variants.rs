//! `skip` and `keep` on a variant.

use persist::{ErrorKind, Persist};

use crate::reload;

#[derive(Debug, PartialEq)]
struct Handle(u8);

#[derive(Persist, Debug, Default, PartialEq)]
#[persist(name = "Door")]
enum Door<T> {
    #[persist(skip, default = Self::Open(None))]
    Opening(Handle),
    #[default]
    Shut,
    #[persist(keep)]
    Edited {
        by: Handle,
    },
    Open(Option<T>),
}

#[test]
fn an_unsaved_variant_has_no_slot_and_loads_as_its_default() {
    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Door")]
    enum Plain {
        Shut,
        Open(Option<u8>),
    }

    let doors = [Door::Opening(Handle(1)), Door::Edited { by: Handle(2) }, Door::Open(Some(3_u8))];
    let plain = [Plain::Open(None), Plain::Shut, Plain::Open(Some(3))];
    assert_eq!(reload::<[Plain; 3]>(&doors), plain);
    assert!(matches!(doors[0].snapshot(), DoorSnapshot::Open(None)));
}

#[test]
fn a_restore_in_place_leaves_only_a_keep_variant() {
    let mut doors = [Door::<u8>::Opening(Handle(1)), Door::Edited { by: Handle(2) }];
    doors.iter_mut().for_each(|door| door.restore(DoorV1::Shut).unwrap());
    assert_eq!(doors, [Door::Shut, Door::Edited { by: Handle(2) }]);
}

#[test]
fn a_default_that_is_not_saved_either_fails_the_save() {
    #[derive(Persist, Default)]
    enum Task {
        Done,
        #[default]
        #[persist(skip)]
        Running,
    }

    let error = persist::to_vec(&Task::Running).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("must be a variant that is saved"), "{error}");
}
