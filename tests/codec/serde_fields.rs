use std::collections::BTreeMap;
use std::net::IpAddr;

use persist::{ErrorKind, Persist};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{assert_round_trips, failure};

#[derive(Persist, Debug, PartialEq)]
struct Holder<T: Serialize + DeserializeOwned> {
    #[persist(serde)]
    content: T,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
#[serde(untagged)]
enum Setting {
    Number(i64),
    Address(IpAddr),
    Text(String),
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Config {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(flatten)]
    rest: BTreeMap<String, Setting>,
}

#[test]
fn untagged_flatten_and_skipped_fields_round_trip() {
    let settings = [
        Setting::Number(-1),
        Setting::Address([127, 0, 0, 1].into()),
        Setting::Text("hard".into()),
    ];
    let rest = ["a", "b", "c"].map(String::from).into_iter().zip(settings).collect();
    assert_round_trips(Holder { content: Config { title: None, rest } });
    assert_round_trips(Holder {
        content: (u128::MAX, i128::MIN, 0.1_f32, 'x', Some(vec![None::<u8>])),
    });
}

#[test]
fn what_would_load_as_another_value_is_refused() {
    let error = failure(persist::to_vec(&Holder { content: vec![Some(None::<u8>)] }));
    assert_eq!(
        (error.kind(), error.path().to_string()),
        (ErrorKind::Invalid, "content".to_owned())
    );
}

#[test]
fn what_serde_could_not_read_back_is_refused() {
    #[derive(Serialize, Deserialize)]
    struct Lopsided {
        #[serde(skip_serializing)]
        _needed: u8,
    }
    let error = failure(persist::to_vec(&Holder { content: Lopsided { _needed: 1 } }));
    assert!(error.to_string().contains("missing field `_needed`"), "{error}");
}

#[test]
fn an_entity_inside_is_refused() {
    let entity = hecs::World::new().spawn(());
    let error = failure(persist::to_vec(&Holder { content: vec![(1, Some(Box::new(entity)))] }));
    assert!(error.to_string().contains("StableId"), "{error}");
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |levels| (0..levels).fold(serde_json::Value::Null, |inner, _| vec![inner].into());
    assert_round_trips(Holder { content: nested(100) });
    assert!(
        failure(persist::to_vec(&Holder { content: nested(200) }))
            .to_string()
            .contains("levels deep")
    );
}
