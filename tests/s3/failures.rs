//! Servers and networks that misbehave.

use std::time::Duration;

use persist::ErrorKind;
use persist::storage::object_store::ClientOptions;
use persist::storage::{Location, S3, Storage};

use crate::mock::{Fault, Mock, Object};
use crate::{BUCKET, RETRIES, kind_of, noise, slot};

fn with_old_save() -> (Mock, Location) {
    let mock = Mock::start();
    let location = slot(&mock.store());
    location.write(b"old").unwrap();
    (mock, location)
}

fn rival_writes(mock: &Mock, bytes: &'static [u8]) -> Box<dyn FnOnce() + Send> {
    let rival = slot(&mock.store());
    Box::new(move || rival.write(bytes).unwrap())
}

fn lost_reply() -> Fault {
    Fault::LoseReply(Box::new(|| {}))
}

fn outage(mock: &Mock, method: &'static str, requests: usize) {
    (0..requests).for_each(|_| mock.inject(method, Fault::Refuse(503, "SlowDown")));
}

#[test]
fn a_short_outage_is_waited_out() {
    let (mock, location) = with_old_save();
    ["GET", "PUT", "GET"].into_iter().for_each(|method| outage(&mock, method, RETRIES));
    location.write(b"new").unwrap();
    assert_eq!(location.read().unwrap(), b"new");
    outage(&mock, "DELETE", RETRIES);
    location.delete().unwrap();
    assert_eq!(kind_of(location.read()), Some(ErrorKind::NotFound));
    assert!(mock.state().faults.is_empty());
}

#[test]
fn a_long_outage_is_an_error_and_leaves_the_old_save() {
    let (mock, location) = with_old_save();
    outage(&mock, "PUT", RETRIES + 1);
    assert_eq!(
        format!("{:?}", location.write(b"new").unwrap_err()),
        "Io: s3://saves/game/slot.sav: the server answered 503 Service Unavailable: SlowDown"
    );
    assert_eq!(location.read().unwrap(), b"old");
}

#[test]
fn a_write_whose_reply_is_lost_succeeds() {
    let (mock, location) = with_old_save();
    location.delete().unwrap();
    for bytes in [b"created ", b"replaced"] {
        mock.inject("PUT", lost_reply());
        let written = location.update().unwrap().replace_with(bytes).unwrap();
        assert_eq!(location.read().unwrap(), bytes);
        assert_eq!(written.stat().unwrap(), location.open().unwrap().stat().unwrap());
    }
    assert!(mock.state().faults.is_empty());
}

#[test]
fn a_write_succeeds_though_every_reply_is_lost() {
    let (mock, location) = with_old_save();
    (0..=RETRIES).for_each(|_| mock.inject("PUT", lost_reply()));
    location.write(b"new").unwrap();
    assert_eq!(location.read().unwrap(), b"new");
}

#[test]
fn a_write_whose_reply_is_lost_succeeds_though_another_followed_it() {
    let (mock, location) = with_old_save();
    mock.inject("PUT", Fault::LoseReply(rival_writes(&mock, b"later")));
    let written = location.update().unwrap().replace_with(b"new").unwrap();
    assert_eq!(written.read_all().unwrap(), b"new");
    assert_eq!(location.read().unwrap(), b"later");
    assert_ne!(written.stat().unwrap().stamp, location.open().unwrap().stat().unwrap().stamp);
}

#[test]
fn a_rival_with_the_same_bytes_is_still_a_conflict() {
    let (mock, location) = with_old_save();
    mock.inject("PUT", Fault::Delay(rival_writes(&mock, b"new")));
    assert_eq!(kind_of(location.write(b"new")), Some(ErrorKind::Conflict));
}

#[test]
fn a_write_of_unknown_outcome_is_not_called_a_conflict() {
    let (mock, location) = with_old_save();
    mock.inject("PUT", lost_reply());
    outage(&mock, "GET", RETRIES + 1);
    assert_eq!(kind_of(location.write(b"new")), Some(ErrorKind::Io));
}

