//! The lock as a file: its text, and its travels through git and cargo.

use crate::scratch::Scratch;

const TYPES: &str = r#"
#[derive(Persist)]
#[persist(version = 2, retired(slot = 0, field = shield, ty = [u16; 2], until = 2))]
pub struct Hero {
    #[persist(parent, was = "base")] pub actor: Actor,
    #[persist(since = 2)] pub scores: std::collections::BTreeMap<String, (u8, Option<std::time::Duration>)>,
}

#[derive(Persist)]
pub enum Actor { Nobody, Named { name: String }, }
"#;

const LOCK: &str = "format 1

enum game.Actor; version 1
  0 Nobody
  1 Named
    1.0 name: String
end game.Actor

struct game.Hero; version 2
  0 shield: [u16; 2]; until 2
  1 actor: game.Actor; parent; was base
  2 scores: Map<String, (u8, Option<std.Duration>)>; since 2
end game.Hero
";

const GIT: &str = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";

fn frozen(folder: &str) -> Scratch {
    let game = Scratch::new(folder);
    game.library(TYPES);
    game.freeze().passes();
    game
}

fn commit(game: &Scratch) {
    game.run("git add --all").passes();
    game.run(&format!("{GIT} commit --message=change")).passes();
}

#[test]
fn the_text_is_sorted_and_reads_the_same_with_crlf_and_a_byte_order_mark() {
    let game = frozen("text");
    assert!(game.read("persist.lock").ends_with(LOCK), "{}", game.read("persist.lock"));

    for path in ["persist.lock", "persist-fixtures/generated/game.Hero.v1.sav.txt"] {
        game.write(path, &format!("\u{feff}{}", game.read(path).replace('\n', "\r\n")));
    }
    let converted = game.frozen_files();
    game.test().passes();
    game.freeze().passes();
    assert_eq!(game.frozen_files(), converted);
    game.run("cargo check").passes();

    // Only the lock changes here, and that alone must make cargo look again.
    game.edit("persist.lock", "name: String", "name: char");
    game.run("cargo check").fails_with(&["released with `name: char`"]);
    game.edit("persist.lock", "  0 Nobody", "=======");
    game.freeze().fails_with(&["merge conflict marker on line 6"]);
    game.edit("persist.lock", "=======", "");
    game.test().fails_with(&["line 7 of persist.lock cannot be read"]);
}

#[test]
fn branches_that_change_different_types_merge_cleanly() {
    let game = Scratch::new("merge");
    let (first, second) = ("#[derive(Persist)] struct A(u8);", "#[derive(Persist)] struct B(u8);");
    let grow = |name: &str| {
        let grown = format!("#[persist(version = 2)] struct {name}(u8, #[persist(since = 2)] u8);");
        game.edit("src/lib.rs", &format!("struct {name}(u8);"), &grown);
        game.freeze().passes();
        commit(&game);
    };
    game.library(&format!("{first}\n\n{second}\n\n#[derive(Persist)] struct Both(A, B);"));
    game.freeze().passes();
    game.run("git init --initial-branch=ours").passes();
    commit(&game);
    game.run("git branch theirs").passes();
    grow("A");
    game.run("git switch theirs").passes();
    grow("B");
    game.run(&format!("{GIT} merge --no-edit ours")).passes();
    game.test().passes();
}

#[test]
fn a_locked_package_builds_from_its_archive_and_as_a_git_dependency() {
    let game = frozen("shipped");
    game.run("git init").passes();
    commit(&game);
    let program = "fn main() { persist::to_vec(&game::Actor::Nobody).unwrap(); }";

    let url = game.folder.to_str().unwrap().replace('\\', "/");
    let url = format!("file:///{}", url.trim_start_matches('/'));
    let by_git = Scratch::named("by-git", "player", &format!("game.git = {url:?}"));
    by_git.write("src/main.rs", program);
    by_git.run("cargo check").passes();

    game.run("cargo package --no-verify --exclude-lockfile --target-dir=packed").passes();
    let by_archive = Scratch::named("by-archive", "player", "game.path = \"game-1.0.0+shipped\"");
    by_archive.write("src/main.rs", program);
    by_archive.run("tar -xzf ../shipped/packed/package/game-1.0.0+shipped.crate").passes();
    by_archive.run("cargo check").passes();
    by_archive.edit("game-1.0.0+shipped/src/lib.rs", "name: String", "name: u8");
    by_archive.run("cargo check").fails_with(&["released with `name: String`"]);
}

#[test]
fn any_name_and_every_shape_reads_back_from_the_lock() {
    let game = Scratch::new("spelling");
    game.edit(
        "Cargo.toml",
        "persist = \"*\"",
        "saving = { package = \"persist\", version = \"*\" }",
    );
    let source = r#"
        #[derive(saving::Persist)]
        #[persist(crate = saving, name = "../<a; b = 1]\n%é ", was = "old name", component, portable)]
        pub struct Odd(#[persist(was = "x; y]")] u8);

        #[derive(saving::Persist)]
        #[persist(crate = saving, version = 1)]
        pub struct All<'a>(
            (Odd, (), (u8,), [[i8; 2]; 3]),
            Result<Option<saving::StableId>, std::collections::HashSet<std::borrow::Cow<'a, str>>>,
            Vec<[f32; 2]>,
        );

        #[test] fn old_saves_still_load() { saving::testing::check!(); }"#;
    game.write("src/lib.rs", source);
    game.freeze().passes();
    game.test().passes();
    game.run("cargo check").passes();
    assert_eq!(
        game.frozen_files().len(),
        1 + 2 * 2,
        "the lock, and a save and a record for each type"
    );

    game.edit("src/lib.rs", "version = 1", "version = 2");
    game.edit("src/lib.rs", "[f32; 2]", "[f64; 2]");
    game.edit("src/lib.rs", "std::collections::HashSet", "Vec");
    game.run("cargo check").passes();
    game.freeze().passes();
    game.edit("src/lib.rs", "[f64; 2]", "[f64; 3]");
    game.run("cargo check")
        .fails_with(&["`2: Vec<[f64; 2]>` in slot 2, and now it has another type"]);
}
