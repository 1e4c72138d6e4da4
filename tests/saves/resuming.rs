//! Checking and resuming records.

use persist::saves::{Kind, Record, ResumeError, To};
use persist::storage::Memory;
use persist::{ErrorKind, Saves};

use crate::support::*;

/// The reason for which both a check and a resume refuse, and leave the active run alone.
fn refusal(saves: &Saves, record: &Record, mode: &str) -> ResumeError {
    let active = saves.start(SOLO).unwrap();
    let refusal = saves.resume::<Vec<u8>>(record, mode).unwrap_err();
    assert_eq!(saves.check(record, mode).unwrap_err().to_string(), refusal.to_string());
    assert_eq!(saves.active_run(), Some(active));
    refusal
}

#[test]
fn each_refusal_has_its_own_reason() {
    let (memory, saves) = playing();
    let saves = saves.resume_rule(|record| match record.header::<Header>() {
        Ok(Some(header)) if header.title == "surrendered" => Err("you gave up".to_owned()),
        _ => Ok(()),
    });
    let state = noise(1, 100);
    let manual = |title| saves.save(To::Manual(""), (&state, &header(title))).unwrap().record;
    let [whole, missing, damaged, replaced, rejected] = ["", "", "", "", "surrendered"].map(manual);
    delete(&memory, missing.file());
    spoil(&memory, damaged.file(), &state);
    saves.save(To::Over(&replaced), &state).unwrap();
    let ended = saves.end(&state).unwrap().record;
    let later = release(&memory, 2);
    later.start(SOLO).unwrap();
    let newer = later.save(To::Quick, &state).unwrap().record;

    use ResumeError::*;
    saves.check(&whole, SOLO).unwrap();
    assert!(matches!(refusal(&saves, &whole, ONLINE), OtherMode(mode) if mode == SOLO));
    assert!(matches!(refusal(&saves, &missing, SOLO), Missing));
    assert!(matches!(refusal(&saves, &damaged, SOLO), Damaged { previous: None, .. }));
    assert!(matches!(refusal(&saves, &replaced, SOLO), Replaced));
    assert!(matches!(refusal(&saves, &ended, SOLO), Ended));
    assert!(matches!(refusal(&saves, &newer, SOLO), TooNew(_)));
    assert!(
        matches!(refusal(&saves, &rejected, SOLO), Rejected(reason) if reason == "you gave up")
    );
}

#[test]
fn continue_passes_over_what_the_games_rule_rejects() {
    let (_, saves) = playing();
    let saves = saves
        .resume_rule(|record| if record.name() == "lost" { Err(String::new()) } else { Ok(()) });
    let good = save(&saves, To::Quick, 1);
    save(&saves, To::Manual("lost"), 2);
    assert_eq!(latest(&saves), good);
}

#[test]
fn a_resume_that_fails_or_is_not_confirmed_leaves_the_active_run() {
    let (_, saves) = playing();
    let other = save(&saves, To::Quick, 1);
    let active = saves.start(SOLO).unwrap();

    let wrong_type = saves.resume::<String>(&other, SOLO).unwrap_err();
    assert!(
        matches!(wrong_type, ResumeError::Failed(error) if error.kind() == ErrorKind::Mismatch)
    );
    assert_eq!(saves.resume::<u32>(&other, SOLO).unwrap().loaded, 1);
    assert_eq!(save(&saves, To::Quick, 2).run(), Some(active));
    assert_eq!(contents(&saves), [(Kind::Quick, 2), (Kind::Quick, 1)]);

    resume(&saves, &other);
    assert_eq!(saves.active_run(), other.run());
}

#[test]
fn a_check_opens_that_records_archive_and_no_other() {
    let storage = Watched::default();
    let saves = open(&storage);
    saves.start_with_begin(SOLO, &0_u32).unwrap();
    let [quick, manual] = [To::Quick, To::Manual("")].map(|to| save(&saves, to, 1));
    write(&storage, manual.file(), b"garbage");
    write(&storage, &begin_files(&storage)[0], b"garbage");

    storage.take_opened();
    saves.check(&quick, SOLO).unwrap();
    assert_eq!(storage.take_opened(), [quick.file()]);
}

#[test]
fn the_previous_save_is_offered_when_the_newest_is_damaged() {
    let (old, new) = (noise(1, 300), noise(2, 300));
    for is_cut in [false, true] {
        let (memory, saves) = playing();
        saves.save(To::Quick, (&old, &header("old"))).unwrap();
        let file = saves.save(To::Quick, (&new, &header("new"))).unwrap().record.file().to_owned();
        if is_cut {
            change(&memory, &file, |bytes| bytes.truncate(bytes.len() - 9));
        } else {
            spoil(&memory, &file, &new);
        }

        let saves = open(&memory);
        let ResumeError::Damaged { previous: Some(previous), .. } =
            refusal(&saves, &latest(&saves), SOLO)
        else {
            panic!("no previous save is offered")
        };
        assert!(latest(&saves).is_damaged());
        assert_eq!(previous.header().unwrap(), Some(header("old")));
        assert_eq!(saves.resume::<Vec<u8>>(&previous, SOLO).unwrap().confirm(), old);

        let record = saves.save(To::Quick, &vec![3_u8]).unwrap().record;
        assert!(record.file() == file && !latest(&saves).is_damaged());
        assert_eq!(saves.resume::<Vec<u8>>(&record, SOLO).unwrap().confirm(), [3]);
    }
}

#[test]
fn a_save_cut_anywhere_or_with_any_byte_changed_resumes_right_or_not_at_all() {
    let (memory, saves) = playing();
    save(&saves, To::Quick, 1);
    let record = save(&saves, To::Quick, 2);
    let whole = read(&memory, record.file());
    for position in 0..whole.len() {
        let mut changed = whole.clone();
        changed[position] ^= 0x10;
        for bytes in [&whole[..position], &changed] {
            let memory = Memory::new();
            write(&memory, record.file(), bytes);
            let saves = open(&memory);
            assert_eq!(saves.list(SOLO).unwrap().len(), 1, "at {position}");
            match saves.resume::<u32>(&record, SOLO) {
                Ok(value) => assert_eq!(value.loaded, 2, "at {position}"),
                Err(ResumeError::Damaged { previous, .. }) => {
                    assert!(previous.is_none_or(|previous| resume(&saves, &previous) == 1));
                }
                Err(other) => panic!("at {position}: {other}"),
            }
        }
    }
}
