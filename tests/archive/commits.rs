use std::num::NonZeroU32;
use std::sync::Arc;

use persist::archive::{Archive, Key};
use persist::storage::{Card, Location, Memory};

use crate::support::*;

fn random_edits(random: &mut fastrand::Rng) -> Edits {
    let (count, removals) = [(3, 0.2), (40, 0.2), (1500, 0.05), (4000, 0.98)][random.usize(..4)];
    let count = random.usize(..count);
    let edit = |_| {
        let key = match random.u8(..40) {
            0 => Key::Header,
            1 => Key::Section(format!("game.Section{}", random.u8(..5))),
            _ => chunk(random.u32(..1600)),
        };
        (key, (random.f32() > removals).then(|| noise(random.u64(..3), 60)))
    };
    (0..count).map(edit).collect()
}

#[test]
fn any_commit_to_any_file_is_its_base_with_its_changes() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let card = Arc::new(Card::new(Memory::new(), 4096, NonZeroU32::new(1024).unwrap()));
        let files = [in_memory(), in_memory(), Location::new(card, "slot.sav")];
        let mut saved: [Option<Content>; 3] = Default::default();
        let mut bases: Vec<(Option<Archive>, Content)> = vec![(None, Content::new())];
        let mut slot = 0;
        for _ in 0..30 {
            let newest = bases.len() - 1;
            let (base, content) =
                &bases[if random.u8(..4) > 0 { newest } else { random.usize(..=newest) }];
            if random.u8(..3) == 0 {
                slot = random.usize(..files.len());
            }
            let edits = random_edits(&mut random);
            let content = edited(content, &edits);
            let committed = commit(&files[slot], base.as_ref(), &edits).unwrap();
            assert!(committed.damaged.is_empty());

            let opened = Archive::open(&files[slot]).unwrap();
            assert!(content_of(&opened).unwrap() == content, "seed {seed}");
            let previous = opened.previous().unwrap().map(|archive| content_of(&archive).unwrap());
            assert!(previous == saved[slot].replace(content.clone()), "seed {seed}");
            bases.push((Some(committed.archive), content));
        }
    }
}
