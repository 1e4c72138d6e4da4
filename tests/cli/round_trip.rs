//! Dump, then pack, loses nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::io::Write;
use std::process::Stdio;

use indexmap::IndexMap;
use persist::{Options, Persist, StableId};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::{Desk, only_value};
use crate::town::Town;

#[derive(Persist, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Nothing,
    Coins(u64),
    Key { door: char },
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Setting {
    Whole(i64),
    Fraction(f64),
    Named { zeal: u64, apathy: Option<f32> },
}

#[derive(Persist)]
struct Everything {
    wide: (u64, i64, u128, i128),
    floats: Vec<f32>,
    doubles: Vec<f64>,
    text: Vec<String>,
    bytes: Vec<u8>,
    grid: [[i16; 2]; 3],
    options: Vec<Option<Option<()>>>,
    by_item: BTreeMap<Item, Option<bool>>,
    in_order: IndexMap<String, u8>,
    pairs: BTreeSet<(i8, String)>,
    door: StableId,
    #[persist(via = Vec<Option<persist::codec::Serde>>)]
    settings: Vec<Option<Setting>>,
    #[persist(serde)]
    wide_in_serde: (u128, Option<u8>),
    tree: Tree,
}

/// The fields are not in the order of their names, and share their columns.
#[derive(Persist, Debug, PartialEq)]
struct Tree {
    right: Vec<Branch>,
    left: Option<Box<Tree>>,
    label: u32,
}

#[derive(Persist, Debug, PartialEq)]
struct Branch(Vec<Tree>);

fn tree(depth: u32, label: u32) -> Tree {
    let below = |label| (depth > 0).then(|| tree(depth - 1, label));
    let branch = Branch((0..depth).filter_map(|index| below(10 * label + index)).collect());
    Tree {
        right: vec![branch, Branch(Vec::new())],
        left: below(10 * label + 9).map(Box::new),
        label,
    }
}

fn everything() -> Everything {
    Everything {
        wide: (u64::MAX, -(1 << 53) - 1, u128::MAX, i128::MIN),
        floats: vec![
            0.1,
            -0.0,
            f32::NAN,
            f32::from_bits(0xffc0_0123),
            f32::INFINITY,
            f32::MAX,
            7.038531e-26,
            1e-45,
        ],
        doubles: vec![0.1, 1.0, f64::from_bits(0x7ff0_0000_0000_0001), f64::NEG_INFINITY, f64::MIN],
        text: ["", "\"quoted\"\\\r\n\0", "\u{1b}[2J\u{9b}\u{202e}", "勇者🗡", "NaN"]
            .map(String::from)
            .into(),
        bytes: (0..=255).collect(),
        grid: [[1, -2], [3, -4], [i16::MIN, i16::MAX]],
        options: vec![None, Some(None), Some(Some(()))],
        by_item: [
            (Item::Nothing, None),
            (Item::Coins(1 << 60), Some(true)),
            (Item::Key { door: '"' }, Some(false)),
        ]
        .into(),
        in_order: [("z".into(), 1), ("a".into(), 2)].into(),
        pairs: [(-1, "a".into()), (-1, "b".into())].into(),
        door: StableId::authored(4),
        settings: vec![
            None,
            Some(Setting::Whole(-1)),
            Some(Setting::Fraction(1.0)),
            Some(Setting::Named { zeal: u64::MAX, apathy: Some(f32::NAN) }),
        ],
        wide_in_serde: (u128::MAX - 1, None),
        tree: tree(3, 1),
    }
}

#[track_caller]
fn assert_packs_to_the_original(desk: &Desk, json: impl AsRef<[u8]>) {
    desk.write("a.json", json);
    desk.expect(0, "pack a.json -o b.sav");
    assert!(desk.read("a.sav") == desk.read("b.sav"), "{}", desk.run("diff a.sav b.sav").out);
}

#[test]
fn every_kind_of_value_packs_to_the_same_bytes() {
    let desk = Desk::with(&everything());
    assert_packs_to_the_original(&desk, desk.expect(0, "dump a.sav"));
}