#[test]
fn a_silent_server_is_asked_again() {
    let (mock, location) = with_old_save();
    let options = ClientOptions::new().with_allow_http(true).with_timeout(Duration::from_secs(1));
    let impatient = S3::new("s3://saves/game", mock.settings().with_client_options(options));
    let update = slot(&impatient.unwrap()).update().unwrap();
    mock.inject("PUT", Fault::Stall);
    mock.inject("GET", Fault::Stall);
    update.replace_with(b"new").unwrap();
    assert!(mock.state().faults.is_empty());
    assert_eq!(location.read().unwrap(), b"new");
}

#[test]
fn a_broken_download_resumes() {
    let (mock, location) = with_old_save();
    let bytes = noise(1, 100_000);
    location.write(&bytes).unwrap();
    let blob = location.open().unwrap();
    mock.inject("GET", Fault::CutReply);
    assert!(blob.read_all().unwrap() == bytes);
}

#[test]
fn a_reader_of_a_replaced_or_deleted_object_gets_a_conflict() {
    let (_mock, location) = with_old_save();
    for replacement in [Some(noise(2, 50_000)), Some(Vec::new()), None] {
        location.write(&noise(1, 50_000)).unwrap();
        let blob = location.open().unwrap();
        replacement.map_or_else(|| location.delete(), |bytes| location.write(&bytes)).unwrap();
        assert_eq!(kind_of(blob.read_all()), Some(ErrorKind::Conflict));
        assert_eq!(kind_of(blob.pin()), Some(ErrorKind::Conflict));
    }
}

#[test]
fn a_delete_spares_a_save_made_at_the_last_moment() {
    let (mock, location) = with_old_save();
    mock.inject("DELETE", Fault::Delay(rival_writes(&mock, b"new")));
    assert_eq!(kind_of(location.delete()), Some(ErrorKind::Conflict));
    assert_eq!(location.read().unwrap(), b"new");
}

#[test]
fn a_delete_whose_reply_is_lost_succeeds() {
    let (mock, location) = with_old_save();
    mock.inject("DELETE", lost_reply());
    location.delete().unwrap();
    assert_eq!(kind_of(location.read()), Some(ErrorKind::NotFound));
}

#[test]
fn a_server_that_ignores_a_condition_is_refused_but_can_be_read() {
    for header in ["if-match", "if-none-match"] {
        let (mock, _) = with_old_save();
        mock.state().ignored.push(header);
        let location = slot(&mock.store());
        for error in [location.write(b"new").unwrap_err(), location.delete().unwrap_err()] {
            assert_eq!(error.kind(), ErrorKind::Misuse);
            assert!(error.to_string().contains("ignores conditions"), "{error}");
        }
        assert_eq!(location.read().unwrap(), b"old");
    }
}

#[test]
fn a_missing_bucket_is_not_a_missing_save() {
    let store = S3::new(&format!("s3://{BUCKET}-misspelt"), Mock::start().settings()).unwrap();
    let location = slot(&store);
    for error in [location.read().err(), location.write(b"new").err(), store.list().err()] {
        let error = error.unwrap();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert!(error.to_string().contains("NoSuchBucket"), "{error}");
    }
}

#[test]
fn a_full_bucket_is_reported_as_full() {
    let (mock, location) = with_old_save();
    mock.inject("PUT", Fault::Refuse(403, "QuotaExceeded"));
    assert_eq!(kind_of(location.write(b"new")), Some(ErrorKind::Full));
}

#[test]
fn an_error_does_not_repeat_the_credentials() {
    let mock = Mock::start();
    let store = S3::new("s3://saves", mock.settings().with_token("session-token")).unwrap();
    mock.inject("GET", Fault::Refuse(403, "SignatureDoesNotMatch"));
    assert_eq!(
        slot(&store).read().unwrap_err().to_string(),
        "s3://saves/slot.sav: the server answered 403 Forbidden: SignatureDoesNotMatch"
    );
}

#[test]
fn a_folder_marker_is_not_listed() {
    let (mock, _) = with_old_save();
    mock.state().objects.insert("game/".to_owned(), Object::default());
    let names = mock.store().list().unwrap().into_iter().map(|file| file.name);
    assert_eq!(Vec::from_iter(names), ["slot.sav"]);
}
