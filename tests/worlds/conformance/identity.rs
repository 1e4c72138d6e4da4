//! Stable ids and references.

use std::collections::HashMap;

use persist::ErrorKind;
use persist::world::{Dangling, Owner};

use super::*;

pub fn references_are_remapped_in_a_world_whose_handles_overlap<W: Subject>() {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    let [(a, first), (b, second), (c, third)] = [1, 2, 3].map(|spot| world.add(&game, Spot(spot)));
    let graph = |entities: [W::Entity; 3]| {
        let [first, second, third] = entities.map(W::reference);
        let threat = HashMap::from([(second, 20), (third, 30)]);
        Links { target: second, party: vec![Some(third), None, Some(first)], threat }
    };
    world.set(first, graph([first, second, third]));
    world.set(third, Follows { leader: a });
    game.save(&world, &file).unwrap();

    let mut world = W::default();
    let strangers = [(); 3].map(|()| world.create(None));
    let report = game.load(&mut world, &file).unwrap();
    assert!(report.dangling.is_empty(), "{report}");
    let entities = [a, b, c].map(|id| world.find(id).unwrap());
    assert!(entities.iter().all(|entity| !strangers.contains(entity)));
    assert_eq!(world.read(a), Some(graph(entities)));
    assert_eq!(world.read(c), Some(Follows { leader: a }));
}

pub fn a_dangling_reference_is_noted_and_never_comes_alive<W: Subject>() {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    let (fallen, despawned) = world.add(&game, Spot(0));
    let unsaved = world.create(None);
    let [dead, stranger] = [despawned, unsaved].map(W::reference);
    let threat = HashMap::from([(dead, 1), (stranger, 2)]);
    let (hero, entity) =
        world.add(&game, Links { target: stranger, party: vec![Some(dead)], threat });
    world.set(entity, Follows { leader: fallen });
    world.despawn(&[despawned]);
    let fields = |dangling: &[Dangling]| {
        assert!(dangling.iter().all(|found| found.owner == Owner::Entity(hero)));
        let first_step =
            |found: &Dangling| found.field.to_string().split(['.', '[']).next().unwrap().to_owned();
        dangling.iter().map(first_step).collect::<Vec<_>>()
    };
    let report = game.save(&world, &file).unwrap();
    assert_eq!(fields(&report.dangling), ["target", "party", "threat", "threat"]);

    let mut world = W::default();
    let report = game.load(&mut world, &file).unwrap();
    assert!(report.is_clean(), "{report}");
    assert_eq!(fields(&report.dangling), ["leader", "target", "party", "threat", "threat"]);
    (0..50).for_each(|number| _ = world.add(&game, Spot(number)));
    let links: Links<W::Reference> = world.read(hero).unwrap();
    assert_eq!(links.threat.len(), 2);
    for reference in links.threat.into_keys().chain([links.target, links.party[0].unwrap()]) {
        assert!(!world.is_alive(W::target(reference)));
    }
    assert_eq!(world.find(fallen), None);
}

pub fn ids_go_on_after_a_load_as_they_would_have_without_it<W: Subject>() {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    world.add(&game, Spot(0));
    let (fallen, entity) = world.add(&game, Spot(1));
    world.despawn(&[entity]);
    game.save(&world, &file).unwrap();
    let without_the_save = game.ids().allocate();

    for mut game in [game, super::game()] {
        loaded(&mut game, &file);
        assert_eq!(game.ids().allocate(), without_the_save);
    }
    assert!(without_the_save > fallen);
}

pub fn two_entities_with_one_id_are_an_error<W: Subject>() {
    let mut game = game::<W>();
    for id in [game.ids().allocate(), StableId::authored(4)] {
        let (mut world, file) = (W::default(), slot());
        world.create(Some(id));
        world.create(Some(id));
        let error = game.save(&world, &file).unwrap_err();
        assert!(
            error.to_string().contains(&format!("two entities have the stable id {id}")),
            "{error}"
        );
        assert_eq!(file.read().unwrap_err().kind(), ErrorKind::NotFound);
    }
}

/// Saves from `From` and loads in `To`.
fn crosses<From: Subject, To: Subject>() {
    let (mut game, mut world, file) = (game::<From>(), From::default(), slot());
    let (rat, entity) = world.add(&game, Health::of(4));
    let (hero, _) = world.add(&game, Links::to(From::reference(entity)));
    world.insert_resource(Clock(3));
    game.save(&world, &file).unwrap();

    let mut world: To = loaded(&mut super::game(), &file);
    let entity = world.find(rat).unwrap();
    assert_eq!(world.read(hero), Some(Links::to(To::reference(entity))));
    assert_eq!((world.read(rat), world.single()), (Some(Health::of(4)), Some(Clock(3))));
}

pub fn a_save_crosses_to_hecs_and_back<W: Subject>() {
    crosses::<W, hecs::World>();
    crosses::<hecs::World, W>();
}
