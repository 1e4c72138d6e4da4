//! Which sections a game has, and in what order.

use std::collections::HashMap;
use std::rc::Rc;

use hecs::World;
use persist::codec::{Place, Reader, Refused, Shape, Writer};
use persist::world::{Plain, Section, Status};
use persist::{ErrorKind, Game, Persist, StableId};

use crate::conformance::types::*;
use crate::conformance::{Play, loaded, slot};

/// hecs cannot store it, since it is not `Send`.
#[derive(Persist)]
#[persist(component)]
struct Script(Rc<String>);

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "registry.Pool", component)]
struct Pool<T>(T);

#[derive(Persist, Clone, Debug, Default, PartialEq)]
#[persist(name = "registry.Volume", resource)]
struct Volume(u8);

fn names<W: persist::world::World>(game: &Game<W>) -> Vec<String> {
    game.sections().unwrap().into_iter().map(|section| section.name).collect()
}

fn misuse<W: persist::world::World>(game: &Game<W>) -> String {
    let error = game.sections().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Misuse);
    error.to_string()
}

fn bare() -> Game<World> {
    Game::new("suite", 1).without_enrolled()
}

#[test]
fn a_librarys_types_are_saved_with_no_line_in_the_game() {
    use rpg_components::Health;

    let (mut game, mut world, file) = (Game::new("suite", 1), World::new(), slot());
    let (hero, _) = world.add(&game, Health::new(15, 20));
    world.spawn((Volume(7),));
    game.save(&world, &file).unwrap();

    let mut world: World = loaded(&mut Game::new("suite", 1), &file);
    assert_eq!(world.read::<Health>(hero).unwrap().fraction, 0.75);
    assert_eq!(world.single(), Some(Volume(7)));
}

#[test]
fn an_enrolled_resource_that_a_save_lacks_goes_back_to_its_default_or_is_removed() {
    let (mut world, file) = (World::new(), slot());
    bare().with(Section::component::<Spot>()).save(&world, &file).unwrap();
    world.spawn((Volume(7),));
    world.spawn((Siege { waves: 1 },));
    assert!(Game::new("suite", 1).load(&mut world, &file).unwrap().is_clean());
    assert_eq!((world.single(), world.single::<Siege>()), (Some(Volume(0)), None));
    assert!(world.iter().all(|holder| !holder.is_empty()));
}

#[test]
fn two_of_one_resource_are_an_error() {
    let mut world = World::new();
    world.spawn_batch([(Volume(1),), (Volume(2),)]);
    let error = Game::new("suite", 1).save(&world, slot()).unwrap_err();
    assert!(error.to_string().contains("2 entities have one"), "{error}");
}

#[test]
fn sections_are_listed_by_name_and_can_be_left_out() {
    let listed = names(&Game::<World>::new("suite", 1).without::<Spot>());
    assert!(listed.is_sorted() && listed.contains(&"suite.Health".into()));
    assert!(!listed.contains(&"suite.Spot".into()));
}

#[test]
fn a_save_lists_the_marked_types_that_have_no_section() {
    let unreachable = |mut game: Game<World>| {
        let types = game.save(&World::new(), slot()).unwrap().unreachable;
        Vec::from_iter(types.into_iter().filter(|name| name.starts_with(module_path!())))
    };
    let game = || Game::new("suite", 1);
    assert_eq!(unreachable(game()), ["worlds::registry::Pool", "worlds::registry::Script"]);
    assert!(
        unreachable(game().with(Section::component::<Pool<u8>>()).without::<Script>()).is_empty()
    );
}

#[test]
fn each_instance_of_a_generic_type_is_a_section_of_its_own() {
    let mut game =
        bare().with(Section::component::<Pool<u8>>()).with(Section::component::<Pool<Vec<Spot>>>());
    assert_eq!(names(&game), ["registry.Pool<List<suite.Spot>>", "registry.Pool<u8>"]);
    let (mut world, file) = (World::new(), slot());
    let (id, entity) = world.add(&game, Pool(3_u8));
    world.set(entity, Pool(vec![Spot(4)]));
    game.save(&world, &file).unwrap();
    let mut world = loaded(&mut game, &file);
    assert_eq!((world.read(id), world.read(id)), (Some(Pool(3_u8)), Some(Pool(vec![Spot(4)]))));
}

#[test]
fn another_crates_component_is_saved_through_a_form() {
    use std::net::Ipv4Addr;

    struct Address;

    impl Persist<Ipv4Addr> for Address {
        const SHAPE: &'static Shape = u32::SHAPE;

        fn write(value: &Ipv4Addr, writer: &mut Writer<'_>, at: Place) {
            u32::write(&value.to_bits(), writer, at);
        }

        fn read(reader: &mut Reader<'_>, at: Place) -> Result<Ipv4Addr, Refused> {
            u32::read(reader, at).map(Ipv4Addr::from_bits)
        }
    }

    let section = Section::component_via::<Ipv4Addr, Address>;
    assert!(misuse(&bare().with(section())).contains("Section::named"));
    let (mut game, mut world, file) =
        (bare().with(section().named("net.Address")), World::new(), slot());
    let (id, _) = world.add(&game, Ipv4Addr::LOCALHOST);
    game.save(&world, &file).unwrap();
    assert_eq!(loaded(&mut game, &file).read(id), Some(Ipv4Addr::LOCALHOST));
}

