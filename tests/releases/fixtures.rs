//! Fixtures catch what the lock cannot: old saves that load, but as something else.

use persist::Persist;

use crate::scratch::Scratch;

const HEALTH: &str = r#"
#[derive(Persist)]
#[persist(version = 3, upgrade(to = 3, with = heal))]
pub struct Health { current: u32, #[persist(since = 2, default = 100)] max: u32 }

fn heal(old: HealthV2) -> HealthV3 { HealthV3 { current: old.current + 1, max: old.max } }
"#;

#[test]
fn a_changed_default_or_step_shows_as_a_diff_until_it_is_accepted() {
    let game = Scratch::new("diff");
    game.library(HEALTH);
    game.freeze().passes();
    let frozen = game.frozen_files();

    game.edit("src/lib.rs", "default = 100", "default = 90");
    game.edit("src/lib.rs", "current + 1", "current + 2");
    let diff =
        ["game.Health[0].max: 100 -> 90", "game.Health[1].current: 2 -> 3", "PERSIST_ACCEPT=1"];
    game.test().fails_with(&diff);
    game.freeze().fails_with(&diff);
    assert_eq!(game.frozen_files(), frozen);

    game.run("PERSIST_ACCEPT=1 cargo test --lib").passes();
    game.test().passes();
    for (path, bytes) in game.frozen_files() {
        assert!(path.extension().unwrap() == "txt" || bytes == frozen[&path], "{path:?} changed");
    }
}

#[test]
fn a_new_version_does_not_hide_a_changed_default() {
    let game = Scratch::new("hidden-change");
    game.library(HEALTH);
    game.freeze().passes();
    game.edit("src/lib.rs", "version = 3", "version = 4");
    game.edit("src/lib.rs", "max: u32 }", "max: u32, #[persist(since = 4)] shield: u8 }");
    game.edit("src/lib.rs", "default = 100", "default = 90");
    let text = game.freeze().fails_with(&["max: 100 -> 90"]);
    assert!(!text.contains("shield"), "{text}");
}

#[test]
fn samples_show_every_variant_and_both_states_of_options_and_lists() {
    let game =
        Scratch::named("samples", "game", "serde = { version = \"1\", features = [\"derive\"] }");
    game.library_checking(
        "sample(\"best\", Loot::Gold(9000))",
        r#"#[derive(serde::Serialize, serde::Deserialize)] enum Tint { Grey { level: u8 } }
        #[derive(Persist)] #[persist(validate)]
        enum Loot { Chest(Vec<Loot>), Trap(Box<Loot>), Gold(u32), Note(Option<String>), Dye(#[persist(serde)] Tint) }
        impl Loot {
            fn validate(&self) -> Result<(), &str> { if let Loot::Gold(1) = self { Err("too little") } else { Ok(()) } }
        }
        #[derive(Persist)] #[persist(version = 2)]
        struct Dice(#[persist(since = 2, default = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0))] u64);"#,
    );
    game.freeze().passes();
    game.test().passes();
    let record = game.read("persist-fixtures/generated/game.Loot.v1.sav.txt");
    for line in [
        ".Chest.0 = []",
        ".Chest.0[1].",
        ".Trap.0.",
        ".Note.0 = None",
        ".Note.0 = \"",
        "\"level\"] = 1",
        "is refused = too little",
    ] {
        assert!(record.contains(line), "{line:?} is missing from:\n{record}");
    }
    assert!(game.read("persist-fixtures/samples/best.v1.sav.txt").contains("[0].Gold.0 = 9000"));
    assert!(game.read("persist-fixtures/generated/game.Dice.v1.sav.txt").contains("[0].0 = *"));
}

#[test]
fn a_step_that_no_fixture_reaches_fails_until_a_real_save_does() {
    #[derive(Persist)]
    #[persist(name = "game.Code")]
    struct Code(u32);

    #[derive(Persist)]
    #[persist(name = "game.Safe")]
    struct Safe(Code);

    let game = Scratch::new("unreached");
    game.library(
        r#"#[derive(Persist)] #[persist(validate)] struct Code(u32);
        impl Code {
            fn validate(&self) -> Result<(), &str> { if self.0 > 999 { Ok(()) } else { Err("too short") } }
        }
        #[derive(Persist)] #[persist(version = 2, upgrade(to = 2, with = rekey))] struct Safe(Code);
        fn rekey(old: SafeV1) -> SafeV2 { SafeV2(Code(old.0.0 + 1)) }"#,
    );
    game.freeze().fails_with(&["no fixture reaches the step of game.Safe to version 2"]);

    let save = game.folder.join("persist-fixtures/player.sav");
    persist::save(&save, &Safe(Code(4711))).unwrap();
    game.freeze().passes();
    assert!(game.read("persist-fixtures/player.sav.txt").contains("[0].0.0 = 4712"));

    std::fs::write(&save, "not a save").unwrap();
    game.test().fails_with(&["player.sav"]);
    std::fs::remove_file(&save).unwrap();
    game.freeze().fails_with(&["player.sav.txt", "the save that this records is gone"]);
}

#[test]
fn a_whole_saved_world_is_a_fixture() {
    #[derive(Persist)]
    #[persist(name = "game.Hunter")]
    struct Hunter {
        prey: hecs::Entity,
    }

    let game = Scratch::named("world", "game", "hecs = \"*\"\nslotmap = \"*\"");
    game.edit(
        "Cargo.toml",
        "persist = \"*\"",
        "persist = { version = \"*\", features = [\"hecs\", \"slotmap\"] }",
    );
    game.library(
        "#[derive(Persist)] #[persist(version = 2, component)]
        struct Hunter { prey: hecs::Entity, #[persist(since = 2, default = 5)] arrows: u8 }
        #[derive(Persist)] struct Pack(slotmap::SlotMap<slotmap::DefaultKey, u8>, slotmap::DefaultKey);",
    );
    let hunters = persist::world::Section::component::<Hunter>();
    let mut played = persist::Game::new("game", 1).without_enrolled().with(hunters);
    let mut world = hecs::World::new();
    let prey = world.spawn((played.ids().allocate(),));
    world.spawn((played.ids().allocate(), Hunter { prey }));
    played.save(&world, game.folder.join("persist-fixtures/day-1.sav")).unwrap();

    game.freeze().passes();
    assert!(game.read("persist-fixtures/day-1.sav.txt").contains("[0].prey = #1\n"));
    assert!(!game.read("persist-fixtures/generated/game.Pack.v1.sav.txt").contains("refused"));
    game.edit("src/lib.rs", "default = 5", "default = 6");
    game.test()
        .fails_with(&["day-1.sav no longer loads as recorded:\n  game.Hunter[0].arrows: 5 -> 6"]);
}
