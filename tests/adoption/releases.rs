//! One game before it adopted persist, and two releases after.

pub mod before {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize};

    #[derive(Serialize, Deserialize)]
    pub struct Save {
        pub day: u16,
        pub party: Vec<Hero>,
        pub flags: BTreeMap<String, Option<bool>>,
    }

    #[derive(Serialize, Deserialize)]
    pub struct Hero {
        pub name: String,
        pub health: u32,
        pub weapon: Weapon,
    }

    #[derive(Serialize, Deserialize)]
    pub enum Weapon {
        Fists,
        Sword(u8),
        Bow { arrows: i64 },
    }

    pub fn save() -> Save {
        let hero = |name: &str, health, weapon| Hero { name: name.into(), health, weapon };
        let party = vec![
            hero("Isolde", 70_000, Weapon::Bow { arrows: -300 }),
            hero("Jory", 5, Weapon::Sword(2)),
            hero("Kit", 1, Weapon::Fists),
        ];
        Save { day: 300, party, flags: [("gate".into(), Some(true)), ("well".into(), None)].into() }
    }
}

/// Both the save and the heroes inside it have changed, and neither has serde's traits.
pub mod now {
    use std::collections::BTreeMap;

    use persist::Persist;

    #[derive(Persist, Debug, PartialEq)]
    #[persist(version = 2, retired(slot = 0, field = day, ty = u16, until = 2))]
    #[persist(upgrade(to = 2, with = count_hours), after_load)]
    pub struct Save {
        pub party: Vec<Hero>,
        pub flags: BTreeMap<String, Option<bool>>,
        #[persist(since = 2)]
        pub hours: u32,
        /// What each run of `after_load` saw: its versions, and the heroes' initials.
        #[persist(skip)]
        pub loads: Vec<(u32, u32, String)>,
    }

    fn count_hours(old: SaveV1) -> SaveV2 {
        SaveV2 { party: old.party, flags: old.flags, hours: 24 * u32::from(old.day) }
    }

    impl Save {
        fn after_load(&mut self, old: u32, new: u32) {
            self.loads.push((old, new, self.party.iter().map(|hero| &*hero.initial).collect()));
        }
    }

    #[derive(Persist, Debug, PartialEq)]
    #[persist(version = 2, after_load, validate)]
    pub struct Hero {
        pub name: String,
        pub health: u32,
        pub weapon: Weapon,
        #[persist(since = 2, default = 50)]
        pub mana: u32,
        #[persist(skip)]
        pub initial: String,
    }

    impl Hero {
        pub fn new(name: &str, health: u32, weapon: Weapon) -> Self {
            Self { name: name.into(), health, weapon, mana: 50, initial: String::new() }
        }

        fn after_load(&mut self, _old: u32, _new: u32) {
            self.initial.extend(self.name.chars().next());
        }

        fn validate(&self) -> Result<(), &'static str> {
            if self.health == 0 { Err("the hero is dead") } else { Ok(()) }
        }
    }

    #[derive(Persist, Debug, PartialEq)]
    #[persist(version = 2)]
    pub enum Weapon {
        Fists,
        Sword(u8),
        Bow {
            arrows: i64,
        },
        #[persist(since = 2)]
        Wand,
    }

    /// What [`super::before::save`] loads as.
    pub fn adopted() -> Save {
        let hero = |name: &str, health, weapon| Hero {
            initial: name[..1].into(),
            ..Hero::new(name, health, weapon)
        };
        Save {
            party: vec![
                hero("Isolde", 70_000, Weapon::Bow { arrows: -300 }),
                hero("Jory", 5, Weapon::Sword(2)),
                hero("Kit", 1, Weapon::Fists),
            ],
            flags: super::before::save().flags,
            hours: 7200,
            loads: vec![(1, 2, "IJK".into())],
        }
    }

    /// The conversion that a game writes for a reader of its own.
    pub fn snapshot(old: super::before::Save) -> SaveV1 {
        use super::before::Weapon as Old;
        let party = old.party.into_iter().map(|hero| {
            let weapon = match hero.weapon {
                Old::Fists => Weapon::Fists,
                Old::Sword(edge) => Weapon::Sword(edge),
                Old::Bow { arrows } => Weapon::Bow { arrows },
            };
            Hero::new(&hero.name, hero.health, weapon)
        });
        SaveV1 { day: old.day, party: party.collect(), flags: old.flags }
    }
}

pub fn bincode_1(value: &impl serde::Serialize) -> Vec<u8> {
    bincode_1::serialize(value).unwrap()
}

pub fn bincode_2(value: &impl serde::Serialize) -> Vec<u8> {
    bincode_2::serde::encode_to_vec(value, bincode_2::config::standard()).unwrap()
}
