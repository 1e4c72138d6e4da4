//! Which types are saved, and in which of Bevy's storages.

use std::rc::Rc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use persist::bevy::AutoId;
use persist::world::Section;
use persist::{Persist, StableId};

use crate::support::*;

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(portable, component)]
struct Mana(u32);

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(portable, resource)]
struct Weather(u8);

#[derive(Resource, Persist, Clone, Debug, PartialEq)]
#[persist(resource)]
struct Score(u32);

#[derive(Persist)]
#[persist(component)]
struct NeitherPortableNorBevys;

#[derive(Persist)]
#[persist(portable, component)]
struct NotSend(#[persist(skip)] Rc<u8>);

#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[component(immutable)]
#[persist(component)]
struct Faction {
    name: String,
    #[persist(keep)]
    banner: u8,
}

#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[component(storage = "SparseSet")]
#[persist(component)]
struct Burning(String);

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Frozen;

#[test]
fn portable_types_and_bevys_own_derives_are_saved_with_no_further_line() {
    let mut world = World::new();
    world.spawn((id(1), Health(3), Mana(4)));
    world.insert_resource(Weather(5));
    world.insert_resource(Score(6));
    let world = reloaded(&mut game(), &world);
    assert_eq!((read(&world, 1), read(&world, 1)), (Some(Health(3)), Some(Mana(4))));
    assert_eq!((world.resource(), world.resource()), (&Weather(5), &Score(6)));
}

#[test]
fn a_portable_resource_is_unique_as_bevys_own_are() {
    let mut world = World::new();
    world.spawn(Weather(1));
    world.spawn(Weather(2));
    assert_eq!(world.resource::<Weather>(), &Weather(1));
    assert_eq!(world.query::<&Weather>().iter(&world).count(), 1);
}

#[test]
fn what_bevy_cannot_store_and_what_has_no_id_are_reported() {
    assert_eq!(*NotSend(Rc::new(1)).0, 1);
    let mut world = World::new();
    world.spawn_batch([Health(1), Health(2)]);
    world.spawn((id(1), Health(3)));
    let report = game().save(&world, slot()).unwrap();
    for name in ["NeitherPortableNorBevys", "NotSend"] {
        assert!(report.unreachable.iter().any(|found| found.ends_with(name)), "{report}");
    }
    assert_eq!(report.without_id, [("test.Health".to_owned(), 2)]);
}

#[test]
fn an_immutable_component_is_restored_fresh_and_in_place() {
    let faction = |name: &str, banner| Faction { name: name.to_owned(), banner };
    let (mut game, mut world) = (game(), World::new());
    let knight = world.spawn((id(1), faction("crown", 1))).id();
    assert_eq!(read(&reloaded(&mut game, &world), 1), Some(faction("crown", 0)));

    let file = saved(&mut game, &world);
    world.entity_mut(knight).insert(faction("rebels", 2));
    drop(load(&mut game, &mut world, &file));
    assert_eq!(world.get(knight), Some(&faction("crown", 2)));
}

#[test]
fn sparse_components_stay_with_their_owners() {
    let burning = |number: u64| number.is_multiple_of(3).then(|| Burning(number.to_string()));
    let mut world = World::new();
    for number in 1..=20 {
        let mut entity = world.spawn((id(number), Health(number as u32)));
        burning(number).map(|burning| entity.insert(burning));
        (number % 2 == 0).then(|| entity.insert(Mana(0)));
    }
    let world = reloaded(&mut game(), &world);
    for number in 1..=20 {
        assert_eq!(
            (read(&world, number), read(&world, number)),
            (Some(Health(number as u32)), burning(number))
        );
    }
}

#[test]
fn disabled_entities_are_saved() {
    let mut world = World::new();
    world.register_disabling_component::<Frozen>();
    world.spawn((id(1), Health(1), Disabled));
    world.spawn((id(2), Health(2)));
    world.spawn((id(3), Health(3), Frozen));
    let world = reloaded(&mut game().with(Section::component::<Disabled>()), &world);
    assert_eq!([1, 2, 3].map(|number| read(&world, number)), [1, 2, 3].map(|n| Some(Health(n))));
    assert_eq!([1, 2].map(|number| read::<Disabled>(&world, number).is_some()), [true, false]);
}

#[test]
fn resources_that_are_not_saved_outlive_loads_and_new_games() {
    #[derive(Resource, Debug, PartialEq)]
    struct Volume(u8);
    #[derive(Resource, Debug, PartialEq)]
    struct Camera(u8);
    #[derive(Resource, Debug, PartialEq)]
    struct Cursor(u8);

    let (mut game, mut world) = (game(), World::new());
    let file = saved(&mut game, &world);
    world.insert_resource(Volume(1));
    let carrier = world.spawn((id(1), Health(1), Camera(2))).id();
    let parent = world.spawn(id(2)).id();
    world.spawn((Cursor(3), ChildOf(parent)));
    assert_eq!(load(&mut game, &mut world, &file).removed.len(), 2);
    drop(game.start_new(&mut world).unwrap());
    assert_eq!(
        (world.resource(), world.resource(), world.resource()),
        (&Volume(1), &Camera(2), &Cursor(3))
    );
    assert!(world.get::<StableId>(carrier).is_none() && world.get::<Health>(carrier).is_none());
}

#[test]
fn auto_id_gives_an_id_once_and_a_clone_gets_its_own() {
    #[derive(Component, Persist, Clone)]
    #[require(AutoId)]
    #[persist(component)]
    struct Slime;

    let (mut game, mut world) = (game(), World::new());
    world.insert_resource(game.ids().clone());
    let first = world.spawn((Slime, Mana(7))).id();
    let second = world.entity_mut(first).clone_and_spawn();
    world.flush();
    let ids = [first, second].map(|slime| *world.get::<StableId>(slime).unwrap());
    assert_ne!(ids[0], ids[1]);
    assert_eq!(world.get(second), Some(&Mana(7)));

    let mut world = reloaded(&mut game, &world);
    let mut loaded = world.query_filtered::<&StableId, With<Slime>>();
    assert_eq!(Vec::from_iter(loaded.iter(&world).copied()), ids);
}
