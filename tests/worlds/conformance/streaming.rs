//! Entities in chunks.

use persist::world::Chunks;

use super::mods::pet;
use super::*;

const A: i32 = 0;
const B: i32 = 1;
const IN_A: Spot = Spot(3);
const IN_B: Spot = Spot(13);

/// What lies in a chunk from the start, so that a test can tell that the chunk is whole.
fn boulder(chunk: i32) -> StableId {
    StableId::authored(chunk as u64)
}

fn streamed<W: Subject>() -> Game<W, i32> {
    let chunks = Chunks::new()
        .locate(|world: &W, entity| world.spot(entity).map(|spot| spot.0.div_euclid(10)))
        .generate(|world, &chunk, _| {
            let entity = world.create(Some(boulder(chunk)));
            world.set(entity, Spot(chunk * 10));
        });
    with_base_sections(Game::with_chunks("suite", 1, chunks))
}

fn enter<W: Subject>(game: &mut Game<W, i32>, world: &mut W, chunks: &[i32]) {
    let report = game.load_chunks(world, chunks.iter().copied()).unwrap();
    assert!(report.is_clean(), "{report}");
}

fn playing<W: Subject>(chunks: &[i32]) -> (Game<W, i32>, W, Location) {
    let (mut game, mut world) = (streamed(), W::default());
    enter(&mut game, &mut world, chunks);
    (game, world, slot())
}

pub fn an_unloaded_chunk_leaves_the_world_and_comes_back_as_it_was<W: Subject>() {
    let (mut game, mut world, _) = playing::<W>(&[A, B]);
    let (player, _) = world.add(&game, Health::of(1));
    let (item, _) = world.add(&game, IN_B);
    game.unload_chunks(&mut world, [B]).unwrap();
    assert_eq!(world.saved_ids(), [player, boulder(A)]);

    let report = game.load_chunks(&mut world, [A, B, B]).unwrap();
    assert_eq!((report.spawned, report.chunks.len()), (vec![item, boulder(B)], 1));
    assert_eq!(world.read(item), Some(IN_B));
    assert_eq!(world.saved_ids(), [player, item, boulder(A), boulder(B)]);
}

pub fn an_item_that_moves_exists_once_whenever_the_game_crashes<W: Subject>() {
    let (mut game, mut world, file) = playing::<W>(&[A, B]);
    let (item, entity) = world.add(&game, IN_A);
    game.save(&world, &file).unwrap();
    let after_a_crash = || {
        let mut game = streamed::<W>();
        let mut world = loaded(&mut game, &file);
        enter(&mut game, &mut world, &[A, B]);
        assert_eq!(world.saved_ids(), [item, boulder(A), boulder(B)]);
        world.read(item)
    };

    world.set(entity, IN_B);
    game.unload_chunks(&mut world, [A]).unwrap();
    assert_eq!(after_a_crash(), Some(IN_A));
    game.save(&world, &file).unwrap();
    assert_eq!(after_a_crash(), Some(IN_B));
}

pub fn a_checkpoint_covers_chunks_that_are_not_loaded<W: Subject>() {
    let (mut game, mut world, _) = playing::<W>(&[A, B]);
    game.unload_chunks(&mut world, [B]).unwrap();
    let (item, entity) = world.add(&game, IN_A);
    let checkpoint = game.checkpoint(&world).unwrap();

    enter(&mut game, &mut world, &[B]);
    world.set(entity, IN_B);
    game.unload_chunks(&mut world, [B]).unwrap();
    assert!(game.restore(&mut world, &checkpoint).unwrap().is_clean());
    let report = game.load_chunks(&mut world, [B]).unwrap();
    assert_eq!((report.spawned, report.changed), (vec![boulder(B)], vec![]));
    assert_eq!(world.read(item), Some(IN_A));
}

