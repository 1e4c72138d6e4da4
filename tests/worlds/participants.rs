//! Hand-written sections, hooks, the context, and code that fails.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use hecs::{Entity, World};
use persist::error::Cause;
use persist::world::{EntityParticipant, Owner, Participant, Plain, Rows, Section, Status};
use persist::{Error, ErrorKind, Game, Persist, Result};

use crate::conformance::types::*;
use crate::conformance::{Play, game, loaded, slot};

/// Counters, and the order in which they were restored.
#[derive(Default)]
struct Board {
    counters: [u32; 3],
    restored: Vec<usize>,
    captures: AtomicUsize,
}

impl Plain for Board {}

/// A participant with an argument: which counter it saves.
struct Counter(usize);

const FAILS: u32 = 13;
const PANICS: u32 = 14;
const PANICS_ON_RESTORE: u32 = 15;

impl Participant<Board> for Counter {
    type Saved = u32;

    fn capture(&self, board: &Board, save: impl FnOnce(&u32)) -> Result<()> {
        board.captures.fetch_add(1, Ordering::Relaxed);
        save(&board.counters[self.0]);
        match board.counters[self.0] {
            FAILS => Err(Error::new(ErrorKind::Invalid, "unlucky")),
            PANICS => panic!("unluckier"),
            _ => Ok(()),
        }
    }

    fn restore(&self, board: &mut Board, saved: Option<u32>) {
        assert_ne!(saved, Some(PANICS_ON_RESTORE), "no such level");
        board.counters[self.0] = saved.unwrap_or(0);
        board.restored.push(self.0);
    }

    fn revision(&self, board: &Board) -> Option<u64> {
        (self.0 == 2).then_some(board.counters[2].into())
    }
}

fn counter(index: usize) -> Section<Board> {
    Section::custom(Counter(index)).named(format!("counter {index}"))
}

fn counting() -> Game<Board> {
    Game::new("board", 1).with(counter(2)).with(counter(1)).with(counter(0))
}

fn board(counters: [u32; 3]) -> Board {
    Board { counters, ..Board::default() }
}

#[test]
fn sections_restore_by_name_unless_one_waits_for_another() {
    let file = slot();
    counting().save(&board([5, 6, 7]), &file).unwrap();
    let waiting = Game::new("board", 1).with(counter(0).after("counter 1").after("a removed mod"));
    for (mut game, order) in
        [(counting(), [0, 1, 2]), (waiting.with(counter(1)).with(counter(2)), [1, 0, 2])]
    {
        let mut board = Board::default();
        assert!(game.load(&mut board, &file).unwrap().is_clean());
        assert_eq!((board.counters, board.restored), ([5, 6, 7], order.to_vec()));
    }
}

#[test]
fn a_participant_that_fails_or_panics_leaves_the_old_save_whole() {
    let (mut game, file) = (counting(), slot());
    game.save(&board([1, 2, 3]), &file).unwrap();
    let before = file.read().unwrap();
    for (counter, reason) in [(FAILS, "unlucky"), (PANICS, "panicked: unluckier")] {
        let board = board([9, counter, 9]);
        for error in [game.save(&board, &file), game.save_in_background(&board, &file).wait()]
            .map(Result::unwrap_err)
        {
            assert!(error.to_string().contains(&format!("counter 1: {reason}")), "{error}");
        }
    }
    assert_eq!(file.read().unwrap(), before);
}

#[test]
fn a_panic_in_a_participant_or_a_hook_becomes_an_entry_and_the_rest_goes_on() {
    let file = slot();
    counting().save(&board([1, PANICS_ON_RESTORE, 3]), &file).unwrap();
    let game = counting().after_load(|_, _, _| panic!("no navmesh"));
    let mut game = game.after_load(|board, _, _| board.counters[0] *= 10);
    let mut board = Board::default();
    let report = game.load(&mut board, &file).unwrap();

    assert_eq!(board.counters, [10, 0, 3]);
    let entries = Vec::from_iter(report.refused.iter().map(|refusal| refusal.section.as_str()));
    assert_eq!(entries, ["counter 1", "after_load"]);
    assert!(
        matches!(report.refused[1].error.cause(), Cause::Panicked { message } if message == "no navmesh")
    );
    assert!(matches!(report.section("counter 1").unwrap().status, Status::Partial));
}

