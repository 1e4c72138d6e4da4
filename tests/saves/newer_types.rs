//! An older build among saves whose types are newer, though their save version is the same.

use std::collections::HashMap;

use persist::saves::{Held, Kind, To};
use persist::storage::Memory;
use persist::world::{Chunks, Plain, Section};
use persist::{Game, Persist, Result, Saves, Slots};

use crate::support::*;

struct Party<Hero> {
    leader: Option<Hero>,
    camps: HashMap<u32, Hero>,
}

impl<Hero: 'static> Plain for Party<Hero> {}

type Build<Hero> = (Game<Party<Hero>, u32>, Party<Hero>);

fn build<Hero: Persist + 'static>() -> Build<Hero> {
    let leader = Section::field(|party: &Party<Hero>| &party.leader, |party| &mut party.leader);
    let camps = Section::chunk_map(|party: &Party<Hero>| &party.camps, |party| &mut party.camps);
    let chunks = Chunks::new().starting([0]).generate(|_, _, _| ()).revision(|_, _| 0);
    let game = Game::with_chunks("dungeon", 1, chunks).without_enrolled();
    let mut game = game.with(leader.named("leader")).with(camps.named("camps"));
    let mut party = Party { leader: None, camps: HashMap::new() };
    assert!(game.start_new(&mut party).unwrap().is_clean());
    (game, party)
}

fn kinds(saves: &Saves) -> Vec<Kind> {
    saves.list(SOLO).unwrap().iter().map(|record| record.kind()).collect()
}

#[test]
fn ending_with_no_record_removes_a_quick_save_only_if_this_build_can_read_it() -> Result<()> {
    let (memory, old) = playing();
    let common = old.save(To::Manual(""), &OldHero { gold: 1 })?.record;
    let end_from_common = || {
        let old = open(&memory);
        old.resume::<OldHero>(&common, SOLO)?.confirm();
        old.end_without_record().map(|()| kinds(&old))
    };
    old.save(To::Quick, &OldHero { gold: 2 })?;
    assert_eq!(end_from_common()?, [Kind::Manual]);
    old.save(To::Quick, &NewHero { gold: 2, gems: 3 })?;
    assert_eq!(end_from_common()?, [Kind::Quick, Kind::Manual]);
    Ok(())
}

#[test]
fn no_save_or_ending_costs_a_world_with_a_newer_type() -> Result<()> {
    type Way = fn(&Saves, &mut Build<OldHero>) -> Result<()>;
    let ways: [Way; 4] = [
        |saves, (game, party)| saves.save(To::Quick, (game, &*party)).map(drop),
        |saves, (game, party)| saves.save(To::Auto, (game, &*party)).map(drop),
        |saves, (game, party)| saves.end((game, &*party)).map(drop),
        |saves, _| saves.end_without_record(),
    ];
    for way in ways {
        let ((memory, saves), mut old) = (playing(), build::<OldHero>());
        let common = saves.save(To::Manual(""), (&mut old.0, &old.1))?.record;
        let (mut game, party) = build::<NewHero>();
        let newer = [To::Quick, To::Auto].map(|to| saves.save(to, (&mut game, &party)).unwrap());
        let before = files(&memory);

        let saves = open(&memory).autosaves(1);
        assert!(saves.resume_game(&common, SOLO, &mut old.0, &mut old.1)?.confirm().is_clean());
        way(&saves, &mut old)?;
        saves.collect_garbage()?;
        for file in newer.iter().map(|saved| saved.record.file()) {
            assert!(files(&memory).get(file) == before.get(file), "{file}");
        }
    }
    Ok(())
}

#[test]
fn saves_that_only_carry_a_newer_type_rotate_as_usual() -> Result<()> {
    let ((memory, saves), (mut game, mut party)) = (playing(), build::<NewHero>());
    party.camps.insert(0, NewHero { gold: 1, gems: 2 });
    saves.save(To::Auto, (&mut game, &party))?;
    for _ in 0..3 {
        let (saves, (mut game, mut party)) = (open(&memory).autosaves(2), build::<OldHero>());
        let report = saves.resume_game(&latest(&saves), SOLO, &mut game, &mut party)?.confirm();
        assert!(!report.is_clean());
        for _ in 0..2 {
            saves.save(To::Auto, (&mut game, &party))?;
        }
    }
    let holds = Vec::from_iter(open(&memory).list(SOLO)?.iter().map(|record| record.held()));
    assert_eq!(holds, [None, None, Some(Held::Refusals)]);
    Ok(())
}

#[test]
fn a_slot_moves_away_from_a_newer_world_and_the_older_build_finds_its_own_again() -> Result<()> {
    let memory = Memory::new();
    let slots = || Slots::new(open(&memory), 1);
    let (mut game, party) = build::<NewHero>();
    slots().write(0, (&mut game, &party))?;

    let (mut game, mut party) = build();
    party.leader = Some(OldHero { gold: 3 });
    assert!(slots().write(0, (&mut game, &party))?.beside.is_some());
    let (mut game, mut party) = build();
    assert!(slots().load_game(0, &mut game, &mut party)?.is_clean());
    assert_eq!(party.leader, Some(OldHero { gold: 3 }));
    Ok(())
}

#[test]
fn a_slot_of_another_type_is_kept_when_it_is_written_over() -> Result<()> {
    #[derive(Persist)]
    #[persist(name = "test.Champion", was = "test.Hero")]
    struct Renamed {
        gold: u32,
    }

    let memory = Memory::new();
    let slots = || Slots::new(open(&memory), 1);
    let (mut game, party) = build::<OldHero>();
    slots().write(0, &Renamed { gold: 1 })?;
    assert!(slots().write(0, &OldHero { gold: 2 })?.beside.is_some());
    assert!(slots().write(0, &OldHero { gold: 3 })?.beside.is_none());
    assert!(slots().write(0, (&mut game, &party))?.beside.is_some());
    assert!(slots().write(0, &OldHero { gold: 4 })?.beside.is_some());
    assert_eq!((slots().load::<OldHero>(0)?.gold, files(&memory).len()), (4, 4));
    Ok(())
}
