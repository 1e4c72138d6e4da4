//! Saves that move between releases of a game, in both directions.

use hecs::World;
use persist::error::Cause;
use persist::world::{Chunks, SaveInfo, Section, Status};
use persist::{ErrorKind, Game, Persist, StableId};

use crate::conformance::types::{Health, Spot};
use crate::conformance::{Play, loaded, slot};

mod first {
    use super::*;

    #[derive(Persist, Clone, Debug, PartialEq)]
    #[persist(name = "e.Mana")]
    pub struct Mana {
        pub current: u16,
    }

    #[derive(Persist, Clone, Debug, PartialEq)]
    #[persist(name = "e.Wand")]
    pub struct Wand(pub Mana);
}

mod second {
    use super::*;

    #[derive(Persist, Clone, Debug, PartialEq)]
    #[persist(name = "e.Mana", version = 2)]
    pub struct Mana {
        pub current: u16,
        #[persist(since = 2, default = 50)]
        pub max: u16,
    }

    #[derive(Persist, Clone, Debug, PartialEq)]
    #[persist(name = "e.Wand")]
    pub struct Wand(pub Mana);
}

fn release(version: u32) -> Game<World> {
    Game::new("evolving", version).without_enrolled().with(Section::component::<Spot>())
}

#[test]
fn the_report_says_which_types_were_upgraded_at_any_depth() {
    let mut game = release(1)
        .with(Section::component::<first::Mana>())
        .with(Section::component::<first::Wand>());
    let (mut world, file) = (World::new(), slot());
    let (mage, entity) = world.add(&game, first::Mana { current: 4 });
    world.set(entity, first::Wand(first::Mana { current: 9 }));
    game.save(&world, &file).unwrap();

    let mut game = release(2)
        .with(Section::component::<second::Mana>())
        .with(Section::component::<second::Wand>());
    let mut world = World::new();
    let report = game.load(&mut world, &file).unwrap();
    assert!(matches!(report.section("e.Wand").unwrap().status, Status::Upgraded));
    assert_eq!(
        report.to_string(),
        "entities: 1 spawned, 0 changed, 0 removed\n  \
         e.Mana: 1 restored, upgraded from version 1 to 2\n  \
         e.Wand: 1 restored, e.Mana upgraded from version 1 to 2\n  \
         suite.Spot: 0 restored"
    );
    assert_eq!(world.read(mage), Some(second::Wand(second::Mana { current: 9, max: 50 })));
    assert!(game.has_unsaved_changes(&world).unwrap());
}

#[test]
fn a_hook_runs_once_with_the_saves_version_and_the_first_version_is_kept() {
    let (mut game, mut world, file) = (release(3), World::new(), slot());
    let (id, _) = world.add(&game, Spot(0));
    game.save(&world, &file).unwrap();

    let mut game = release(5).build_label("1.4-beta").after_load(|world, old, new| {
        world
            .query_mut::<&mut Spot>()
            .into_iter()
            .for_each(|spot| spot.0 += (old * 10 + new) as i32);
    });
    let mut world = loaded(&mut game, &file);
    assert_eq!((world.read(id), game.created_in()), (Some(Spot(35)), 3));
    game.save(&world, &file).unwrap();
    assert_eq!(loaded(&mut game, &file).read(id), Some(Spot(35 + 55)));

    let info = SaveInfo::read(&file).unwrap();
    assert_eq!(
        (&*info.game, info.version, info.created_in, &*info.build),
        ("evolving", 5, 3, "1.4-beta")
    );
    assert!(game.start_new(&mut world).unwrap().is_clean());
    assert_eq!(game.created_in(), 5);
}

#[test]
fn a_retired_component_is_consumed_and_never_carried() {
    let (mut game, mut world, file) =
        (release(1).with(Section::component::<first::Mana>()), World::new(), slot());
    let (mage, entity) = world.add(&game, first::Mana { current: 4 });
    world.set(entity, Spot(10));
    game.save(&world, &file).unwrap();

    let mut game =
        release(2).with(Section::retired(|world: &mut World, entity, mana: second::Mana| {
            world.get::<&mut Spot>(entity).unwrap().0 += i32::from(mana.current + mana.max);
        }));
    for _ in 0..2 {
        let mut world = loaded(&mut game, &file);
        assert_eq!((world.read(mage), game.carried()), (Some(Spot(64)), vec![]));
        game.save(&world, &file).unwrap();
    }
}

