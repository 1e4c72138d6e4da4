//! Both directions of a relationship, and its order.

use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use persist::world::Section;
use persist::{Game, Persist};

use crate::support::*;

#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[relationship(relationship_target = LikedBy)]
#[persist(component)]
struct Likes {
    #[relationship]
    whom: Entity,
    how_much: u8,
}

#[derive(Component, Persist)]
#[relationship_target(relationship = Likes)]
#[persist(component)]
struct LikedBy(Vec<Entity>);

#[derive(Component)]
#[relationship(relationship_target = Rider)]
struct Rides(Entity);

#[derive(Component)]
#[relationship_target(relationship = Rides, linked_spawn)]
struct Rider(Entity);

fn hierarchy() -> Game<World> {
    game().with(Section::relationship::<ChildOf>("bevy.ChildOf"))
}

/// Parent 9 has children 3, 1, an unsaved one and 2, all with different components.
fn family() -> World {
    let mut world = World::new();
    let first = world.spawn((id(1), Health(1))).id();
    let second = world.spawn(id(2)).id();
    let third = world.spawn((id(3), Health(3), Name::new("third"))).id();
    let unsaved = world.spawn_empty().id();
    world.spawn(id(9)).add_children(&[third, first, unsaved, second]);
    world
}

fn population(world: &World) -> usize {
    world.iter_entities().filter(|entity| !entity.contains::<IsResource>()).count()
}

#[test]
fn children_keep_their_order_and_an_unsaved_one_leaves_no_ghost() {
    let mut game = hierarchy();
    let world = reloaded(&mut game, &family());
    assert_eq!(sources::<Children>(&world, 9), [3, 1, 2]);
    assert!(!game.has_unsaved_changes(&world).unwrap());
}

#[test]
fn a_restore_in_place_undoes_moves_and_keeps_unsaved_children() {
    let (mut game, mut world) = (hierarchy(), family());
    let file = saved(&mut game, &world);
    let [first, second, third, parent] = [1, 2, 3, 9].map(|number| entity(&world, number));
    world.get_mut::<Children>(parent).unwrap().swap(0, 3);
    drop(load(&mut game, &mut world, &file));
    assert_eq!(sources::<Children>(&world, 9), [3, 1, 0, 2]);

    world.entity_mut(third).despawn();
    world.entity_mut(second).add_children(&[first]);
    world.entity_mut(second).remove::<ChildOf>();
    world.entity_mut(first).add_children(&[parent]);
    drop(load(&mut game, &mut world, &file));
    assert_eq!(sources::<Children>(&world, 9), [0, 3, 1, 2]);
    assert!([1, 2].iter().all(|&number| sources::<Children>(&world, number).is_empty()));
    assert_eq!(world.get::<ChildOf>(parent), None);
}

#[test]
fn removing_a_parent_takes_its_unsaved_children_and_no_saved_entity() {
    let (mut game, mut world) = (game(), World::new());
    let [hero, squire] = [1, 2].map(|number| world.spawn((id(number), Name::new("kept"))).id());
    let (file, before) = (saved(&mut game, &world), population(&world));
    let cart = world.spawn(id(3)).id();
    let seat = world.spawn(ChildOf(cart)).id();
    world.entity_mut(hero).insert(ChildOf(seat));
    world.entity_mut(squire).insert(Rides(cart));
    drop(load(&mut game, &mut world, &file));
    assert!([hero, squire].iter().all(|&saved| world.get::<Name>(saved).is_some()));
    assert_eq!(population(&world), before);
}

#[test]
fn an_unsaved_parent_is_noted_and_keeps_its_child_in_place() {
    let (mut game, mut world, file) = (hierarchy(), World::new(), slot());
    let level = world.spawn_empty().id();
    let door = world.spawn((id(1), ChildOf(level))).id();
    assert_eq!(game.save(&world, &file).unwrap().dangling[0].section, "bevy.ChildOf");
    drop(load(&mut game, &mut world, &file));
    assert_eq!(world.get(door), Some(&ChildOf(level)));
    assert_eq!(read::<ChildOf>(&reloaded(&mut game, &world), 1), None);
}

#[test]
fn a_derived_relationship_keeps_its_fields_and_order_with_no_further_line() {
    let (mut game, mut world) = (game(), World::new());
    let idol = world.spawn(id(9)).id();
    let fans = [1, 2, 3].map(|number| world.spawn(id(number)).id());
    world.entity_mut(fans[2]).insert(Health(1));
    world.spawn(Likes { whom: idol, how_much: 0 });
    for index in [1, 2, 0] {
        world.entity_mut(fans[index]).insert(Likes { whom: idol, how_much: index as u8 + 10 });
    }
    let fresh = reloaded(&mut game, &world);
    assert_eq!(sources::<LikedBy>(&fresh, 9), [2, 3, 1]);
    assert_eq!(read(&fresh, 3), Some(Likes { whom: entity(&fresh, 9), how_much: 12 }));

    let file = saved(&mut game, &world);
    world.entity_mut(fans[1]).insert(Likes { whom: fans[0], how_much: 0 });
    drop(load(&mut game, &mut world, &file));
    assert_eq!(sources::<LikedBy>(&world, 9), [0, 2, 3, 1]);
    assert_eq!(world.get(fans[1]), Some(&Likes { whom: idol, how_much: 11 }));
}

#[test]
fn leaving_a_derived_relationship_out_leaves_out_its_links() {
    let mentions_likes = |game: Game<World>| {
        game.sections().unwrap().iter().filter(|section| section.name.contains("Likes")).count()
    };
    assert_eq!([game(), game().without::<Likes>()].map(mentions_likes), [2, 0]);
}

#[test]
fn one_to_one_partners_swap_back() {
    let (mut game, mut world) =
        (game().with(Section::relationship::<Rides>("test.Rides")), World::new());
    let [bay, grey] = [8, 9].map(|number| world.spawn(id(number)).id());
    let first = world.spawn((id(1), Rides(bay))).id();
    let second = world.spawn((id(2), Rides(grey))).id();
    let file = saved(&mut game, &world);
    world.entity_mut(first).insert(Rides(grey));
    world.entity_mut(second).insert(Rides(bay));
    drop(load(&mut game, &mut world, &file));
    for world in [&reloaded(&mut game, &world), &world] {
        assert_eq!([8, 9].map(|horse| sources::<Rider>(world, horse)), [[1], [2]]);
    }
}
