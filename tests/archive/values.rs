//! Files of one value: `to_vec`, `from_slice`, `save` and `load`.

use std::fs;

use persist::archive::{Archive, Entry, Key, Target};
use persist::error::Cause;
use persist::{ErrorKind, Options, Persist};

use crate::support::*;

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "game.Settings")]
struct Settings {
    player_name: String,
    language: String,
    window_width: u32,
    window_height: u32,
    fullscreen: bool,
    vertical_sync: bool,
    master_volume: f32,
    music_volume: f32,
    mouse_sensitivity: f32,
    difficulty: u8,
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "game.Hero", version = 4, validate)]
struct Hero {
    health: u32,
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "game.Hero", version = 5)]
struct LaterHero {
    health: u32,
    #[persist(since = 5)]
    mana: u32,
}

impl Hero {
    fn validate(&self) -> Result<(), String> {
        if self.health == 0 { Err("health is 0".into()) } else { Ok(()) }
    }
}

fn settings() -> Settings {
    Settings {
        player_name: "Wanderer".into(),
        language: "en-GB".into(),
        window_width: 1920,
        window_height: 1080,
        fullscreen: true,
        vertical_sync: false,
        master_volume: 0.8,
        music_volume: 0.35,
        mouse_sensitivity: 1.25,
        difficulty: 2,
    }
}

#[test]
fn ten_settings_take_under_400_bytes_with_their_names() {
    let bytes = persist::to_vec(&settings()).unwrap();
    assert!(bytes.len() < 400, "{} bytes", bytes.len());
    assert_eq!(places_of(b"mouse_sensitivity", &bytes).len(), 1);
    assert_eq!(persist::from_slice::<Settings>(&bytes).unwrap(), settings());
}

#[test]
fn save_creates_folders_and_writes_the_bytes_of_to_vec() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("profiles/first/settings.sav");
    for _ in 0..2 {
        persist::save(&path, &settings()).unwrap();
        assert_eq!(fs::read(&path).unwrap(), persist::to_vec(&settings()).unwrap());
        assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
    }
    assert_eq!(persist::load::<Settings>(&path).unwrap(), settings());
}