#[test]
fn a_newer_save_is_refused_with_its_version_and_nothing_overwrites_it() {
    let (mut game, mut world, file) = (release(5).build_label("v2.0"), World::new(), slot());
    let (id, _) = world.add(&game, Spot(5));
    game.save(&world, &file).unwrap();

    let (mut older, mut world) = (release(4), World::new());
    let loading = older.load(&mut world, &file).unwrap_err();
    let saving = older.save(&world, &file).unwrap_err();
    let autosaving = older.save_in_background(&world, &file).wait().unwrap_err();
    for error in [loading, saving, autosaving] {
        assert_eq!((error.kind(), error.file()), (ErrorKind::TooNew, Some(&*file.path())));
        assert!(matches!(error.cause(), Cause::NewerSave { stored: 5, supported: 4, .. }));
        assert!(error.to_string().contains("v2.0"), "{error}");
    }
    assert!(world.is_empty());
    assert_eq!(loaded(&mut game, &file).read(id), Some(Spot(5)));
}

#[test]
fn another_games_save_is_neither_loaded_nor_overwritten() {
    let (mut world, file) = (World::new(), slot());
    let mut chess = Game::new("chess", 1);
    chess.save(&world, &file).unwrap();
    let checkpoint = chess.checkpoint(&world).unwrap();
    let mut game = release(1);
    let errors = [
        game.load(&mut world, &file).unwrap_err(),
        game.save(&world, &file).unwrap_err(),
        game.restore(&mut world, &checkpoint).unwrap_err(),
    ];
    assert!(errors.iter().all(
        |error| matches!(error.cause(), Cause::OtherGame { stored, .. } if stored == "chess")
    ));
}

#[test]
fn a_file_that_is_no_games_save_gets_a_clear_error() {
    let (mut game, mut world, file) = (release(1), World::new(), slot());
    let mut kind = || game.load(&mut world, &file).unwrap_err().kind();
    assert_eq!(kind(), ErrorKind::NotFound);
    file.write(b"volume = 3\n").unwrap();
    assert_eq!(kind(), ErrorKind::NotASave);
    file.write(&persist::to_vec(&3_u8).unwrap()).unwrap();
    assert_eq!(kind(), ErrorKind::Mismatch);
}

#[test]
fn a_section_from_a_newer_mod_is_carried_beside_the_older_mods_own_values() {
    let newer = || release(1).with(Section::component::<second::Mana>());
    let (mut game, mut world, file) = (newer(), World::new(), slot());
    let (mage, _) = world.add(&game, second::Mana { current: 4, max: 9 });
    game.save(&world, &file).unwrap();

    let (mut older, mut world) =
        (release(1).with(Section::component::<first::Mana>()), World::new());
    let report = older.load(&mut world, &file).unwrap();
    let status = &report.section("e.Mana").unwrap().status;
    assert!(
        matches!(status, Status::Failed(error) if error.kind() == ErrorKind::TooNew),
        "{report}"
    );
    world.set(world.find(mage).unwrap(), first::Mana { current: 1 });
    let (apprentice, _) = world.add(&older, first::Mana { current: 2 });
    assert!(older.save(&world, &file).unwrap().set_aside.is_some());

    let mut world = World::new();
    assert!(!older.load(&mut world, &file).unwrap().is_clean());
    assert_eq!(world.read(mage), Some(first::Mana { current: 1 }));
    assert!(older.save(&world, &file).unwrap().set_aside.is_none());

    let mut world = loaded(&mut newer(), &file);
    assert_eq!(world.read(mage), Some(second::Mana { current: 4, max: 9 }));
    assert_eq!(world.read(apprentice), Some(second::Mana { current: 2, max: 50 }));
}

#[test]
fn a_component_that_became_a_resource_fails_and_is_carried() {
    let (mut game, mut world, file) = (release(1), World::new(), slot());
    world.add(&game, Spot(1));
    game.save(&world, &file).unwrap();

    let mut game = Game::new("evolving", 1).without_enrolled().with(Section::resource::<Spot>());
    let report = game.load(&mut World::new(), &file).unwrap();
    assert!(
        report
            .to_string()
            .contains("a value for each entity, and this build has one for the world")
    );
    assert_eq!(game.carried()[0].values, 1);
}

#[test]
fn the_first_overwrite_after_a_refusal_sets_the_original_aside_once() {
    let folder = tempfile::tempdir().unwrap();
    let [file, other, aside] =
        ["a.sav", "b.sav", "a.sav.original"].map(|name| folder.path().join(name));
    let (mut game, mut world) = (release(1).with(Section::component::<Health>()), World::new());
    world.spawn((StableId::authored(1), Health::impossible()));
    game.save(&world, &file).unwrap();
    let original = std::fs::read(&file).unwrap();

    let mut world = World::new();
    assert_eq!(game.load(&mut world, &file).unwrap().refused.len(), 1);
    let mut save = |path| game.save(&world, path).unwrap().set_aside.map(|copy| copy.path());
    assert_eq!([save(&other), save(&file), save(&file)], [None, Some(aside.clone()), None]);
    assert_eq!(std::fs::read(&aside).unwrap(), original);

    // The partly restored section was captured from the live world, not carried.
    assert!(game.load(&mut World::new(), &file).unwrap().is_clean());
    std::fs::write(&file, &original).unwrap();
    assert!(!game.load(&mut world, &file).unwrap().is_clean());
    let second_copy = game.save(&world, &file).unwrap().set_aside.unwrap();
    assert_eq!(second_copy.path(), folder.path().join("a.sav.original-2"));
}