#[test]
fn a_section_whose_revision_stands_is_not_captured_again() {
    let (mut game, file) = (Game::new("board", 1).with(counter(2)), slot());
    let mut board = board([0, 0, 5]);
    for (value, captures) in [(5, 1), (5, 1), (6, 2)] {
        board.counters[2] = value;
        game.save(&board, &file).unwrap();
        assert_eq!(board.captures.load(Ordering::Relaxed), captures);
        let mut loaded = Board::default();
        assert!(counting().load(&mut loaded, &file).unwrap().is_clean());
        assert_eq!(loaded.counters[2], value);
    }
}

#[test]
fn a_participant_for_another_api_never_runs_and_its_data_waits() {
    let offering = |api| {
        Game::new("board", 1).api_version(api).with(counter(0)).with(counter(1).api_version(1))
    };
    let file = slot();
    offering(1).save(&board([4, 5, 0]), &file).unwrap();

    let (mut game, mut board) = (offering(2), Board::default());
    let report = game.load(&mut board, &file).unwrap();
    let Status::Failed(error) = &report.section("counter 1").unwrap().status else {
        panic!("{report}")
    };
    assert!(matches!(error.cause(), Cause::ApiVersion { needed: 1, provided: 2 }));
    assert_eq!(board.restored, [0]);
    assert!(game.save(&board, &file).unwrap().to_string().contains("needs API version 1"));

    assert!(offering(1).load(&mut board, &file).unwrap().is_clean());
    assert_eq!(board.counters, [4, 5, 0]);
}

/// State that lies outside the ECS.
struct Physics(Arc<Mutex<Vec<(Entity, f32)>>>);

impl EntityParticipant<World> for Physics {
    type Saved = f32;

    fn capture(&self, _: &World, rows: &mut Rows<'_, World, f32>) -> Result<()> {
        let bodies = self.0.lock().unwrap();
        rows.write_each(|entity| bodies.iter().find(|body| body.0 == entity).map(|body| body.1));
        Ok(())
    }

    fn restore(&self, world: &mut World, entity: Entity, speed: Option<f32>) {
        assert!(world.satisfies::<&Spot>(entity), "a body is made from its entity's spot");
        let mut bodies = self.0.lock().unwrap();
        bodies.retain(|body| body.0 != entity);
        bodies.extend(speed.map(|speed| (entity, speed)));
    }
}

#[test]
fn state_outside_the_ecs_is_saved_by_entity() {
    let bodies = Arc::new(Mutex::new(Vec::new()));
    let physics = Section::per_entity(Physics(Arc::clone(&bodies))).named("physics.Body");
    let (mut game, mut world, file) =
        (game().with(physics.after("suite.Spot")), World::new(), slot());
    let [(ball, first), (_, second)] = [1, 2].map(|spot| world.add(&game, Spot(spot)));
    bodies.lock().unwrap().push((first, 2.5));
    game.save(&world, &file).unwrap();

    world.despawn(first).unwrap();
    let (_, third) = world.add(&game, Spot(3));
    *bodies.lock().unwrap() = vec![(second, 1.0), (third, 1.0)];
    let report = game.load(&mut world, &file).unwrap();
    assert!(report.is_clean(), "{report}");
    assert_eq!(*bodies.lock().unwrap(), [(world.find(ball).unwrap(), 2.5)]);
}

#[test]
fn rows_out_of_order_are_an_error() {
    struct Backwards;

    impl EntityParticipant<World> for Backwards {
        type Saved = u8;

        fn capture(&self, _: &World, rows: &mut Rows<'_, World, u8>) -> Result<()> {
            [1, 0].into_iter().for_each(|position| rows.write(position, &[7]));
            Ok(())
        }

        fn restore(&self, _: &mut World, _: Entity, _: Option<u8>) {}
    }

    let (mut game, mut world) =
        (game().with(Section::per_entity(Backwards).named("b")), World::new());
    (0..2).for_each(|spot| _ = world.add(&game, Spot(spot)));
    assert_eq!(game.save(&world, slot()).unwrap_err().kind(), ErrorKind::Misuse);
}

struct ItemDatabase(HashSet<&'static str>);

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "items.Item", validate)]
struct Item(String);

impl Item {
    fn validate(&self) -> Result<(), String> {
        let items = persist::context::<ItemDatabase>().ok_or("there is no item database")?;
        if items.0.contains(&*self.0) { Ok(()) } else { Err(format!("there is no {}", self.0)) }
    }
}

