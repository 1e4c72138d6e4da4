//! Reading, carrying and salvaging archives whose bytes have changed.

use persist::ErrorKind;
use persist::archive::{Archive, Key, Loss, Salvage, Target};
use persist::storage::Location;

use crate::support::*;

/// A file of two commits, with the content of each.
struct TwoDays {
    bytes: Vec<u8>,
    old: Content,
    new: Content,
}

fn two_days(chunks: u32, size: usize) -> TwoDays {
    let (file, first) = (in_memory(), chunks_of_day(1, 0..chunks, size));
    let mut second = chunks_of_day(2, [1], size);
    second.extend([(chunk(2), None), (Key::Header, Some(b"day two".to_vec()))]);
    let base = commit(&file, None, &first).unwrap().archive;
    commit(&file, Some(&base), &second).unwrap();
    let old = edited(&Content::new(), &first);
    TwoDays { bytes: file.read().unwrap(), new: edited(&old, &second), old }
}

impl TwoDays {
    fn zero(&mut self, key: &Key) {
        let at = places_of(&self.new[key][..16], &self.bytes)[0];
        self.bytes[at..][..self.new[key].len() / 2].fill(0);
    }

    /// Damages the page of the index that lists chunk 50, which the second day does not touch.
    fn damage_a_page(&mut self) {
        let key_in_a_page = [5, 4, 0, 0, 0, 50];
        let at = places_of(&key_in_a_page, &self.bytes)[1];
        self.bytes[at] ^= 1;
    }

    /// The file is an error, the right content, or the previous commit with the caller told.
    fn assert_never_wrong(&self, bytes: &[u8], what: &str) {
        let opened = Archive::open(holding(bytes));
        match opened.and_then(|archive| Ok((content_of(&archive)?, archive))) {
            Ok((content, archive)) if archive.fell_back().is_some() => {
                assert!(content == self.old, "{what}");
            }
            Ok((content, _)) => assert!(content == self.new, "{what}"),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Damaged, "{what}: {error}"),
        }
    }
}

fn kind_of_reading(archive: &Archive, key: &Key) -> Option<ErrorKind> {
    archive.read(key).err().map(|error| error.kind())
}

fn salvaged(bytes: &[u8]) -> (Content, Vec<Loss>) {
    let (salvage, mended) = (Salvage::scan(holding(bytes)).unwrap(), in_memory());
    salvage.write_to(&mended).unwrap();
    assert!(Salvage::scan(&mended).unwrap().damaged_bytes().is_empty());
    (content_at(&mended).unwrap(), salvage.losses().to_vec())
}

#[test]
fn every_cut_and_every_changed_byte_is_an_error_or_the_right_content() {
    let days = two_days(3, 20);
    for at in 0..days.bytes.len() {
        days.assert_never_wrong(&days.bytes[..at], &format!("cut at {at}"));
        for change in [0x01, 0x80, 0xff] {
            let mut changed = days.bytes.clone();
            changed[at] ^= change;
            days.assert_never_wrong(&changed, &format!("byte {at} ^ {change}"));
        }
    }
}

#[test]
fn the_previous_commit_survives_any_damage_to_the_newest() {
    let days = two_days(3, 20);
    let previous = Archive::open(holding(&days.bytes)).unwrap().previous().unwrap().unwrap();
    for at in previous.live_size() as usize..days.bytes.len() {
        let cut = Archive::open(holding(&days.bytes[..at])).unwrap();
        assert_eq!(cut.fell_back().unwrap().kind(), ErrorKind::Damaged);
        assert_eq!(content_of(&cut).unwrap(), days.old);

        let mut changed = days.bytes.clone();
        changed[at] ^= 0x40;
        let archive = Archive::open(holding(&changed)).unwrap();
        let previous = archive.previous().unwrap();
        assert_eq!(previous.is_none(), archive.fell_back().is_some());
        assert_eq!(content_of(&previous.unwrap_or(archive)).unwrap(), days.old);
    }
}

#[test]
fn a_zeroed_block_names_its_chunk_and_spares_the_others() {
    let mut days = two_days(5, 9000);
    days.zero(&chunk(3));
    let archive = Archive::open(holding(&days.bytes)).unwrap();
    let error = archive.read(&chunk(3)).unwrap_err();
    assert_eq!((error.kind(), error.entry()), (ErrorKind::Damaged, Some("chunk 00000003")));
    assert_eq!(error.file(), Some("slot.sav".as_ref()));
    assert_eq!(read(&archive, &chunk(4)).unwrap().as_ref(), days.new.get(&chunk(4)));
    assert_eq!(read(&archive, &chunk(2)).unwrap(), None);
}

