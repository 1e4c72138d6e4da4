//! Worlds on a disk that fails, and in files that are damaged.

use hecs::World;
use persist::storage::Location;
use persist::world::{Section, Status};
use persist::{ErrorKind, Game, StableId};
use persist_tests::disk::{Call, SimulatedDisk};

use crate::conformance::types::*;
use crate::conformance::{Play, game, loaded, slot};

const HERO: StableId = StableId::authored(1);

/// Two sections that must always agree.
fn world_on(day: u32) -> World {
    let mut world = World::new();
    world.spawn((HERO, Health::of(day), Spot(day as i32)));
    world
}

fn day_in(file: &Location) -> u32 {
    let mut world: World = loaded(&mut game(), file);
    let day = world.read::<Health>(HERO).unwrap().current;
    assert_eq!(world.read(HERO), Some(Spot(day as i32)));
    day
}

#[test]
fn whichever_call_fails_the_caller_learns_and_the_next_save_works() {
    type Save = fn(&mut Game<World>, &World, &Location) -> persist::Result<()>;
    let ways: [Save; 3] = [
        |game, world, file| game.save(world, file).map(drop),
        |game, world, file| game.save_in_background(world, file).wait().map(drop),
        |game, world, file| {
            drop(game.save_in_background(world, file));
            game.finish_saves()
        },
    ];
    let changes_the_disk =
        |call| matches!(call, Call::Create | Call::Write | Call::Sync(_) | Call::Rename);
    for (save, has_old_save) in ways.into_iter().flat_map(|save| [(save, false), (save, true)]) {
        for failing in 0.. {
            let (disk, mut game) = (SimulatedDisk::default(), game());
            let file = disk.file("/saves", "slot.sav");
            if has_old_save {
                game.save(&world_on(1), &file).unwrap();
            }
            let mut seen = 0;
            disk.fail(move |_, call| {
                seen += usize::from(changes_the_disk(call));
                changes_the_disk(call) && seen == failing + 1
            });
            disk.take_calls();
            let result = save(&mut game, &world_on(2), &file);
            disk.heal();
            if disk.take_calls().into_iter().filter(|&call| changes_the_disk(call)).count()
                <= failing
            {
                assert!(result.is_ok() && day_in(&file) == 2 && failing >= 3);
                break;
            }
            assert_eq!(result.unwrap_err().kind(), ErrorKind::Io);
            assert!(!has_old_save || [1, 2].contains(&day_in(&file)));
            game.save(&world_on(3), &file).unwrap();
            assert_eq!(day_in(&file), 3);
        }
    }
}

#[test]
fn a_full_disk_leaves_the_save_as_it_was() {
    let (disk, mut game) = (SimulatedDisk::default(), game());
    let file = disk.file("/saves", "slot.sav");
    game.save(&world_on(1), &file).unwrap();
    let before = disk.files();
    disk.set_capacity(Some(file.read().unwrap().len() + 10));
    for target in [file.clone(), disk.file("/saves", "other.sav")] {
        assert_eq!(game.save(&world_on(2), target).unwrap_err().kind(), ErrorKind::Full);
    }
    assert_eq!((disk.files(), day_in(&file)), (before, 1));
}

#[test]
fn no_changed_byte_gives_a_wrong_value_or_passes_unreported() {
    let (mut game, file) = (game(), slot());
    game.save(&world_on(1), &file).unwrap();
    game.save(&world_on(2), &file).unwrap();
    let bytes = file.read().unwrap();
    let mut fallbacks = 0;
    for position in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[position] ^= 0x10;
        file.write(&damaged).unwrap();
        let mut world = World::new();
        let Ok(report) = game.load(&mut world, &file) else {
            assert!(world.is_empty());
            continue;
        };
        let day = if report.used_previous_commit { 1 } else { 2 };
        fallbacks += usize::from(report.used_previous_commit);
        let (health, spot) = (world.read(HERO), world.read(HERO));
        assert!(
            health == Some(Health::of(day)) || health.is_none() && !report.is_clean(),
            "byte {position}"
        );
        assert!(
            spot == Some(Spot(day as i32)) || spot.is_none() && !report.is_clean(),
            "byte {position}"
        );
    }
    assert!(fallbacks > 100, "{fallbacks}");
}

#[test]
fn a_damaged_section_is_reported_and_carried_while_the_rest_loads() {
    let game = || game().with(Section::resource::<Siege>());
    let (mut world, file) = (world_on(1), slot());
    world.spawn((Siege { waves: 5 },));
    game().save(&world, &file).unwrap();
    let mut bytes = file.read().unwrap();
    // The first place with the section's key is its entry; the index comes after it.
    let key = b"\x03mod.Siege";
    let position = bytes.windows(key.len()).position(|window| window == key).unwrap();
    bytes[position + key.len()] ^= 1;
    file.write(&bytes).unwrap();

    let mut game = game();
    for _ in 0..2 {
        let mut world = World::new();
        let report = game.load(&mut world, &file).unwrap();
        let status = &report.section("mod.Siege").unwrap().status;
        assert!(
            matches!(status, Status::Failed(error) if error.kind() == ErrorKind::Damaged),
            "{report}"
        );
        assert_eq!((world.read(HERO), game.carried().len()), (Some(Spot(1)), 1));
        game.save(&world, &file).unwrap();
    }
    game.purge("mod.Siege");
    game.save(&world_on(2), &file).unwrap();
    assert_eq!(day_in(&file), 2);
}

#[test]
fn an_unchanged_section_is_not_written_again() {
    let (mut game, mut world, file) = (game(), World::new(), slot());
    let mut random = fastrand::Rng::with_seed(1);
    (0..20_000).for_each(|_| _ = world.add(&game, Spot(random.i32(..))));
    let clock = world.spawn((Clock(1),));
    game.save(&world, &file).unwrap();
    let size = file.read().unwrap().len();

    world.set(clock, Clock(2));
    game.save(&world, &file).unwrap();
    let world = loaded(&mut game, &file);
    game.save(&world, &file).unwrap();
    assert!(size > 80_000 && file.read().unwrap().len() < size + 2_000);
}
