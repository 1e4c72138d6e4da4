//! Fresh worlds, worlds in play, authored scenes, checkpoints and refusals.

use persist::world::{Owner, RestoreMode, Status};
use persist::{ErrorKind, StableId};

use super::*;

pub fn a_fresh_world_gets_every_entity_and_resource<W: Subject>() {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    let mut ids = Vec::new();
    for number in 0..300 {
        let (id, entity) = world.add(&game, Spot(number));
        if number % 3 == 0 {
            world.set(entity, Health::of(number as u32));
        }
        ids.push(id);
    }
    let bare = game.ids().allocate();
    world.create(Some(bare));
    world.insert_resource(Clock(77));
    game.save(&world, &file).unwrap();

    let mut world = W::default();
    let report = super::game().load(&mut world, &file).unwrap();
    assert_eq!((report.spawned.len(), report.changed.len(), report.removed.len()), (301, 0, 0));
    assert_eq!(report.section("suite.Health").unwrap().restored, 100);
    for (number, id) in (0..).zip(ids) {
        assert_eq!(world.read(id), Some(Spot(number)));
        assert_eq!(world.read(id), (number % 3 == 0).then(|| Health::of(number as u32)));
    }
    assert!(world.find(bare).is_some());
    assert_eq!(world.single(), Some(Clock(77)));
}

pub fn a_restore_in_place_undoes_play_and_keeps_handles<W: Subject>() {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    let (hero, hero_entity) = world.add(&game, Health::of(50));
    let (rat, rat_entity) = world.add(&game, Spot(4));
    let (chest, chest_entity) = world.add(&game, Spot(9));
    game.save(&world, &file).unwrap();

    world.set(hero_entity, Health::of(3));
    world.set(hero_entity, Spot(1));
    Stores::<Spot>::remove_component(&mut world, chest_entity);
    world.despawn(&[rat_entity]);
    let (arrow, arrow_entity) = world.add(&game, Spot(2));
    let report = game.load(&mut world, &file).unwrap();

    assert_eq!((report.spawned, report.removed), (vec![rat], vec![arrow]));
    assert_eq!(report.changed.len(), 2);
    assert_eq!((world.find(hero), world.find(chest)), (Some(hero_entity), Some(chest_entity)));
    assert_eq!((world.read(hero), world.read::<Spot>(hero)), (Some(Health::of(50)), None));
    assert_eq!((world.read(rat), world.read(chest)), (Some(Spot(4)), Some(Spot(9))));
    assert!(!world.is_alive(arrow_entity));
}

pub fn what_is_not_saved_is_left_alone<W: Subject>() {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    let (hero, entity) = world.add(&game, Health::of(50));
    let camera = world.create(None);
    world.set(camera, Spot(1));
    let report = game.save(&world, &file).unwrap();
    assert_eq!(report.without_id, [("suite.Spot".to_owned(), 1)]);

    world.set(entity, Health { bar_texture: 8, ..Health::of(2) });
    world.set(entity, Sprite(5));
    world.set(camera, Spot(2));
    assert!(game.load(&mut world, &file).unwrap().is_clean());

    assert_eq!(world.read(hero), Some(Health { bar_texture: 8, ..Health::of(50) }));
    assert_eq!(world.read(hero), Some(Sprite(5)));
    let mut seen = None;
    world.modify_component(camera, |spot: &mut Spot| seen = Some(spot.0));
    assert_eq!(seen, Some(2));
}

pub fn a_resource_never_keeps_the_last_games_value<W: Subject>() {
    let (mut world, file) = (W::default(), slot());
    let only_spots = Game::new("suite", 1).without_enrolled().with(Section::component::<Spot>());
    { only_spots }.save(&world, &file).unwrap();

    world.insert_resource(Clock(9));
    world.insert_resource(Siege { waves: 2 });
    let mut game = with_mod(game::<W>());
    let report = game.load(&mut world, &file).unwrap();
    assert!(matches!(report.section("suite.Clock").unwrap().status, Status::Absent));
    assert_eq!((world.single(), world.single::<Siege>()), (Some(Clock(0)), None));

    Holds::<Clock>::remove_resource(&mut world);
    let before_the_clock = game.checkpoint(&world).unwrap();
    world.insert_resource(Clock(5));
    assert!(game.restore(&mut world, &before_the_clock).unwrap().is_clean());
    assert_eq!(world.single::<Clock>(), None);
}