#[test]
fn a_file_of_one_value_opens_as_an_archive_and_converts_back() {
    let bytes = persist::to_vec(&settings()).unwrap();
    let archive = Archive::open(holding(&bytes)).unwrap();
    let keys: Vec<_> = archive.globals().map(|listing| listing.unwrap().key).collect();
    assert_eq!(keys, [Key::Value]);
    let entry = archive.read(&Key::Value).unwrap().unwrap();
    assert_eq!(entry, Entry::of(&settings(), 0, Options::new()).unwrap());
    assert_eq!(entry.to_bytes(), bytes);

    let as_base = Target::lock(in_memory()).unwrap().commit(Some(&archive), |_| Ok(()));
    assert_eq!(as_base.unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn a_newer_save_is_too_new_and_is_never_overwritten() {
    let (file, later) = (in_memory(), LaterHero { health: 7, mana: 3 });
    persist::save(&file, &later).unwrap();
    for error in [
        persist::load::<Hero>(&file).unwrap_err(),
        persist::save(&file, &Hero { health: 1 }).unwrap_err(),
    ] {
        assert_eq!((error.kind(), error.file()), (ErrorKind::TooNew, Some(&*file.path())));
        assert!(matches!(error.cause(), Cause::NewerType { stored: 5, supported: 4, .. }));
    }
    assert_eq!(persist::load::<LaterHero>(&file).unwrap(), later);
}

#[test]
fn a_good_save_is_not_replaced_by_one_that_would_not_load() {
    let file = in_memory();
    persist::save(&file, &Hero { health: 7 }).unwrap();
    assert_eq!(persist::save(&file, &Hero { health: 0 }).unwrap_err().kind(), ErrorKind::Invalid);
    let too_large = Options::new().size_limit(100).save(&file, &noise(1, 1000));
    assert_eq!(too_large.unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(persist::load::<Hero>(&file).unwrap(), Hero { health: 7 });
}

#[test]
fn one_value_does_not_replace_a_whole_saved_game() {
    let (file, edits) = (in_memory(), chunks_of_day(1, [0], 10));
    commit(&file, None, &edits).unwrap();
    assert_eq!(persist::save(&file, &settings()).unwrap_err().kind(), ErrorKind::Mismatch);
    assert_eq!(content_at(&file).unwrap(), edited(&Content::new(), &edits));
}

#[test]
fn save_replaces_an_older_damaged_or_foreign_file() {
    let older = persist::to_vec(&Hero { health: 7 }).unwrap();
    let other_type = persist::to_vec(&settings()).unwrap();
    for old in [&older[..], &older[..40], &other_type, b"{\"health\": 7}", b""] {
        let (file, later) = (holding(old), LaterHero { health: 1, mana: 2 });
        persist::save(&file, &later).unwrap();
        assert_eq!(persist::load::<LaterHero>(&file).unwrap(), later);
    }
}

#[test]
fn every_cut_and_every_changed_byte_is_damage() {
    let bytes = persist::to_vec(&settings()).unwrap();
    let kind_of = |bytes: &[u8]| persist::from_slice::<Settings>(bytes).unwrap_err().kind();
    for at in 0..bytes.len() {
        assert_eq!(kind_of(&bytes[..at]), ErrorKind::Damaged, "cut at {at}");
        for change in [0x01, 0x02, 0x10, 0x80, 0xff] {
            let mut changed = bytes.clone();
            changed[at] ^= change;
            assert_eq!(kind_of(&changed), ErrorKind::Damaged, "byte {at} ^ {change}");
        }
    }
    assert_eq!(kind_of(&[&bytes[..], b"\n"].concat()), ErrorKind::Damaged);
    assert_eq!(kind_of(&[&[0; 16], &bytes[16..]].concat()), ErrorKind::Damaged);
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("notes.txt"), "Buy potions before the second floor.").unwrap();
    fs::write(path("short.txt"), "{}").unwrap();
    fs::write(path("empty.sav"), "").unwrap();
    commit(&path("world.sav").into(), None, &chunks_of_day(1, [0], 10)).unwrap();
    for (name, kind, words) in [
        ("missing.sav", ErrorKind::NotFound, "os error"),
        ("notes.txt", ErrorKind::NotASave, "not a save"),
        ("short.txt", ErrorKind::NotASave, "not a save"),
        ("empty.sav", ErrorKind::Damaged, "cut short"),
        ("world.sav", ErrorKind::Mismatch, "Game::load"),
        ("", ErrorKind::Io, "not a regular file"),
    ] {
        let error = persist::load::<Settings>(path(name)).unwrap_err();
        assert_eq!((error.kind(), error.file()), (kind, Some(&*path(name))));
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn an_older_build_keeps_a_copy_of_a_save_with_a_renamed_field() {
    #[derive(persist::Persist)]
    #[persist(name = "Hero")]
    struct Older {
        hp: u32,
    }

    #[derive(persist::Persist)]
    #[persist(name = "Hero")]
    struct Newer {
        #[persist(was = "hp")]
        health: u32,
    }

    let folder = tempfile::tempdir().unwrap();
    let (file, copy) = (folder.path().join("a.sav"), folder.path().join("a.sav.original"));
    persist::save(&file, &Newer { health: 70 }).unwrap();
    persist::save(&file, &Older { hp: 1 }).unwrap();
    persist::save(&file, &Newer { health: 2 }).unwrap();
    assert_eq!(persist::load::<Newer>(copy).unwrap().health, 70);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn an_older_build_keeps_a_copy_of_a_save_with_a_renamed_type() {
    #[derive(persist::Persist)]
    #[persist(name = "Hero")]
    struct Older(u32);

    #[derive(persist::Persist)]
    #[persist(name = "Player", was = "Hero")]
    struct Newer(u32);

    let folder = tempfile::tempdir().unwrap();
    persist::save(folder.path().join("a.sav"), &Newer(70)).unwrap();
    persist::save(folder.path().join("a.sav"), &Older(1)).unwrap();
    assert_eq!(persist::load::<Newer>(folder.path().join("a.sav.original")).unwrap().0, 70);
}