#[test]
fn a_profile_and_a_world_are_saved_apart_and_leave_each_other_alone() {
    let mut game = Game::new("suite", 1).without::<Volume>();
    let mut profile =
        Game::new("suite profile", 1).without_enrolled().with(Section::resource::<Volume>());
    let (mut world, world_file, profile_file) = (World::new(), slot(), slot());
    let (hero, entity) = world.add(&game, Spot(1));
    let settings = world.spawn((Volume(3),));
    game.save(&world, &world_file).unwrap();
    profile.save(&world, &profile_file).unwrap();

    world.set(entity, Spot(2));
    world.set(settings, Volume(9));
    assert!(profile.load(&mut world, &profile_file).unwrap().removed.is_empty());
    assert_eq!((world.single(), world.read(hero)), (Some(Volume(3)), Some(Spot(2))));
    world.set(settings, Volume(9));
    assert!(game.load(&mut world, &world_file).unwrap().is_clean());
    assert_eq!((world.single(), world.read(hero)), (Some(Volume(9)), Some(Spot(1))));
}

#[test]
fn an_empty_registry_is_an_error_that_names_the_fix() {
    struct Empty;
    impl Plain for Empty {}

    assert!(misuse(&bare()).contains("#[persist(component)]"));
    assert!(misuse(&Game::<Empty>::new("suite", 1)).contains("Game::with"));
    assert_eq!(bare().save(&World::new(), slot()).unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn one_name_for_two_types_is_an_error_that_names_both() {
    let spot = || bare().with(Section::component::<Spot>());
    let sprite = Section::component::<Sprite>;
    for game in [spot().with(sprite().named("suite.Spot")), spot().with(sprite().was("suite.Spot"))]
    {
        let message = misuse(&game);
        assert!(message.contains("types::Spot") && message.contains("types::Sprite"), "{message}");
    }
}

#[test]
fn a_cycle_is_an_error_that_names_its_types_and_no_others() {
    let game = bare()
        .with(Section::component::<Health>().after("suite.Spot"))
        .with(Section::component::<Spot>().after("suite.Sprite"))
        .with(Section::component::<Sprite>().after("suite.Spot"));
    let message = misuse(&game);
    assert!(message.contains("types::Spot") && message.contains("types::Sprite"), "{message}");
    assert!(!message.contains("Health"), "{message}");
}

#[test]
fn a_renamed_section_loads_under_its_earlier_name() {
    #[derive(Persist, Clone, Debug, PartialEq)]
    #[persist(name = "suite.Place", was = "suite.Spot")]
    struct Place(i32);

    let (mut game, mut world, file) =
        (bare().with(Section::component::<Spot>()), World::new(), slot());
    let (id, _) = world.add(&game, Spot(5));
    game.save(&world, &file).unwrap();

    let mut game = bare().with(Section::component::<Place>());
    for _ in 0..2 {
        let mut world = World::new();
        let report = game.load(&mut world, &file).unwrap();
        assert!(
            matches!(report.sections[..], [ref only] if matches!(only.status, Status::Restored)),
            "{report}"
        );
        assert_eq!(world.read(id), Some(Place(5)));
        game.save(&world, &file).unwrap();
    }
}

#[test]
fn a_plain_struct_binds_a_field_in_one_line_and_reports_entities_that_it_cannot_hold() {
    #[derive(Default)]
    struct Arcade {
        clock: Clock,
    }
    impl Plain for Arcade {}

    let (mut world, file) = (World::new(), slot());
    world.spawn((StableId::authored(1), Spot(1)));
    world.spawn((Clock(4),));
    Game::new("suite", 1).save(&world, &file).unwrap();

    let mut arcade = Arcade::default();
    let clock = Section::field(|arcade: &Arcade| &arcade.clock, |arcade| &mut arcade.clock);
    let report = Game::new("suite", 1).with(clock).load(&mut arcade, &file).unwrap();
    assert_eq!((arcade.clock, report.missing), (Clock(4), vec![StableId::authored(1)]));
}

#[test]
fn a_map_of_a_plain_struct_follows_its_entities() {
    use crate::subjects::Town;

    let nicknames = Section::entity_map(|town: &Town| &town.nicknames, |town| &mut town.nicknames);
    let mut game = Game::new("suite", 1).with(nicknames.named("town.Nicknames"));
    let (mut town, file) = (Town::default(), slot());
    let (smith, entity) = town.add(&game, Spot(0));
    town.nicknames.insert(entity, "Smith".into());
    game.save(&town, &file).unwrap();

    let (_, newcomer) = town.add(&game, Spot(0));
    town.nicknames = HashMap::from([(newcomer, "New".into())]);
    assert!(game.load(&mut town, &file).unwrap().is_clean());
    assert_eq!(town.nicknames, HashMap::from([(town.find(smith).unwrap(), "Smith".into())]));
}
