//! An old save fills a world.

use std::fs;

use hecs::World;
use persist::world::Section;
use persist::{Adoption, Bincode, ErrorKind, Game, Persist};

use crate::releases::{before, bincode_1, now};

#[derive(Persist)]
struct Name(String);

fn game() -> Game<World> {
    let fill = |old: &now::Save, world: &mut World, ids: &persist::world::IdAllocator| {
        world.extend(old.party.iter().map(|hero| (ids.allocate(), Name(hero.name.clone()))));
    };
    let mark_adopted = |world: &mut World, old, _new| {
        world
            .query_mut::<&mut Name>()
            .into_iter()
            .filter(|_| old == 0)
            .for_each(|name| name.0.push('!'));
    };
    Game::new("quest", 2)
        .without_enrolled()
        .with(Section::component::<Name>())
        .adopt(Adoption::bincode(Bincode::V1), fill)
        .after_load(mark_adopted)
}

fn names(world: &World) -> Vec<String> {
    let mut names = Vec::from_iter(world.query::<&Name>().iter().map(|name| name.0.clone()));
    names.sort();
    names
}

#[test]
fn one_load_opens_old_and_new_saves_and_the_old_one_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (file, old) = (folder.path().join("slot1.sav"), bincode_1(&before::save()));
    fs::write(&file, &old).unwrap();
    let (mut game, mut world) = (game(), World::new());
    world.spawn((game.ids().allocate(), Name("from another game".into())));

    let snapshot = game.read_in_background(&file).wait().unwrap();
    assert!(game.restore(&mut world, &snapshot).unwrap().refused.is_empty());
    assert_eq!(names(&world), ["Isolde!", "Jory!", "Kit!"]);

    let copy = game.save(&world, &file).unwrap().set_aside.unwrap();
    assert_eq!(copy.read().unwrap(), old);
    assert!(game.save(&world, &file).unwrap().set_aside.is_none());
    assert!(game.load(&mut world, &file).unwrap().is_clean());
    assert_eq!(
        (names(&world), game.created_in()),
        (vec!["Isolde!".into(), "Jory!".into(), "Kit!".into()], 0)
    );
}

#[test]
fn a_bad_file_leaves_the_world_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("slot1.sav");
    let (mut game, mut world) = (game(), World::new());
    world.spawn((game.ids().allocate(), Name("Lark".into())));
    game.save(&world, &file).unwrap();
    let mut wiped = fs::read(&file).unwrap();
    wiped[..200].fill(0);

    let cut = bincode_1(&before::save())[..30].to_vec();
    for (bytes, kind) in [(wiped, ErrorKind::Damaged), (cut, ErrorKind::NotASave)] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(game.load(&mut world, &file).unwrap_err().kind(), kind);
        assert_eq!(names(&world), ["Lark"]);
    }
}