#[test]
fn a_damaged_chunk_is_carried_verbatim_and_reported_until_it_is_replaced() {
    let mut days = two_days(5, 400);
    days.zero(&chunk(3));
    let file = holding(&days.bytes);
    let mut base = Archive::open(&file).unwrap();
    base.read(&chunk(3)).unwrap_err();
    for target in [&file, &file, &in_memory()] {
        let committed = commit(target, Some(&base), &chunks_of_day(3, [0], 400)).unwrap();
        let named: Vec<_> = committed.damaged.iter().map(|error| error.entry()).collect();
        assert_eq!(named, [Some("chunk 00000003")]);
        assert_eq!(
            kind_of_reading(&Archive::open(target).unwrap(), &chunk(3)),
            Some(ErrorKind::Damaged)
        );
        assert_eq!(places_of(&days.new[&chunk(3)][200..], &target.read().unwrap()).len(), 1);
        base = committed.archive;
    }
    let committed = commit(base.location(), Some(&base), &chunks_of_day(3, [3], 400)).unwrap();
    assert!(committed.damaged.is_empty());
}

#[test]
fn saving_the_same_content_again_mends_a_damaged_chunk_or_layout() {
    let mut days = two_days(5, 400);
    days.zero(&chunk(3));
    let in_the_first_layout = 80 + 13;
    days.bytes[in_the_first_layout] ^= 1;
    let file = holding(&days.bytes);
    let base = Archive::open(&file).unwrap();
    assert_eq!(kind_of_reading(&base, &chunk(0)), Some(ErrorKind::Damaged));
    let committed = commit(&file, Some(&base), &chunks_of_day(1, [3], 400)).unwrap();
    assert!(committed.damaged.is_empty(), "{:?}", committed.damaged);
    assert_eq!(content_at(&file).unwrap(), days.new);
}

#[test]
fn damage_in_the_target_never_replaces_what_the_base_has_whole() {
    let mut days = two_days(200, 40);
    let target = holding(&days.bytes);
    let base = Archive::open(&target);
    days.zero(&chunk(3));
    days.damage_a_page();
    target.write(&days.bytes).unwrap();
    let committed = commit(&target, Some(&base.unwrap()), &Edits::new()).unwrap();
    assert!(committed.damaged.is_empty());
    assert!(committed.bytes_written < days.bytes.len() as u64 / 3);
    assert_eq!(content_at(&target).unwrap(), days.new);
}

#[test]
fn chunks_of_a_lost_index_page_are_never_taken_as_not_yet_saved() {
    let mut days = two_days(200, 40);
    days.damage_a_page();
    let (file, edits) = (holding(&days.bytes), chunks_of_day(3, [51], 40));
    let mut base = Archive::open(&file).unwrap();
    assert_eq!(kind_of_reading(&base, &chunk(50)), Some(ErrorKind::Damaged));
    for target in [&file, &in_memory()] {
        let committed = commit(target, Some(&base), &edits).unwrap();
        assert_eq!(committed.damaged.len(), 1);
        base = Archive::open(target).unwrap();
        assert_eq!(kind_of_reading(&base, &chunk(50)), Some(ErrorKind::Damaged));
        assert_eq!(read(&base, &chunk(51)).unwrap(), edits[0].1);
        assert_eq!(read(&base, &chunk(150)).unwrap().as_ref(), days.new.get(&chunk(150)));
        assert_eq!(read(&base, &chunk(200)).unwrap(), None);
        assert_eq!(base.chunks().filter(Result::is_err).count(), 1);
    }
    let (content, losses) = salvaged(&file.read().unwrap());
    assert_eq!((content, losses), (edited(&days.new, &edits), vec![Loss::Index]));
}

#[test]
fn a_file_that_cannot_be_opened_can_be_saved_over() {
    let days = two_days(3, 20);
    for (bytes, kind) in [(&days.bytes[..100], ErrorKind::Damaged), (b"notes", ErrorKind::NotASave)]
    {
        let (file, edits) = (holding(bytes), chunks_of_day(3, [0], 20));
        let target = Target::lock(&file).unwrap();
        assert_eq!(target.archive().unwrap_err().kind(), kind);
        target.commit(None, applying(&edits)).unwrap();
        assert_eq!(content_at(&file).unwrap(), edited(&Content::new(), &edits));
    }
}