pub fn an_authored_scene_gets_values_and_no_entities<W: Subject>() {
    let [door, lever, torch] = [1, 2, 3].map(StableId::authored);
    let (mut world, file) = (W::default(), slot());
    for id in [door, lever] {
        let entity = world.create(Some(id));
        world.set(entity, Health::of(7));
    }
    game().save(&world, &file).unwrap();

    let mut scene = W::default();
    for id in [door, torch] {
        let entity = scene.create(Some(id));
        scene.set(entity, Health::of(100));
    }
    let population = scene.population();
    let report = game().restore_mode(RestoreMode::OntoExisting).load(&mut scene, &file).unwrap();
    assert_eq!((&report.missing, &report.changed), (&vec![lever], &vec![door]));
    assert!(!report.is_clean());
    assert_eq!(scene.population(), population);
    assert_eq!((scene.read(door), scene.read(torch)), (Some(Health::of(7)), Some(Health::of(100))));
}

pub fn a_checkpoint_is_restored_many_times<W: Subject>() {
    let (mut game, mut world) = (game::<W>(), W::default());
    let (hero, _) = world.add(&game, Health::of(50));
    let checkpoint = game.checkpoint(&world).unwrap();
    for _ in 0..3 {
        world.despawn(&[world.find(hero).unwrap()]);
        world.add(&game, Spot(1));
        assert!(game.restore(&mut world, &checkpoint).unwrap().is_clean());
        assert_eq!((world.saved_ids(), world.read(hero)), (vec![hero], Some(Health::of(50))));
    }
}

fn save_with_one_impossible_entry<W: Subject>() -> (Location, [StableId; 3]) {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    let ids = [Health::of(1), Health::impossible(), Health::of(3)].map(|health| {
        let (id, entity) = world.add(&game, health);
        world.set(entity, Spot(6));
        id
    });
    game.save(&world, &file).unwrap();
    (file, ids)
}

pub fn one_impossible_entry_is_refused_and_all_else_loads<W: Subject>() {
    let (file, [first, broken, last]) = save_with_one_impossible_entry::<W>();
    let (mut game, mut world) = (game::<W>(), W::default());
    let report = game.load(&mut world, &file).unwrap();

    assert!(matches!(report.section("suite.Health").unwrap().status, Status::Partial));
    let [refusal] = &report.refused[..] else { panic!("{report}") };
    assert_eq!(refusal.owner, Owner::Entity(broken));
    assert!(
        report.to_string().contains("refused: suite.Health of entity #2: max is 0"),
        "{report}"
    );
    let health = [first, broken, last].map(|id| world.read(id));
    assert_eq!(health, [Some(Health::of(1)), None, Some(Health::of(3))]);
    assert_eq!(world.read(broken), Some(Spot(6)));

    world.set(world.find(broken).unwrap(), Health::of(20));
    assert_eq!(game.load(&mut world, &file).unwrap().refused.len(), 1);
    assert_eq!(world.read(broken), Some(Health::of(20)));
}

pub fn a_strict_restore_changes_nothing_unless_all_is_well<W: Subject>() {
    let (file, _) = save_with_one_impossible_entry::<W>();
    let (mut game, mut world) = (game::<W>().strict(), W::default());
    let (hero, _) = world.add(&game, Health::of(50));
    let population = world.population();

    let error = game.load(&mut world, &file).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("suite.Health of entity #2: max is 0"), "{error}");
    assert_eq!((world.population(), world.read(hero)), (population, Some(Health::of(50))));
    assert_eq!(game.ids().allocate().to_bits(), hero.to_bits() + 1);
}

pub fn a_caller_can_look_before_it_applies<W: Subject>() {
    let (file, ids) = save_with_one_impossible_entry::<W>();
    let (mut game, mut world) = (game::<W>(), W::default());
    let torch = StableId::authored(1);
    world.create(Some(torch));
    let population = world.population();

    let snapshot = game.read(&file).unwrap();
    let prepared = game.prepare(&mut world, &snapshot).unwrap();
    let report = prepared.report();
    assert_eq!(
        (report.refused.len(), &report.spawned, &report.removed),
        (1, &ids.to_vec(), &vec![torch])
    );
    drop(prepared);
    assert_eq!((world.population(), world.saved_ids()), (population, vec![torch]));
}

pub fn a_loaded_game_has_no_unsaved_changes_until_it_is_played<W: Subject>() {
    let (mut game, mut world, file) = (game::<W>(), W::default(), slot());
    let (hero, entity) = world.add(&game, Health::of(50));
    (0..9).for_each(|number| _ = world.add(&game, Spot(number)));
    world.set(entity, Spot(0));
    assert!(game.has_unsaved_changes(&world).unwrap());
    game.save(&world, &file).unwrap();
    assert!(!game.has_unsaved_changes(&world).unwrap());

    let mut world = loaded(&mut game, &file);
    let entity = world.find(hero).unwrap();
    // An unsaved component moves the entity within an ECS's storage.
    world.set(entity, Sprite(1));
    assert!(!game.has_unsaved_changes(&world).unwrap());
    world.set(entity, Health::of(49));
    assert!(game.has_unsaved_changes(&world).unwrap());
}
