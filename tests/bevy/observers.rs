//! What observers, hooks and change detection see of a restore.

use bevy_ecs::prelude::*;
use persist::bevy::Restoring;
use persist::world::{Participant, Section};
use persist::{Game, Persist, Result};

use crate::support::*;

/// Its section comes before that of the component which it requires.
#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[require(Health(1))]
#[persist(name = "test.Archer", component)]
struct Archer;

#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[persist(name = "test.Loot", component)]
struct Loot(u32);

#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[persist(name = "test.Aim", component)]
struct Aim(Entity);

/// The health of each archer as it was added.
#[derive(Resource, Default)]
struct Seen(Vec<u32>);

fn watch_archers(world: &mut World) {
    world.init_resource::<Seen>();
    world.add_observer(|add: On<Add<Archer>>, health: Query<&Health>, mut seen: ResMut<Seen>| {
        seen.0.push(health.get(add.entity).unwrap().0);
    });
}

fn archers(health: &[Health]) -> World {
    let mut world = World::new();
    for (number, &health) in (1..).zip(health) {
        world.spawn((id(number), Archer, health));
    }
    world
}

#[test]
fn a_spawn_handler_grants_no_loot_in_ten_loads() {
    let with_handler = || {
        let mut world = World::new();
        world.add_observer(
            |add: On<Add<Loot>>, mut loot: Query<&mut Loot>, restoring: Option<Res<Restoring>>| {
                if restoring.is_none() {
                    loot.get_mut(add.entity).unwrap().0 += 5;
                }
            },
        );
        world
    };
    let (mut game, mut world) = (game(), with_handler());
    world.spawn((id(1), Loot(0)));
    for _ in 0..10 {
        let file = saved(&mut game, &world);
        world = with_handler();
        drop(load(&mut game, &mut world, &file));
    }
    assert_eq!(read(&world, 1), Some(Loot(5)));
    assert_eq!(world.spawn(Loot(0)).get(), Some(&Loot(5)));
}

#[test]
fn a_despawn_handler_can_tell_a_restore_too() {
    let (mut game, mut world) = (game(), World::new());
    let file = saved(&mut game, &world);
    world.init_resource::<Seen>();
    world.add_observer(
        |_: On<Remove<Loot>>, restoring: Option<Res<Restoring>>, mut seen: ResMut<Seen>| {
            seen.0.push(restoring.is_some().into());
        },
    );
    world.spawn((id(1), Loot(0))).despawn();
    world.spawn((id(2), Loot(0)));
    drop(load(&mut game, &mut world, &file));
    assert_eq!(world.resource::<Seen>().0, [0, 1]);
}

#[test]
fn a_value_restored_in_place_is_changed_but_not_inserted() {
    let (mut game, mut world) = (game(), archers(&[Health(7)]));
    let (file, archer) = (saved(&mut game, &world), entity(&world, 1));
    world.get_mut::<Health>(archer).unwrap().0 = 2;
    world.add_observer(|_: On<Insert<Health>>| panic!("a gameplay path ran"));
    world.clear_trackers();
    drop(load(&mut game, &mut world, &file));
    let health = world.entity(archer).get_ref::<Health>().unwrap();
    assert_eq!((*health, health.is_changed(), health.is_added()), (Health(7), true, false));
}

#[test]
fn observers_see_saved_values_of_required_components() {
    let (mut game, mut world) = (game(), World::new());
    let file = saved(&mut game, &archers(&[Health(7), Health(8)]));
    watch_archers(&mut world);
    drop(load(&mut game, &mut world, &file));
    assert_eq!(world.resource::<Seen>().0, [7, 8]);

    let archer = entity(&world, 2);
    world.entity_mut(archer).remove::<(Archer, Health)>();
    drop(load(&mut game, &mut world, &file));
    assert_eq!(world.resource::<Seen>().0, [7, 8, 8]);
}