#[test]
fn salvage_of_a_whole_file_loses_nothing_and_ignores_an_unfinished_save() {
    let days = two_days(5, 40);
    assert_eq!(salvaged(&days.bytes), (days.new.clone(), vec![]));

    let file = holding(&days.bytes);
    commit(&file, Archive::open(&file).ok().as_ref(), &chunks_of_day(3, 0..9, 40)).unwrap();
    let unfinished = [&days.bytes[..], &file.read().unwrap()[days.bytes.len()..]].concat();
    assert_eq!(salvaged(&unfinished[..unfinished.len() - 1]), (days.new, vec![]));
}

#[test]
fn salvage_notices_every_changed_byte_and_lists_whatever_it_cannot_get_back() {
    let days = two_days(3, 20);
    for at in 0..days.bytes.len() {
        let mut changed = days.bytes.clone();
        changed[at] ^= 0x04;
        let salvage = Salvage::scan(holding(&changed)).unwrap();
        assert!(salvage.damaged_bytes().iter().any(|run| run.contains(&(at as u64))), "byte {at}");
        for (key, bytes) in &days.new {
            let listed = [Loss::Entry(key.clone()), Loss::Outdated(key.clone())];
            let is_listed = listed.iter().any(|loss| salvage.losses().contains(loss));
            let is_whole = salvage.read(key).unwrap() == Some(entry(bytes));
            assert_ne!(is_whole, is_listed, "byte {at}, {key}");
        }
    }
}

#[test]
fn salvage_takes_an_earlier_copy_of_a_damaged_entry_and_says_so() {
    let mut days = two_days(5, 400);
    days.zero(&chunk(1));
    days.zero(&chunk(3));
    let expected =
        edited(&days.new, &vec![(chunk(1), days.old.remove(&chunk(1))), (chunk(3), None)]);
    let losses = vec![Loss::Outdated(chunk(1)), Loss::Entry(chunk(3))];
    assert_eq!(salvaged(&days.bytes), (expected, losses));
}

#[test]
fn salvage_needs_neither_the_head_nor_the_index() {
    let (file, edits) = (in_memory(), chunks_of_day(1, 0..6, 70_000));
    commit(&file, None, &edits).unwrap();
    let mut bytes = file.read().unwrap();
    bytes.truncate(bytes.len() - 1000);
    bytes[..80].fill(0);
    bytes[69_000..72_000].fill(0);
    assert_eq!(Archive::open(holding(&bytes)).unwrap_err().kind(), ErrorKind::NotASave);

    let (content, losses) = salvaged(&bytes);
    assert_eq!(content, edited(&Content::new(), &edits[2..5].to_vec()));
    let [Loss::Entry(first), Loss::Entry(last), Loss::Bytes(_), Loss::Index] = &losses[..] else {
        panic!("{losses:?}");
    };
    assert_eq!([first, last], [&chunk(0), &chunk(5)]);
}

#[test]
fn salvage_does_not_mistake_a_save_inside_a_save_for_its_own_entries() {
    let (inner, outer) = (in_memory(), in_memory());
    commit(&inner, None, &chunks_of_day(1, [7], 30_000)).unwrap();
    let edits = vec![(chunk(0), Some(inner.read().unwrap())), (chunk(1), Some(vec![1]))];
    commit(&outer, None, &edits).unwrap();
    let mut bytes = outer.read().unwrap();
    let entry_start = places_of(&[5, 4, 0, 0, 0, 0, 1], &bytes)[0] - 12;
    assert!(entry_start < places_of(b"\x89PERSIST", &bytes)[1]);
    bytes[entry_start] ^= 1;
    bytes.pop();
    assert_eq!(salvaged(&bytes).0, Content::from([(chunk(1), vec![1])]));
}

#[test]
fn salvage_mends_a_file_of_one_value_and_refuses_a_foreign_one() {
    let whole = persist::to_vec(&noise(1, 50)).unwrap();
    let scan = |bytes: &[u8]| Salvage::scan(holding(bytes));
    for bytes in [[&[0; 16], &whole[16..]].concat(), [&whole[..], b"\r\n"].concat()] {
        let mended: Location = in_memory();
        scan(&bytes).unwrap().write_to(&mended).unwrap();
        assert_eq!(mended.read().unwrap(), whole);
    }
    let cut = scan(&whole[..whole.len() - 1]).unwrap();
    assert_eq!(cut.losses(), [Loss::Entry(Key::Value)]);
    assert_eq!(cut.write_to(in_memory()).unwrap_err().kind(), ErrorKind::Damaged);
    for foreign in [noise(2, 5), noise(2, 5000)] {
        assert_eq!(scan(&foreign).err().unwrap().kind(), ErrorKind::NotASave);
    }
}
