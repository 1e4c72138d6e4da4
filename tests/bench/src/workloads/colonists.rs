//! The people of a colony simulation: wide records with small maps, and text that is not ASCII.

use std::collections::HashMap;

use fastrand::Rng;
use revision::revisioned;

use super::{between, pick, skewed};

for_all! {
    pub struct Colonist {
        name: String,
        born: i32,
        job: Job,
        partner: Option<u32>,
        needs: Needs,
        skills: [u8; 12],
        opinions: HashMap<u32, i8>,
        wounds: Vec<Wound>,
        diary: Vec<String>,
        mood_by_hour: Vec<f32>,
    }

    pub struct Needs {
        food: f32,
        rest: f32,
        warmth: f32,
        company: f32,
        is_drafted: bool,
        is_asleep: bool,
    }

    pub enum Job {
        Idle,
        Haul { item: u32, to: (u16, u16) },
        Build { site: u32, progress: f32 },
        Tend(u32),
    }

    pub struct Wound {
        limb: u8,
        severity: f32,
        cause: Option<String>,
    }
}

pub fn generate(count: usize) -> Vec<Colonist> {
    let random = &mut Rng::with_seed(10);
    let word = |random: &mut Rng| (0..random.u32(2..7)).map(|_| random.char('а'..='я')).collect();
    let words: Vec<String> = (0..800).map(|_| word(random)).collect();
    let sentence =
        |random: &mut Rng| (0..random.u32(3..9)).map(|_| pick(random, &words) + " ").collect();
    let thoughts: Vec<String> = (0..2000).map(|_| sentence(random)).collect();
    let people = count as u32;
    let wound = |random: &mut Rng| Wound {
        limb: random.u8(..14),
        severity: between(random, 0.0, 1.0),
        cause: random.bool().then(|| pick(random, &words[..30])),
    };
    let colonist = |_| {
        let [food, rest, warmth, company] = [(); 4].map(|()| between(random, 0.0, 1.3).min(1.0));
        let (is_drafted, is_asleep) = (random.u32(..20) == 0, random.u32(..3) == 0);
        let mut mood = between(random, 0.3, 0.9);
        let mut next_mood = |random: &mut Rng| {
            mood += if random.u32(..4) == 0 { between(random, -0.05, 0.05) } else { 0.0 };
            mood
        };
        Colonist {
            name: format!("{} {}", word(random), pick(random, &words)),
            born: random.i32(-70..0),
            job: job(random, people),
            partner: (random.u32(..5) < 2).then(|| random.u32(..people)),
            needs: Needs { food, rest, warmth, company, is_drafted, is_asleep },
            skills: [(); 12].map(|()| skewed(random, 20) as u8),
            opinions: (0..skewed(random, 24))
                .map(|_| (random.u32(..people), random.i8(-100..=100)))
                .collect(),
            wounds: (0..skewed(random, 5)).map(|_| wound(random)).collect(),
            diary: (0..random.u32(..6)).map(|_| pick(random, &thoughts)).collect(),
            mood_by_hour: (0..24).map(|_| next_mood(random)).collect(),
        }
    };
    (0..count).map(colonist).collect()
}

fn job(random: &mut Rng, people: u32) -> Job {
    match random.u32(..10) {
        ..3 => Job::Idle,
        3..7 => {
            Job::Haul { item: random.u32(..90_000), to: (random.u16(..250), random.u16(..250)) }
        }
        7..9 => Job::Build { site: random.u32(..4000), progress: between(random, 0.0, 1.0) },
        _ => Job::Tend(random.u32(..people)),
    }
}

/// What a peer would have to do as well, to give the same bytes for the same value.
pub fn sort(colonists: &[Colonist]) {
    colonists.iter().for_each(|colonist| super::maps::sort_entries(&colonist.opinions));
}