#[test]
fn the_header_is_read_alone_upgraded_and_kept_until_it_is_set_again() {
    let (mut game, mut world, file) = (release(1), World::new(), slot());
    game.set_header(&first::Mana { current: 7 }).unwrap();
    game.save(&world, &file).unwrap();

    let (mut game, copy) = (release(2), slot());
    loaded(&mut game, &file);
    game.save(&world, &copy).unwrap();
    let expected = Some(second::Mana { current: 7, max: 50 });
    assert_eq!(SaveInfo::read(&copy).unwrap().header().unwrap(), expected);
    assert_eq!(game.header().unwrap(), expected);

    assert!(game.start_new(&mut world).unwrap().is_clean());
    game.save(&world, &copy).unwrap();
    assert_eq!(SaveInfo::read(&copy).unwrap().header::<second::Mana>().unwrap(), None);
}

#[test]
fn a_file_with_what_this_build_cannot_read_is_set_aside_even_if_it_was_never_loaded() {
    let mut world = World::new();
    world.spawn((StableId::authored(1), second::Mana { current: 4, max: 9 }));
    let (newer_type, one_value, own) = (slot(), slot(), slot());
    release(1).with(Section::component::<second::Mana>()).save(&world, &newer_type).unwrap();
    one_value.write(&persist::to_vec(&3_u8).unwrap()).unwrap();
    let older = || release(1).with(Section::component::<first::Mana>());
    older().save(&world, &own).unwrap();

    for file in [newer_type, one_value] {
        let original = file.read().unwrap();
        let copy = older().save(&world, &file).unwrap().set_aside.expect("it is kept");
        assert_eq!(copy.read().unwrap(), original);
    }
    assert!(older().save(&world, &own).unwrap().set_aside.is_none());
}

#[test]
fn a_resource_that_a_release_adds_gets_its_initial_value_in_a_fresh_world_too() {
    let file = slot();
    release(1).save(&World::new(), &file).unwrap();
    let mut game = release(2).with(Section::resource_or(|| first::Mana { current: 7 }));
    assert_eq!(loaded(&mut game, &file).single(), Some(first::Mana { current: 7 }));
}

#[test]
fn the_first_new_game_has_the_same_resources_as_the_second() {
    let mut game = release(1).with(Section::resource_or(|| first::Mana { current: 7 }));
    let mut world = World::new();
    for _ in 0..2 {
        assert!(game.start_new(&mut world).unwrap().is_clean());
        assert_eq!((world.single(), world.len()), (Some(first::Mana { current: 7 }), 1));
    }
}

#[test]
fn a_retired_component_of_a_tracked_chunk_is_consumed_once() {
    let streamed = || {
        let chunks = Chunks::new().locate(|_, _| Some(0_u8)).generate(|_, _, _| ());
        Game::with_chunks("evolving", 1, chunks.starting([0]).revision(|_, _| 0)).without_enrolled()
    };
    let (mut game, mut world, file) =
        (streamed().with(Section::component::<first::Mana>()), World::new(), slot());
    assert!(game.start_new(&mut world).unwrap().is_clean());
    world.add(&game, first::Mana { current: 4 });
    game.save(&world, &file).unwrap();

    let (sender, consumed) = std::sync::mpsc::channel();
    let mut game = streamed()
        .with(Section::retired(move |_, _, mana: first::Mana| sender.send(mana.current).unwrap()));
    for _ in 0..2 {
        assert!(game.load(&mut world, &file).unwrap().is_clean());
        game.save(&world, &file).unwrap();
    }
    assert_eq!(Vec::from_iter(consumed.try_iter()), [4]);
}

#[test]
fn a_world_with_hash_maps_has_no_unsaved_changes_after_a_load() {
    type Stock = std::collections::HashMap<String, u32>;
    let mut game = release(1).with(Section::component::<Stock>().named("stock"));
    let (mut world, file) = (World::new(), slot());
    world.add(&game, Stock::from_iter((0..50).map(|count| (count.to_string(), count))));
    game.save(&world, &file).unwrap();
    let world = loaded(&mut game, &file);
    assert!(!game.has_unsaved_changes(&world).unwrap());
}