#[test]
fn content_that_no_longer_exists_is_a_refused_entry() {
    let with_items = || game::<World>().with(Section::component::<Item>());
    let (mut game, mut world, file) = (with_items(), World::new(), slot());
    let [axe, wand] = ["axe", "wand"].map(|name| world.add(&game, Item(name.into())).0);
    game.save(&world, &file).unwrap();

    let mut world = World::new();
    let report =
        with_items().context(ItemDatabase(["axe"].into())).load(&mut world, &file).unwrap();
    assert_eq!(report.refused[0].to_string(), "items.Item of entity #2: there is no wand");
    assert_eq!((world.read(axe), world.read::<Item>(wand)), (Some(Item("axe".into())), None));
}

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "ai.Plan")]
struct Plan {
    #[persist(serde)]
    goal: Option<Entity>,
    steps: u8,
}

#[test]
fn a_component_that_cannot_be_written_is_left_out_and_named_by_the_save_and_the_load() {
    let (mut game, mut world, file) =
        (game().with(Section::component::<Plan>()), World::new(), slot());
    let goal = Some(world.spawn(()));
    let plans =
        [(None, 1), (goal, 2), (None, 3), (goal, 4)].map(|(goal, steps)| Plan { goal, steps });
    let ids = plans.clone().map(|plan| world.add(&game, plan).0);
    let saved = game.save(&world, &file).unwrap();

    let mut fresh = World::new();
    let report = game.load(&mut fresh, &file).unwrap();
    for refused in [&saved.refused, &report.refused] {
        let owners = Vec::from_iter(refused.iter().map(|refusal| refusal.owner.clone()));
        assert_eq!(owners, [Owner::Entity(ids[1]), Owner::Entity(ids[3])]);
        assert!(refused[0].to_string().contains("StableId"), "{}", refused[0]);
    }
    assert_eq!(
        ids.map(|id| fresh.read::<Plan>(id).map(|plan| plan.steps)),
        [Some(1), None, Some(3), None]
    );

    assert_eq!(game.load(&mut world, &file).unwrap().refused.len(), 2);
    assert_eq!(ids.map(|id| world.read::<Plan>(id).unwrap()), plans);
}

#[test]
fn a_component_that_is_locked_fails_the_save_rather_than_being_lost() {
    #[derive(Persist)]
    struct Shared(Arc<Mutex<u8>>);

    let (mut game, mut world, file) =
        (game().with(Section::component::<Shared>()), World::new(), slot());
    let value = Arc::new(Mutex::new(3));
    world.add(&game, Shared(Arc::clone(&value)));
    let guard = value.lock().unwrap();
    assert_eq!(game.save(&world, &file).unwrap_err().kind(), ErrorKind::Busy);
    drop(guard);
    game.save(&world, &file).unwrap();
    assert_eq!(loaded(&mut game, &file).query_mut::<&Shared>().into_iter().len(), 1);
}

#[test]
fn hooks_run_once_for_each_value_and_see_remapped_entities() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);

    #[derive(Persist, Clone)]
    #[persist(after_load, validate)]
    struct Aim {
        at: Entity,
        is_valid: bool,
        #[persist(skip)]
        seen: Option<Entity>,
    }

    impl Aim {
        fn after_load(&mut self, _: u32, _: u32) {
            RUNS.fetch_add(1, Ordering::Relaxed);
            self.seen = Some(self.at);
        }

        fn validate(&self) -> Result<(), &'static str> {
            self.is_valid.then_some(()).ok_or("off target")
        }
    }

    let (mut game, mut world, file) =
        (game().with(Section::component::<Aim>()), World::new(), slot());
    let (rat, at) = world.add(&game, Spot(0));
    let ids =
        [true, false, true].map(|is_valid| world.add(&game, Aim { at, is_valid, seen: None }).0);
    game.save(&world, &file).unwrap();

    let mut world = World::new();
    world.spawn(());
    assert_eq!(game.load(&mut world, &file).unwrap().refused.len(), 1);
    assert_eq!(RUNS.load(Ordering::Relaxed), 3);
    assert_eq!(world.read::<Aim>(ids[2]).unwrap().seen, world.find(rat));
}

#[test]
fn text_from_a_save_cannot_steer_a_terminal() {
    let file = slot();
    Game::new("board", 1)
        .with(counter(0).named("\u{1b}[2J"))
        .save(&Board::default(), &file)
        .unwrap();
    let printed = counting().load(&mut Board::default(), &file).unwrap().to_string();
    assert!(printed.contains("[2J: unknown") && !printed.contains('\u{1b}'), "{printed:?}");
}
