//! Declared changes: old saves load as the right values.

use std::collections::BTreeMap;

use persist::{ErrorKind, Persist};

use crate::{reload, try_reload};

#[derive(Persist)]
#[persist(name = "Stats")]
struct OldStats {
    strength: u32,
    speed: u32,
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "Stats", version = 2)]
struct Stats {
    strength: u32,
    speed: u32,
    #[persist(since = 2, default = 50)]
    luck: u32,
}

fn old(strength: u32) -> OldStats {
    OldStats { strength, speed: strength + 1 }
}

fn upgraded(strength: u32) -> Stats {
    Stats { strength, speed: strength + 1, luck: 50 }
}

#[test]
fn a_field_appended_inside_a_list_disturbs_nothing_after_it() {
    let loaded: (Vec<Stats>, u32) = reload(&(vec![old(1), old(10), old(20)], 77_u32));
    assert_eq!(loaded, (vec![upgraded(1), upgraded(10), upgraded(20)], 77));
}

#[test]
fn an_outer_type_needs_no_change_when_an_inner_one_gains_a_version() {
    #[derive(Persist, Debug, PartialEq)]
    enum Seat<T> {
        Empty,
        Taken(T),
    }

    #[derive(Persist, Debug, PartialEq)]
    struct Party<T>(Vec<T>, Option<T>, BTreeMap<u8, T>, [Seat<T>; 2]);

    fn party<T>(stats: fn(u32) -> T) -> Party<T> {
        Party(
            vec![stats(1)],
            Some(stats(2)),
            [(0, stats(3))].into(),
            [Seat::Empty, Seat::Taken(stats(4))],
        )
    }

    assert_eq!(reload::<Party<Stats>>(&party(old)), party(upgraded));
}

#[test]
fn a_default_applies_to_old_saves_and_never_to_a_stored_zero() {
    assert_eq!(reload::<Stats>(&old(1)).luck, 50);
    assert_eq!(reload::<Stats>(&Stats { luck: 0, ..upgraded(1) }).luck, 0);
}

#[test]
fn a_newer_version_is_too_new() {
    let error = try_reload::<OldStats>(&upgraded(1)).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::TooNew);
}

#[test]
fn types_fields_and_variants_answer_to_their_earlier_names() {
    #[derive(Persist)]
    #[persist(name = "old_crate.Spell")]
    enum Spell {
        Fire { heat: u8 },
    }

    #[derive(Persist, Debug, PartialEq)]
    #[persist(was = "older.Spell", was = "old_crate.Spell")]
    enum Magic {
        #[persist(was = "Fire")]
        Flame {
            #[persist(was = "heat")]
            power: u8,
        },
    }

    assert_eq!(reload::<Magic>(&Spell::Fire { heat: 4 }), Magic::Flame { power: 4 });
}

#[test]
fn a_step_sees_the_value_of_a_retired_variant() {
    #[derive(Persist)]
    #[persist(name = "Weapon")]
    enum OldWeapon {
        Fist,
        Sling(u8),
        Bow { arrows: u8 },
    }

    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Weapon", version = 3, upgrade(to = 3, with = slings_become_bows))]
    #[persist(retired(slot = 1, variant = Sling(u8), until = 3))]
    enum Weapon {
        Fist,
        Bow {
            arrows: u8,
            #[persist(since = 2, default = 5)]
            range: u8,
        },
        #[persist(since = 2)]
        Axe,
    }

    fn slings_become_bows(old: WeaponV2) -> WeaponV3 {
        match old {
            WeaponV2::Fist => WeaponV3::Fist,
            WeaponV2::Sling(stones) => WeaponV3::Bow { arrows: stones, range: 1 },
            WeaponV2::Bow { arrows, range } => WeaponV3::Bow { arrows, range },
            WeaponV2::Axe => WeaponV3::Axe,
        }
    }

    let loaded: Vec<Weapon> =
        reload(&vec![OldWeapon::Sling(7), OldWeapon::Bow { arrows: 8 }, OldWeapon::Fist]);
    let bow = |arrows, range| Weapon::Bow { arrows, range };
    assert_eq!(loaded, [bow(7, 1), bow(8, 5), Weapon::Fist]);
    assert_eq!(reload::<Weapon>(&Weapon::Axe), Weapon::Axe);
}

#[test]
fn fields_retire_from_tuples_and_variants_without_a_step() {
    #[derive(Persist)]
    #[persist(name = "Trap")]
    enum OldTrap {
        Pit(u8, String, u16),
        Net { size: u8 },
    }

    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Trap", version = 2)]
    enum Trap {
        #[persist(retired(slot = 1, ty = String, until = 2))]
        Pit(u8, u16),
        #[persist(retired(slot = 0, field = size, ty = u8, until = 2))]
        Net,
    }

    let loaded: [Trap; 2] = reload(&[OldTrap::Pit(1, "deep".into(), 2), OldTrap::Net { size: 3 }]);
    assert_eq!(loaded, [Trap::Pit(1, 2), Trap::Net]);
}

