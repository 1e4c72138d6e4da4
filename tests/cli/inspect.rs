use persist::Persist;
use serde_json::json;

use crate::support::Desk;
use crate::town::Town;

#[test]
fn a_world_shows_its_game_sections_chunks_and_layouts() {
    let (_, desk) = Town::on_desk();
    let text = desk.expect(0, "inspect a.sav");
    let facts =
        ["game     town", "4, begun in 4", "1.2 beta", "\"Market day\"", "4 entities, 2 chunks"];
    let tables =
        ["4 values of town.Purse v1, in 2 chunks", "(3, -2)  version 4, 1 entity", "0  gold: u32"];
    facts.iter().chain(&tables).for_each(|fact| assert!(text.contains(fact), "{fact} in {text}"));

    let summary = desk.json(0, "inspect a.sav --json");
    assert_eq!(
        summary["game"],
        json!({"id": "town", "save_version": 4, "created_in": 4, "build": "1.2 beta"})
    );
    assert_eq!(summary["bytes"], desk.read("a.sav").len());
}

#[test]
fn the_space_goes_to_the_field_that_takes_it() {
    #[derive(Persist)]
    #[persist(name = "Tile")]
    struct Tile {
        kind: u32,
        noise: u32,
    }

    let mut random = fastrand::Rng::with_seed(1);
    let tiles = Vec::from_iter((0..50_000).map(|_| Tile { kind: 7, noise: random.u32(..) }));
    let desk = Desk::with(&tiles);
    let summary = desk.json(0, "inspect a.sav --json");
    let fields = &summary["sections"][0]["fields"];
    assert_eq!((&fields[0]["path"], &fields[0]["owner"]), (&json!("noise"), &json!("Tile")));
    assert!((200_000..200_100).contains(&fields[0]["bytes"].as_u64().unwrap()), "{fields}");
    assert!(
        fields[2]["bytes"].as_u64().unwrap() < 100 && fields[2]["decoded_bytes"] == 200_000,
        "{fields}"
    );
    assert!(desk.expect(0, "inspect a.sav").contains("████████████████████ value.noise"));
}

#[test]
fn text_from_a_save_cannot_leave_its_element_in_the_page() {
    let desk = Desk::with(&"</script><!--<img src=x>{data}".to_owned());
    assert_eq!(desk.expect(0, "inspect a.sav --html a.html"), "");
    let page = String::from_utf8(desk.read("a.html")).unwrap();
    let (_, data) = page.split_once("<script id=\"data\" type=\"application/json\">").unwrap();
    let (data, _) = data.split_once('<').unwrap();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(data).unwrap(),
        desk.json(0, "dump a.sav")
    );
}

#[test]
fn the_golden_file_shows_every_encoding() {
    let desk = Desk::new();
    desk.write("a.sav", include_bytes!("../golden/format-1/values.sav"));
    let fields = desk.json(0, "inspect a.sav --json")["sections"][0]["fields"].to_string();
    let encodings = "Raw Constant Packed Planes FloatPlanes Delta Runs Sparse Dictionary Lanes Zstd Strings StringDictionary";
    for encoding in encodings.split(' ') {
        assert!(fields.contains(&format!("\"{encoding}\"")), "no column is {encoding}");
    }
}
