//! Every name belongs to one type, and every type is accounted for.

use std::collections::{BTreeMap, BTreeSet};

use super::Current;
use super::entry::Entry;
use crate::testing::run::{Outcome, Run};

pub(super) fn check(run: &Run, released: &[Entry], current: &[Current], outcome: &mut Outcome) {
    outcome.problems.extend(shared_names(run));
    outcome.problems.extend(lost_types(run, released));
    outcome.problems.extend(uncovered_generics(run, released, current));
    // A program's own `check!` runs after its library's, and has yet to freeze its types.
    if !run.freeze {
        outcome.problems.extend(types_out_of_sight(run, released));
    }
}

fn shared_names(run: &Run) -> Vec<String> {
    let mut holders: BTreeMap<&str, &str> = BTreeMap::new();
    let mut problems = Vec::new();
    for declaration in &run.own {
        for name in declaration.names().collect::<BTreeSet<_>>() {
            if let Some(other) = holders.insert(name, declaration.path) {
                problems.push(format!(
                    "`{other}` and `{}` are both named {name} in saves. \
                     Give the newer one a `#[persist(name = \"..\")]` of its own",
                    declaration.path
                ));
            }
        }
    }
    problems
}

fn lost_types(run: &Run, released: &[Entry]) -> Vec<String> {
    let names: BTreeSet<&str> = released.iter().map(|entry| entry.name.as_str()).collect();
    let lost = names.into_iter().filter(|name| {
        !run.own.iter().flat_map(|declaration| declaration.names()).any(|own| own == *name)
            && !run.package.in_source.iter().any(|(declared, _)| declared == name)
            && !run.package.retired.contains(name)
    });
    let explain = |name| {
        format!(
            "{name} was released, and now no type has that name. If it is renamed, add \
             `#[persist(was = {name:?})]` to it. If it is deleted for good, \
             write `check!(retired({name:?}))`"
        )
    };
    lost.map(explain).collect()
}

fn uncovered_generics(run: &Run, released: &[Entry], current: &[Current]) -> Vec<String> {
    // Its only user may be behind a feature that is off.
    let may_have_hidden_users = run.package.in_source.iter().any(|(name, conditional)| {
        *conditional
            && run.declaration(name).is_none()
            && released.iter().any(|it| it.name == *name)
    });
    let uncovered = run.own.iter().filter(|declaration| {
        let is_excused =
            may_have_hidden_users && released.iter().any(|it| it.name == declaration.name);
        !is_excused && !current.iter().any(|current| current.named.name == declaration.name)
    });
    let explain = |path: &str| {
        let ident = path.rsplit("::").next().unwrap_or(path);
        format!(
            "`{path}` is generic, and no type of this package uses it. \
             List an instance, as in `check!({ident}<u32>)`"
        )
    };
    uncovered.map(|declaration| explain(declaration.path)).collect()
}

fn types_out_of_sight(run: &Run, released: &[Entry]) -> Option<String> {
    let unseen = run.package.in_source.iter().filter(|(name, conditional)| {
        !conditional
            && run.declaration(name).is_none()
            && !released.iter().any(|entry| entry.name == *name)
    });
    let unseen: Vec<&str> = unseen.map(|(name, _)| *name).collect();
    (!unseen.is_empty()).then(|| {
        format!(
            "this test cannot see these types, which are not frozen yet: {}. Put a `check!` among \
             the unit tests of the program that declares them, and run `PERSIST_FREEZE=1 cargo test`",
            unseen.join(", ")
        )
    })
}
