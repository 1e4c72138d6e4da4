//! Every save is the base, the unsaved chunks and the live world, whatever file it goes to.

use std::collections::HashMap;

use persist::storage::Location;
use persist::world::{Chunks, Plain, Section};
use persist::{Game, Persist};

use crate::land::*;

#[test]
fn loading_a_save_forgets_what_was_unloaded_since() {
    let (mut player, file) = (Player::new(), slot());
    player.dig_and_leave(B, 1);
    player.save(&file);
    player.dig_and_leave(B, 2);
    player.dig_and_leave(C, 2);
    player.load(&file);
    assert_eq!(player.days(), [0, 1, 0]);
}

#[test]
fn saving_an_early_day_over_a_late_one_leaves_nothing_of_the_late_one() {
    let (mut player, early, late) = (Player::new(), slot(), slot());
    player.dig_and_leave(A, 1);
    player.save(&early);
    player.dig_and_leave(A, 9);
    player.dig_and_leave(B, 9);
    player.save(&late);

    player.load(&early);
    player.save(&late);
    let mut resumed = Player::resuming(&late);
    assert_eq!(resumed.game.known_chunks().unwrap(), [A]);
    assert_eq!(resumed.days(), [1, 0, 0]);
}

#[test]
fn each_of_two_alternating_slots_has_every_change_up_to_its_own_save() {
    let (mut player, slots, mut days) = (Player::new(), [slot(), slot()], [0; 3]);
    for day in 1..=8 {
        let (file, index) = (&slots[day as usize % 2], day as usize % 3);
        player.dig_and_leave([A, B, C][index], day);
        days[index] = day;
        player.save(file);
        assert_eq!(Player::resuming(file).days(), days);
    }
}

#[test]
fn deleting_or_replacing_the_save_being_played_does_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    let file = Location::from(folder.path().join("slot.sav"));
    let harms: [fn(&Location); 3] = [
        |file| file.delete().unwrap(),
        |file| file.write(b"another program's file").unwrap(),
        |file| {
            let mut other = Player::new();
            for day in 50..90 {
                other.dig_and_leave(B, day);
                other.save(file);
            }
        },
    ];
    for harm in harms {
        let mut player = Player::new();
        player.dig_and_leave(B, 1);
        player.dig_and_leave(C, 2);
        player.save(&file);
        let mut resumed = Player::resuming(&file);
        harm(&file);
        assert_eq!((player.enter(B), resumed.enter(B)), (1, 1));
        resumed.save(&file);
        assert_eq!(Player::resuming(&file).days(), [0, 1, 2]);
    }
}

#[test]
fn a_new_game_has_no_base_and_no_cache() {
    let (mut player, file) = (Player::of(game_of(generated().starting([A]))), slot());
    player.dig_and_leave(A, 1);
    player.save(&file);
    player.dig_and_leave(B, 2);
    player.dig(C, 3);
    assert!(player.game.start_new(&mut player.land).unwrap().is_clean());
    assert_eq!(Vec::from_iter(player.land.terrain.keys()), [&A]);
    player.save(&file);
    assert_eq!(Player::resuming(&file).days(), [0, 0, 0]);
}

#[test]
fn a_checkpoint_outlives_later_saves_to_its_base() {
    let (mut player, file) = (Player::new(), slot());
    player.dig_and_leave(A, 1);
    player.save(&file);
    player.dig_and_leave(B, 2);
    player.dig(C, 3);
    let checkpoint = player.game.checkpoint(&player.land).unwrap();
    for _ in 0..2 {
        [A, B, C].into_iter().for_each(|key| player.dig_and_leave(key, 9));
        player.save(&file);
        assert!(player.game.restore(&mut player.land, &checkpoint).unwrap().is_clean());
        assert_eq!(player.game.loaded_chunks(), [C]);
        player.save(&file);
        assert_eq!(Player::resuming(&file).days(), [1, 2, 3]);
    }
}

#[test]
fn a_build_that_knows_nothing_of_the_chunks_keeps_them() {
    #[derive(Persist, Default)]
    struct Seed(u8);
    #[derive(Default)]
    struct Lobby(Seed);
    impl persist::world::Plain for Lobby {}

    let (mut player, file, copy) = (Player::new(), slot(), slot());
    player.dig(A, 1);
    player.dig_and_leave(B, 2);
    player.save(&file);
    let mut game =
        Game::new("land", 1).with(Section::field(|lobby: &Lobby| &lobby.0, |lobby| &mut lobby.0));
    assert!(game.load(&mut Lobby::default(), &file).unwrap().is_clean());
    game.save(&Lobby::default(), &copy).unwrap();

    let mut resumed = Player::resuming(&copy);
    assert_eq!((resumed.game.loaded_chunks(), resumed.days()), (vec![A], [1, 2, 0]));
}

