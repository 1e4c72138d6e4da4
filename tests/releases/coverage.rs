//! Which types the lock binds, and what only `check!` can see.

use crate::scratch::{CHECK, Scratch};

#[test]
fn the_types_of_tests_examples_and_doctests_are_not_bound() {
    let game = Scratch::new("own-types");
    let namesake = "#[derive(persist::Persist)] pub struct Health(pub String);";
    game.write(
        "src/lib.rs",
        &format!(
            "/// ```\n/// {namesake}\n/// ```\n#[derive(persist::Persist)] pub struct Health(pub u32);\n\
             #[cfg(test)] mod old_release {{ {namesake} }}\n{CHECK}"
        ),
    );
    game.write("tests/saves.rs", namesake);
    game.write("examples/demo.rs", &format!("{namesake} fn main() {{}}"));
    game.freeze().passes();
    assert_eq!(game.read("persist.lock").matches("struct").count(), 1);
    game.run("cargo test").passes();
}

#[test]
fn a_separate_test_checks_the_library_and_a_program_checks_itself() {
    let game = Scratch::new("targets");
    game.write("src/lib.rs", "#[derive(persist::Persist)] pub struct Health(pub u32);");
    game.write("src/main.rs", "#[derive(persist::Persist)] struct Settings(bool); fn main() {}");
    game.write("tests/saves.rs", CHECK);
    game.run("PERSIST_FREEZE=1 cargo test --tests").passes();
    game.run("cargo test --tests").fails_with(&["cannot see", "game.Settings"]);

    game.edit("src/main.rs", "fn main", &format!("{CHECK} fn main"));
    game.run("PERSIST_FREEZE=1 cargo test --tests").passes();
    game.run("cargo test --tests").passes();
    game.edit("src/main.rs", "bool", "char");
    game.run("cargo check").fails_with(&["game.Settings was released with `0: bool`"]);
}

#[test]
fn a_run_without_a_feature_neither_drops_nor_reports_its_types() {
    let game = Scratch::new("features");
    game.library(
        r#"#[cfg(feature = "pets")] mod pets;
        #[cfg_attr(feature = "pets", derive(Persist), persist(name = "Leash"))] struct Lead(u8);
        #[derive(Persist)] pub struct Kennel<T>(Vec<T>);"#,
    );
    game.write("src/pets.rs", "#[derive(persist::Persist)] struct Pet(super::Kennel<u8>);");
    game.run("PERSIST_FREEZE=1 cargo test --lib --features pets").passes();
    let frozen = game.frozen_files();
    assert_eq!(game.read("persist.lock").matches("struct").count(), 3);
    game.test().passes();
    game.freeze().passes();
    assert_eq!(game.frozen_files(), frozen);

    game.write("src/pets.rs", "");
    game.test().fails_with(&["game.Pet was released, and now no type has that name"]);
}

#[test]
fn a_renamed_type_needs_was_and_a_deleted_one_must_be_retired() {
    let game = Scratch::new("names");
    game.library("#[derive(Persist)] struct Pet(u8);");
    game.freeze().passes();

    game.library("#[derive(Persist)] struct Companion(u8);");
    game.freeze()
        .fails_with(&["`#[persist(was = \"game.Pet\")]`", "`check!(retired(\"game.Pet\"))`"]);
    game.library("#[derive(Persist)] #[persist(was = \"game.Pet\")] struct Companion(u8);");
    game.freeze().passes();
    assert!(game.read("persist.lock").contains("struct game.Companion; version 1; was game.Pet"));

    game.library_checking("retired(\"game.Companion\")", "");
    game.test().passes();
}

#[test]
fn two_types_with_one_name_fail() {
    let game = Scratch::new("namesakes");
    game.library(
        "mod a { #[derive(persist::Persist)] struct Item; } mod b { #[derive(persist::Persist)] struct Item; }",
    );
    game.freeze().fails_with(&["`game::a::Item` and `game::b::Item` are both named game.Item"]);
    assert!(game.frozen_files().is_empty());
}

#[test]
fn generic_types_are_covered_through_their_users_or_listed_instances() {
    let game = Scratch::new("generics");
    let items = "
        #[derive(Persist)] #[persist(version = 2, upgrade(to = 2, with = reverse))]
        struct Stack<T> { items: Vec<T> }
        fn reverse<T>(mut old: StackV1<T>) -> StackV2<T> { old.items.reverse(); StackV2 { items: old.items } }
        #[derive(Persist)] struct Bag(Stack<u16>, Stack<u32>);
        #[derive(Persist)] struct Ring<T, const N: usize> { slots: [Option<T>; N] }";
    game.library(items);
    game.freeze().fails_with(&["`game::Ring` is generic", "`check!(Ring<u32>)`"]);
    game.library_checking("Ring<String, 2>, Ring<String, 4>", items);
    game.freeze().passes();
    game.test().passes();

    game.edit("src/lib.rs", "[Option<T>; N]", "[T; N]");
    game.edit("src/lib.rs", "items: Vec<T>", "items: Vec<(T,)>");
    game.run("cargo check").passes();
    game.test().fails_with(&[
        "game.Ring was released with `slots: [Option<String>; 2]` in slot 0, and now it has another type",
        "game.Stack was released with `items: Vec<u16>` in slot 0",
    ]);
}