pub fn a_monster_in_an_unloaded_chunk_and_that_chunk_both_survive<W: Subject>() {
    for was_generated in [true, false] {
        let (mut game, mut world, file) = playing::<W>(if was_generated { &[A, B] } else { &[A] });
        game.unload_chunks(&mut world, [B]).unwrap();
        let (monster, entity) = world.add(&game, IN_A);
        world.set(entity, IN_B);
        game.unload_chunks(&mut world, [A]).unwrap();
        game.save(&world, &file).unwrap();

        let mut world = loaded(&mut game, &file);
        enter(&mut game, &mut world, &[A, B]);
        assert_eq!(world.saved_ids(), [monster, boulder(A), boulder(B)]);
        game.unload_chunks(&mut world, [B]).unwrap();
        assert_eq!(world.saved_ids(), [boulder(A)]);
    }
}

pub fn references_between_loaded_chunks_are_remapped<W: Subject>() {
    let (mut game, mut world, file) = playing::<W>(&[A, B]);
    let [in_a, in_b] = [A, B].map(|chunk| world.find(boulder(chunk)).unwrap());
    world.set(in_a, Links::to(W::reference(in_b)));
    world.set(in_b, Links::to(W::reference(in_a)));
    let assert_linked = |world: &mut W| {
        for (from, to) in [(A, B), (B, A)] {
            let target = W::reference(world.find(boulder(to)).unwrap());
            assert_eq!(world.read(boulder(from)), Some(Links::to(target)));
        }
    };
    game.save(&world, &file).unwrap();
    let mut world = loaded(&mut game, &file);
    assert_linked(&mut world);

    game.unload_chunks(&mut world, [B]).unwrap();
    game.save(&world, &file).unwrap();
    enter(&mut game, &mut world, &[B]);
    assert_linked(&mut world);

    let mut world = loaded(&mut game, &file);
    let links: Links<W::Reference> = world.read(boulder(A)).unwrap();
    assert!(!world.is_alive(W::target(links.target)));
    assert!(!game.has_unsaved_changes(&world).unwrap());
    enter(&mut game, &mut world, &[B]);
    assert_linked(&mut world);
}

pub fn a_stable_id_into_an_unloaded_chunk_survives_any_number_of_saves<W: Subject>() {
    let (mut game, mut world, file) = playing::<W>(&[A, B]);
    let (leader, _) = world.add(&game, IN_B);
    let (player, _) = world.add(&game, Follows { leader });
    game.unload_chunks(&mut world, [B]).unwrap();
    for _ in 0..3 {
        game.save(&world, &file).unwrap();
        world = loaded(&mut game, &file);
    }
    assert_eq!((world.read(player), world.find(leader)), (Some(Follows { leader }), None));
    enter(&mut game, &mut world, &[B]);
    assert_eq!(world.read(leader), Some(IN_B));
}

pub fn a_pet_takes_its_removed_mods_data_to_another_chunk<W: Subject>() {
    let (game, mut world, file) = playing::<W>(&[A, B]);
    let mut game = with_mod(game);
    let (hero, keeper) = world.add(&game, Health::of(1));
    let [ash, bo, cid] = [("Ash", IN_A), ("Bo", IN_A), ("Cid", IN_B)].map(|(name, spot)| {
        let (id, entity) = world.add(&game, spot);
        world.set(entity, pet::<W>(name, keeper));
        id
    });
    game.save(&world, &file).unwrap();

    let mut game = streamed::<W>();
    let mut world = loaded(&mut game, &file);
    world.set(world.find(ash).unwrap(), IN_B);
    game.unload_chunks(&mut world, [A, B]).unwrap();
    game.save(&world, &file).unwrap();

    let mut game = with_mod(streamed::<W>());
    let mut world = loaded(&mut game, &file);
    let keeper = world.find(hero).unwrap();
    enter(&mut game, &mut world, &[B]);
    let pets = [ash, bo, cid].map(|id| world.read(id));
    assert_eq!(pets, [Some(pet::<W>("Ash", keeper)), None, Some(pet::<W>("Cid", keeper))]);
    enter(&mut game, &mut world, &[A]);
    assert_eq!(world.read(bo), Some(pet::<W>("Bo", keeper)));
}