#[test]
fn one_refused_value_shows_no_default_on_the_other_entities() {
    let (mut game, mut world) = (game(), World::new());
    let file = saved(&mut game, &archers(&[Health(7), Health::IMPOSSIBLE, Health(9)]));
    watch_archers(&mut world);
    assert_eq!(game.load(&mut world, &file).unwrap().refused.len(), 1);
    assert_eq!(world.resource::<Seen>().0, [7, 1, 9]);
}

#[test]
fn a_component_that_the_save_lacks_stays_only_while_another_requires_it() {
    let mut world = archers(&[Health(7)]);
    world.spawn(id(2));
    let file = saved(&mut game().without::<Health>(), &world);
    let other = entity(&world, 2);
    world.entity_mut(other).insert(Archer);
    drop(load(&mut game(), &mut world, &file));
    assert_eq!([1, 2].map(|number| read(&world, number)), [Some(Health(7)), None]);
}

#[test]
fn an_entity_that_an_observer_is_told_of_exists() {
    let mut world = World::new();
    let [first, second] = [1, 2].map(|number| world.spawn(id(number)).id());
    world.entity_mut(first).insert(Aim(second));
    world.entity_mut(second).insert((Aim(first), Loot(0)));
    let (file, mut world) = (saved(&mut game(), &world), World::new());
    world.add_observer(|add: On<Add<Aim>>, aims: Query<&Aim>, mut commands: Commands| {
        commands.entity(aims.get(add.entity).unwrap().0).insert(Name::new("aimed at"));
    });
    drop(load(&mut game(), &mut world, &file));
    assert_eq!([1, 2].map(|number| read::<Name>(&world, number).is_some()), [true; 2]);
}

#[test]
fn a_panic_in_an_observer_is_reported_and_every_entity_still_loads() {
    let (mut game, mut world) = (game(), World::new());
    let file = saved(&mut game, &archers(&[Health(7), Health(8), Health(9)]));
    watch_archers(&mut world);
    world.add_observer(|add: On<Add<Health>>, health: Query<&Health>| {
        assert_ne!(health.get(add.entity).unwrap().0, 7, "unlucky");
    });
    for _ in 0..2 {
        drop(game.start_new(&mut world).unwrap());
        let report = game.load(&mut world, &file).unwrap();
        assert!(report.refused[0].to_string().contains("unlucky"), "{report}");
        assert_eq!(
            [1, 2, 3].map(|number| read(&world, number)),
            [7, 8, 9].map(|n| Some(Health(n)))
        );
        assert!(world.resource::<Seen>().0.ends_with(&[8, 9]));
    }
}

#[test]
fn an_observer_may_despawn_an_entity_that_is_still_to_come() {
    let mut world = World::new();
    let [first, second, _] =
        [1, 2, 3].map(|number| world.spawn((id(number), Loot(number as u32))).id());
    world.entity_mut(first).insert(Aim(second));
    for number in [2, 3] {
        let other = entity(&world, number);
        world.entity_mut(other).insert(Aim(second));
    }
    let (file, mut world) = (saved(&mut game(), &world), World::new());
    world.add_observer(|add: On<Add<Aim>>, aims: Query<&Aim>, mut commands: Commands| {
        commands.entity(aims.get(add.entity).unwrap().0).try_despawn();
    });
    drop(load(&mut game(), &mut world, &file));
    assert_eq!([1, 3].map(|number| read(&world, number)), [Some(Loot(1)), Some(Loot(3))]);
}

#[test]
fn a_participant_finds_the_components_in_place() {
    struct Census;

    impl Participant<World> for Census {
        type Saved = u8;

        fn capture(&self, _world: &World, _save: impl FnOnce(&u8)) -> Result<()> {
            Ok(())
        }

        fn restore(&self, world: &mut World, _saved: Option<u8>) {
            let health = world.query::<&Health>().iter(world).map(|health| health.0).collect();
            world.insert_resource(Seen(health));
        }
    }

    let mut game: Game<World> =
        game().with(Section::custom(Census).named("a.Census").after("test.Health"));
    assert_eq!(reloaded(&mut game, &archers(&[Health(7)])).resource::<Seen>().0, [7]);
}