#[test]
fn json_as_editors_save_it_packs_to_the_same_bytes() {
    let desk = Desk::with(&everything());
    let dump = desk.expect(0, "dump a.sav");
    assert_packs_to_the_original(&desk, format!("\u{feff}{}", dump.replace('\n', "\r\n")));
    let utf16 =
        format!("\u{feff}{dump}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_packs_to_the_original(&desk, utf16);
}

#[test]
fn sorted_keys_pack_to_the_same_bytes() {
    let desk = Desk::with(&(tree(3, 1), everything().in_order, everything().by_item));
    let mut dump = desk.json(0, "dump a.sav");
    dump.sort_all_objects();
    assert_packs_to_the_original(&desk, dump.to_string());
}

#[test]
fn the_dump_has_names_and_survives_tools_that_round_numbers() {
    let mut dump = Desk::with(&everything()).json(0, "dump a.sav");
    let value = only_value(&mut dump);
    assert_eq!(value["wide"][0], "18446744073709551615");
    assert_eq!(
        value["floats"].as_array().unwrap()[1..5],
        ["-0.0", "NaN", "NaN(0xffc00123)", "inf"]
    );
    assert_eq!(value["options"], json!([null, {"Some": null}, {"Some": []}]));
    assert_eq!(value["by_item"][0], json!(["Nothing", null]));
    assert_eq!(value["by_item"][2], json!([{"Key": {"door": "\""}}, false]));
    assert_eq!(
        value["settings"][3]["Some"]["map"][0],
        json!(["zeal", {"integer": u64::MAX.to_string()}])
    );
}

#[track_caller]
fn assert_loads_after_a_round_trip<T: Persist + PartialEq + Debug>(
    value: T,
    options: Options,
    limits: &str,
) {
    let desk = Desk::new();
    options.save(desk.path("a.sav"), &value).unwrap();
    desk.expect(0, &format!("verify a.sav{limits}"));
    desk.write("a.json", desk.expect(0, &format!("dump a.sav{limits}")));
    desk.expect(0, &format!("pack a.json -o b.sav{limits}"));
    assert!(options.load::<T>(desk.path("b.sav")).unwrap() == value);
}

#[test]
fn a_value_of_many_segments_loads_after_a_round_trip() {
    let mut random = fastrand::Rng::with_seed(7);
    let rows = (0..70_000).map(|_| (random.u128(..), vec![random.u8(..); random.usize(..3)]));
    assert_loads_after_a_round_trip(rows.collect::<Vec<_>>(), Options::new(), "");
}

#[test]
fn a_value_deeper_than_the_default_limit_needs_the_option() {
    let link = |left, label| Some(Box::new(Tree { right: Vec::new(), left, label }));
    let (chain, options) = ((0..700).fold(None, link), Options::new().depth_limit(1000));
    let desk = Desk::new();
    options.save(desk.path("a.sav"), &chain).unwrap();
    let run = desk.run("dump a.sav");
    assert!(run.status == 2 && run.errors.contains("--depth-limit"), "{}", run.errors);
    assert_loads_after_a_round_trip(chain, options, " --depth-limit 1000");
}

#[test]
fn a_chunked_world_loads_in_the_game_after_a_round_trip() {
    let (town, desk) = Town::on_desk();
    let dump = desk.expect(0, "dump a.sav");
    let mut pack = desk.command("pack - -o b.sav").stdin(Stdio::piped()).spawn().unwrap();
    pack.stdin.take().unwrap().write_all(dump.as_bytes()).unwrap();
    assert!(pack.wait().unwrap().success());

    assert_eq!(desk.expect(0, "dump b.sav"), dump);
    assert_eq!(desk.expect(0, "diff a.sav b.sav"), "");
    let loaded = Town::load(&desk, "b.sav");
    assert_eq!(loaded.census(), town.census());
    assert_eq!(loaded.game.header::<String>().unwrap().unwrap(), "Market day");
}
