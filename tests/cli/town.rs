//! A small chunked game, whose saves the tests take apart.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use persist::world::{Chunks, Section};
use persist::{Game, Persist, StableId};

use crate::support::Desk;

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "town.Name")]
pub struct Name(pub String);

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "town.Purse")]
pub struct Purse {
    pub gold: u32,
}

/// The chunk that an entity is in. One that has none belongs to the world at large.
#[derive(Persist, Clone, Copy, Debug, PartialEq)]
#[persist(name = "town.Street")]
pub struct Street(pub i32, pub i32);

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "town.Friend")]
pub struct Friend(pub Entity);

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "town.Day")]
pub struct Day(pub u32);

pub const STREETS: [(i32, i32); 2] = [(0, 0), (3, -2)];

pub struct Town {
    pub game: Game<World, (i32, i32)>,
    pub world: World,
}

/// By name: the gold, the street and the friend's name.
pub type Census = BTreeMap<String, (Option<u32>, Option<(i32, i32)>, Option<String>)>;

impl Town {
    fn empty() -> Self {
        let street_of =
            |world: &World, entity| world.get::<&Street>(entity).ok().map(|at| (at.0, at.1));
        let chunks = Chunks::new().locate(street_of).generate(|_, _, _| {});
        let game = Game::with_chunks("town", 4, chunks)
            .without_enrolled()
            .build_label("1.2 beta")
            .with(Section::component::<Name>())
            .with(Section::component::<Purse>())
            .with(Section::component::<Street>())
            .with(Section::component::<Friend>())
            .with(Section::resource::<Day>());
        Self { game, world: World::new() }
    }

    /// The people have the ids 1 to 4, in the order of their names.
    pub fn new() -> Self {
        let Self { mut game, mut world } = Self::empty();
        assert!(game.load_chunks(&mut world, STREETS).unwrap().is_clean());
        let mut person = |name: &str, gold| {
            world.spawn((game.ids().allocate(), Name(name.into()), Purse { gold }))
        };
        let people = [
            person("Abelard", 10),
            person("Beatrix", 20),
            person("Casimir", 30),
            person("Dorothea", 40),
        ];
        world.insert_one(people[0], Friend(people[3])).unwrap();
        world.insert_one(people[2], Street(0, 0)).unwrap();
        world.insert_one(people[3], Street(3, -2)).unwrap();
        world.spawn((Day(7),));
        game.set_header(&"Market day".to_owned()).unwrap();
        Self { game, world }
    }

    /// A desk with a new town saved as `a.sav`.
    pub fn on_desk() -> (Self, Desk) {
        let (mut town, desk) = (Self::new(), Desk::new());
        town.save(&desk, "a.sav");
        (town, desk)
    }

    #[track_caller]
    pub fn load(desk: &Desk, name: &str) -> Self {
        let mut town = Self::empty();
        let report = town.game.load(&mut town.world, desk.path(name)).unwrap();
        assert!(report.refused.is_empty() && !report.used_previous_commit, "{report}");
        town
    }

    pub fn save(&mut self, desk: &Desk, name: &str) {
        self.game.save(&self.world, desk.path(name)).unwrap();
    }

    pub fn person(&self, id: u64) -> Entity {
        let mut people = self.world.query::<(Entity, &StableId)>();
        people.iter().find(|(_, own)| own.to_bits() == id).unwrap().0
    }

    pub fn census(&self) -> Census {
        let name_of = |friend: &Friend| Some(self.world.get::<&Name>(friend.0).ok()?.0.clone());
        let mut people =
            self.world.query::<(&Name, Option<&Purse>, Option<&Street>, Option<&Friend>)>();
        let people = people.iter().map(|(name, purse, street, friend)| {
            let facts = (
                purse.map(|purse| purse.gold),
                street.map(|at| (at.0, at.1)),
                friend.and_then(name_of),
            );
            (name.0.clone(), facts)
        });
        people.collect()
    }
}