#[test]
fn skipping_releases_gives_the_same_as_taking_each() {
    #[derive(Persist)]
    #[persist(name = "Purse")]
    struct First {
        coins: u32,
    }

    #[derive(Persist)]
    #[persist(name = "Purse", version = 2)]
    struct Second {
        coins: u32,
        #[persist(since = 2, default = 3)]
        gems: u32,
    }

    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Purse", version = 5, upgrade(to = 4, with = sell_gems))]
    #[persist(retired(slot = 1, field = gems, ty = u32, since = 2, default = 3, until = 4))]
    struct Purse {
        coins: u32,
        #[persist(since = 5, default = true)]
        tied: bool,
    }

    fn sell_gems(old: PurseV3) -> PurseV4 {
        PurseV4 { coins: old.coins + old.gems * 10 }
    }

    let at_once: Purse = reload(&First { coins: 1 });
    assert_eq!(at_once, Purse { coins: 31, tied: true });
    assert_eq!(reload::<Purse>(&reload::<Second>(&First { coins: 1 })), at_once);
    assert_eq!(reload::<Purse>(&at_once), at_once);
}

#[test]
fn a_retyped_field_needs_no_default_when_a_step_makes_it() {
    #[derive(Persist)]
    #[persist(name = "Hero")]
    struct OldHero {
        level: String,
    }

    #[derive(Persist, Debug, PartialEq)]
    struct Level(u8);

    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Hero", version = 2, upgrade(to = 2, with = parse_level))]
    #[persist(retired(slot = 0, field = level, ty = String, until = 2))]
    struct Hero {
        #[persist(since = 2)]
        level: Level,
    }

    fn parse_level(old: HeroV1) -> Result<HeroV2, std::num::ParseIntError> {
        Ok(HeroV2 { level: Level(old.level.parse()?) })
    }

    assert_eq!(reload::<Hero>(&OldHero { level: "12".into() }), Hero { level: Level(12) });
    let error = try_reload::<Hero>(&OldHero { level: "high".into() }).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("invalid digit"), "{error}");
}

#[test]
fn numbers_widen_and_arrays_grow_with_a_version_alone() {
    #[derive(Persist)]
    #[persist(name = "Progress")]
    struct OldProgress(u16, f32, [u8; 2], [u8; 2], [u8; 2]);

    type Long = [u8; 40];

    #[derive(Persist)]
    #[persist(name = "Progress", version = 2)]
    struct Progress(u32, f64, #[persist(default = [7, 8, 9])] [u8; 3], [u8; 3], Long);

    let loaded: Progress = reload(&OldProgress(65_535, 0.5, [1, 2], [3, 4], [5, 6]));
    assert_eq!((loaded.0, loaded.1, loaded.2, loaded.3), (65_535, 0.5, [1, 2, 9], [3, 4, 0]));
    assert_eq!((&loaded.4[..2], &loaded.4[2..]), (&[5, 6][..], &[0; 38][..]));
}

#[test]
fn a_type_at_version_200_loads_its_first_saves() {
    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Stats", version = 200, upgrade(to = 150, with = add_luck))]
    #[persist(retired(slot = 1, field = speed, ty = u32, until = 40))]
    #[persist(retired(slot = 2, field = luck, ty = u32, since = 2, default = 50, until = 150))]
    struct Veteran {
        strength: u64,
        #[persist(since = 199, default = 3)]
        scars: u8,
    }

    fn add_luck(old: VeteranV149) -> VeteranV150 {
        VeteranV150 { strength: old.strength + u64::from(old.luck) }
    }

    assert_eq!(reload::<Veteran>(&old(1)), Veteran { strength: 51, scars: 3 });
    assert_eq!(
        reload::<Veteran>(&Stats { luck: 8, ..upgraded(1) }),
        Veteran { strength: 9, scars: 3 }
    );
}

#[test]
fn a_long_array_grows_behind_a_pointer_too() {
    use std::borrow::Cow;

    #[derive(Persist)]
    #[persist(name = "Story")]
    struct Old([u8; 2], [u8; 2]);

    #[derive(Persist)]
    #[persist(name = "Story", version = 2)]
    struct Story(Box<[u8; 40]>, #[persist(default = Cow::Borrowed(&[9; 3]))] Cow<'static, [u8; 3]>);

    let story: Story = reload(&Old([1, 2], [3, 4]));
    assert_eq!((&story.0[..4], *story.1), (&[1, 2, 0, 0][..], [3, 4, 9]));
}