#[test]
fn a_chunks_unknown_section_stays_with_it() {
    #[derive(Persist, Default)]
    #[persist(name = "other.Nothing")]
    struct Nothing;

    struct Skipping;
    impl persist::world::ChunkParticipant<Land, Key> for Skipping {
        type Saved = Nothing;

        fn capture(&self, _: &Land, _: &Key, save: impl FnOnce(&Nothing)) -> persist::Result<()> {
            save(&Nothing);
            Ok(())
        }

        fn restore(&self, _: &mut Land, _: &Key, _: Option<Nothing>) {}
    }

    let (mut player, file) = (Player::new(), slot());
    player.dig(A, 1);
    player.dig(B, 2);
    player.save(&file);
    let mut player =
        Player::of(Game::with_chunks("land", 1, generated()).with(Section::per_chunk(Skipping)));
    player.load(&file);
    assert_eq!(player.game.carried()[0].values, 2);
    player.leave(A);
    player.save(&file);
    assert_eq!(Player::resuming(&file).days(), [1, 2, 0]);
}

#[test]
fn a_save_writes_only_the_chunks_that_changed() {
    let (mut player, file) = (Player::new(), slot());
    (0..50).for_each(|x| player.dig((x, 0), 1));
    player.save(&file);
    let size = file.read().unwrap().len();
    assert!(!player.has_unsaved_changes());

    player.leave((1, 0));
    player.dig_and_leave((2, 0), 1);
    assert!(!player.has_unsaved_changes());
    player.dig_and_leave((3, 0), 2);
    assert!(player.has_unsaved_changes());
    player.dig((4, 0), 2);
    player.save(&file);
    let growth = file.read().unwrap().len() - size;
    assert!((2 * TERRAIN_BYTES..4 * TERRAIN_BYTES).contains(&growth), "{growth}");
    assert!(!player.has_unsaved_changes());
}

#[test]
fn going_back_to_a_checkpoint_from_before_the_last_save_is_an_unsaved_change() {
    let (mut player, file) = (Player::new(), slot());
    player.dig(A, 1);
    player.save(&file);
    let checkpoint = player.game.checkpoint(&player.land).unwrap();
    let go_back = |player: &mut Player| {
        assert!(player.game.restore(&mut player.land, &checkpoint).unwrap().is_clean());
        player.has_unsaved_changes()
    };
    assert!(!go_back(&mut player));
    player.dig(A, 2);
    player.save(&file);
    assert!(go_back(&mut player) && go_back(&mut player));
    player.save(&file);
    assert!(!player.has_unsaved_changes());
}

#[test]
fn a_value_whose_chunk_is_not_loaded_is_reported_as_left_out() {
    let (mut player, file) = (Player::new(), slot());
    player.enter(A);
    player.land.terrain.insert(C, Terrain { day: 1, rock: rock(C) });
    let report = player.game.save(&player.land, &file).unwrap();
    let refused = Vec::from_iter(report.refused.iter().map(ToString::to_string));
    assert!(
        matches!(&refused[..], [only] if only.starts_with("land.Terrain of chunk (7, 7)")),
        "{report}"
    );
}

#[test]
fn a_purge_before_a_checkpoint_holds_after_it() {
    #[derive(Default)]
    struct Bare(HashMap<Key, u8>);
    impl Plain for Bare {}

    let (mut player, file) = (Player::new(), slot());
    player.dig_and_leave(A, 1);
    player.save(&file);

    let other = Section::chunk_map(|land: &Bare| &land.0, |land| &mut land.0).named("other");
    let mut game = Game::with_chunks("land", 1, Chunks::<Bare, Key>::new()).with(other);
    let mut land = Bare::default();
    assert!(game.load(&mut land, &file).unwrap().is_clean());
    game.purge("land.Terrain");
    let checkpoint = game.checkpoint(&land).unwrap();
    assert!(game.restore(&mut land, &checkpoint).unwrap().is_clean());
    assert!(game.load_chunks(&mut land, [A]).unwrap().is_clean());
    assert_eq!(game.carried(), []);
}

#[test]
fn a_restore_in_place_leaves_the_kept_fields_of_a_chunks_value() {
    #[derive(Persist, Debug, PartialEq)]
    struct Tile {
        height: u8,
        #[persist(keep)]
        mesh: u8,
    }

    #[derive(Default)]
    struct Map(HashMap<Key, Tile>);
    impl Plain for Map {}

    let tiles = Section::chunk_map(|map: &Map| &map.0, |map| &mut map.0);
    let chunks = Chunks::new().starting([A]).generate(|_, _, _| ());
    let (mut game, mut map) = (Game::with_chunks("map", 1, chunks).with(tiles), Map::default());
    assert!(game.start_new(&mut map).unwrap().is_clean());
    map.0.insert(A, Tile { height: 1, mesh: 1 });
    let checkpoint = game.checkpoint(&map).unwrap();
    map.0.insert(A, Tile { height: 2, mesh: 2 });
    assert!(game.restore(&mut map, &checkpoint).unwrap().is_clean());
    assert_eq!(map.0[&A], Tile { height: 1, mesh: 2 });
}
