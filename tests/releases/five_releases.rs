//! One library through five releases, and the mistakes that it could make in a sixth.

use crate::scratch::Scratch;

const FIRST: &str = r#"
#[derive(Persist, Debug)]
pub struct Actor { pub name: String }

#[derive(Persist, Debug)]
pub enum Class { Fighter, Mage { mana: u8, spells: u8 } }

#[derive(Persist, Debug)]
#[persist(version = 1)]
pub struct Hero {
    #[persist(parent)] pub actor: Actor,
    pub class: Class,
    pub hp: u32,
    pub shield: u16,
    pub gold: u32,
}

pub fn hero() -> Hero {
    Hero { actor: Actor { name: "Ash".into() }, class: Class::Fighter, hp: 10, shield: 5, gold: 3 }
}
"#;

/// Saves this release's hero under the number given, and prints what every save loads as.
const PROGRAM: &str = r#"
fn main() -> persist::Result<()> {
    let release: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    persist::save(format!("saves/{release}.sav"), &game::hero())?;
    for earlier in 1..=release {
        println!("{earlier}: {:?}", persist::load::<game::Hero>(format!("saves/{earlier}.sav"))?);
    }
    Ok(())
}
"#;

type Edits = &'static [(&'static str, &'static str)];

/// The edits that make each release, and the hero that all saves load as in it.
const RELEASES: [(Edits, &str); 5] = [
    (&[], r#"Actor { name: "Ash" }, class: Fighter, hp: 10, shield: 5, gold: 3 }"#),
    (
        &[
            ("version = 1", "version = 2"),
            ("pub gold: u32,", "pub gold: u32,\n#[persist(since = 2, default = 7)] pub luck: u8,"),
            ("gold: 3", "gold: 3, luck: 7"),
            ("pub hp: u32", "#[persist(was = \"hp\")] pub health: u32"),
            ("hp: 10", "health: 10"),
        ],
        r#"Actor { name: "Ash" }, class: Fighter, health: 10, shield: 5, gold: 3, luck: 7 }"#,
    ),
    (
        &[
            ("version = 2", "version = 3, upgrade(to = 3, with = fold)"),
            ("pub struct Hero", "#[persist(retired(slot = 3, field = shield, ty = u16, until = 3))]\npub struct Hero"),
            ("pub shield: u16,", ""),
            ("health: 10, shield: 5", "health: 15"),
            (
                "pub fn hero",
                "fn fold(HeroV2 { actor, class, health, shield, gold, luck }: HeroV2) -> HeroV3 {
                    HeroV3 { actor, class, health: health + u32::from(shield), gold, luck }
                }\npub fn hero",
            ),
        ],
        r#"Actor { name: "Ash" }, class: Fighter, health: 15, gold: 3, luck: 7 }"#,
    ),
    (
        &[
            ("version = 3", "version = 4, upgrade(to = 4, with = mint)"),
            ("pub struct Hero", "#[persist(retired(slot = 4, field = gold, ty = u32, until = 4))]\npub struct Hero"),
            ("pub gold: u32,", ""),
            ("pub luck: u8,", "pub luck: u8,\n#[persist(since = 4)] pub gold: f64,"),
            ("gold: 3", "gold: 1.5"),
            (
                "pub fn hero",
                "fn mint(HeroV3 { actor, class, health, gold, luck }: HeroV3) -> HeroV4 {
                    HeroV4 { actor, class, health, luck, gold: f64::from(gold) / 2.0 }
                }\npub fn hero",
            ),
        ],
        r#"Actor { name: "Ash" }, class: Fighter, health: 15, luck: 7, gold: 1.5 }"#,
    ),
    (
        &[
            (
                "pub struct Actor { pub name: String }",
                "#[persist(version = 2)]
                pub struct Actor { pub name: String, #[persist(since = 2, default = 20)] pub age: u8 }",
            ),
            ("name: \"Ash\".into()", "name: \"Ash\".into(), age: 20"),
        ],
        r#"Actor { name: "Ash", age: 20 }, class: Fighter, health: 15, luck: 7, gold: 1.5 }"#,
    ),
];

/// Text to replace, its replacement, and part of the error.
const MISTAKES: &[(&str, &str, &str)] = &[
    ("mana: u8, spells: u8", "spells: u8, mana: u8", "`#[persist(slot = 0)]`"),
    ("pub name: String,", "pub title: u8, pub name: String,", "`title` is inserted"),
    ("pub name: String,", "", "retired(slot = 0, field = name, ty = String, until = 3)"),
    (
        "#[persist(retired(slot = 3, field = shield, ty = u16, until = 3))]",
        "",
        "retired(slot = 3, field = shield",
    ),
    ("ty = u16", "ty = u8", "its placeholder differs"),
    ("#[persist(was = \"hp\")]", "", "Put back `was = \"hp\"`"),
    ("spells: u8", "scrolls: u8", "`#[persist(was = \"spells\")]`"),
    ("mana: u8", "mana: i8", "released with `mana: u8` in slot 0, and now it has another type"),
    ("spells: u8 }", "spells: u8 }, Thief", "`#[persist(since = 2)]`"),
    ("since = 4", "since = 3", "Write `since = 4`"),
    ("#[persist(version = 2)]", "", "released at version 2"),
    ("Fighter, Mage", "Fighter, Thief, Mage", "`Thief` is inserted"),
    ("#[persist(parent)]", "", "Put back `#[persist(parent)]`"),
];

#[test]
fn every_release_loads_all_earlier_saves_and_no_mistake_builds() {
    let game = Scratch::new("five-releases");
    game.library(FIRST);
    game.write("src/main.rs", PROGRAM);
    let mut saves = Vec::new();
    for (release, (edits, hero)) in (1..).zip(RELEASES) {
        edits.iter().for_each(|(old, new)| game.edit("src/lib.rs", old, new));
        let before = game.frozen_files();
        game.test().fails_with(&["not frozen yet", "PERSIST_FREEZE=1 cargo test"]);
        assert_eq!(game.frozen_files(), before, "a plain run wrote something");
        game.freeze().passes();
        game.test().passes();

        let printed = game.run(&format!("cargo run --quiet -- {release}")).passes();
        for earlier in 1..=release {
            assert!(printed.contains(&format!("{earlier}: Hero {{ actor: {hero}")), "{printed}");
        }
        let files = game.frozen_files();
        assert!(saves.iter().all(|(path, bytes)| files[path] == *bytes), "a fixture was rewritten");
        saves = files.into_iter().filter(|(path, _)| path.extension().unwrap() == "sav").collect();
    }
    assert_eq!(saves.len(), 2 + 1 + 4, "one for each version of Actor, Class and Hero");

    let (released, frozen) = (game.read("src/lib.rs"), game.frozen_files());
    for (old, new, error) in MISTAKES {
        game.edit("src/lib.rs", old, new);
        game.run("cargo check --lib").fails_with(&[error]);
        game.write("src/lib.rs", &released);
    }
    game.edit("src/lib.rs", MISTAKES[0].0, MISTAKES[0].1);
    game.freeze().fails_with(&[MISTAKES[0].2]);
    assert_eq!(game.frozen_files(), frozen, "freezing recorded a breaking change");
}
