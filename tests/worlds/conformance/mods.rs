//! Data that the running build does not know.

use persist::world::Status;

use super::*;

pub const PET: &str = "mod.Pet<Entity>";

pub fn pet<W: Subject>(name: &str, keeper: W::Entity) -> Pet<W::Reference> {
    Pet { name: name.into(), keeper: W::reference(keeper) }
}

/// A keeper, three pets and a siege.
fn modded_save<W: Subject>() -> (Location, StableId, [StableId; 3]) {
    let (mut game, mut world, file) = (with_mod(game::<W>()), W::default(), slot());
    let (hero, keeper) = world.add(&game, Health::of(9));
    let pets = ["Ash", "Bo", "Cid"].map(|name| world.add(&game, pet::<W>(name, keeper)).0);
    world.insert_resource(Siege { waves: 4 });
    game.save(&world, &file).unwrap();
    (file, hero, pets)
}

fn carried<W: Subject>(game: &Game<W>) -> Vec<(String, usize)> {
    game.carried().into_iter().map(|section| (section.name, section.values)).collect()
}

pub fn a_removed_mods_data_survives_and_follows_its_owners<W: Subject>() {
    let (file, hero, [ash, bo, cid]) = modded_save::<W>();
    let (mut game, mut world) = (game::<W>(), W::default());
    let report = game.load(&mut world, &file).unwrap();
    assert!(report.is_clean() && matches!(report.section(PET).unwrap().status, Status::Unknown));
    assert_eq!(carried(&game), [(PET.into(), 3), ("mod.Siege".into(), 1)]);
    assert!(!game.has_unsaved_changes(&world).unwrap());

    world.despawn(&[world.find(bo).unwrap()]);
    world.set(world.find(ash).unwrap(), Spot(1));
    let (newcomer, _) = world.add(&game, Spot(2));
    for _ in 0..2 {
        assert!(game.save(&world, &file).unwrap().set_aside.is_none());
        world = loaded(&mut game, &file);
    }

    let mut world = loaded(&mut with_mod(super::game::<W>()), &file);
    let keeper = world.find(hero).unwrap();
    let pets = [ash, bo, cid, newcomer].map(|id| world.read(id));
    assert_eq!(pets, [Some(pet::<W>("Ash", keeper)), None, Some(pet::<W>("Cid", keeper)), None]);
    assert_eq!(world.single(), Some(Siege { waves: 4 }));
}

pub fn carried_data_can_be_purged<W: Subject>() {
    let (file, _, [ash, ..]) = modded_save::<W>();
    let mut game = game::<W>();
    let world = loaded(&mut game, &file);
    game.purge(PET);
    assert_eq!(carried(&game), [("mod.Siege".into(), 1)]);
    game.save(&world, &file).unwrap();

    let mut world = loaded(&mut with_mod(super::game::<W>()), &file);
    assert_eq!(world.read::<Pet<W::Reference>>(ash), None);
    assert_eq!(world.single(), Some(Siege { waves: 4 }));
}

pub fn one_games_carried_data_never_reaches_the_next<W: Subject>() {
    let (file, ..) = modded_save::<W>();
    let mut game = game::<W>();
    let mut world = loaded(&mut game, &file);
    assert!(game.start_new(&mut world).unwrap().is_clean());
    assert!(world.saved_ids().is_empty());
    (0..4).for_each(|number| _ = world.add(&game, Spot(number)));
    game.save(&world, &file).unwrap();

    let report = with_mod(super::game::<W>()).load(&mut world, &file).unwrap();
    assert!(
        [PET, "mod.Siege"]
            .iter()
            .all(|name| matches!(report.section(name).unwrap().status, Status::Absent))
    );
}
