//! The log of a match: enums with payloads.

use fastrand::Rng;
use revision::revisioned;

use super::{between, pick, skewed, vocabulary};

for_all! {
    pub struct Event {
        tick: u64,
        action: Action,
    }

    pub enum Action {
        Move { unit: u32, to: [f32; 2] },
        Attack { unit: u32, target: u32, damage: u16, is_critical: bool },
        PickUp { unit: u32, item: u16, count: u8 },
        Chat { player: u8, text: String },
        Death(u32),
        EndTurn,
    }
}

pub fn generate(count: usize) -> Vec<Event> {
    let random = &mut Rng::with_seed(4);
    let words = vocabulary(random, "", 300);
    let mut tick = 0;
    let event = |_| {
        tick += u64::from(skewed(random, 8));
        let unit = random.u32(..5000);
        let action = match random.u32(..100) {
            ..45 => Action::Move { unit, to: [(); 2].map(|()| between(random, 0.0, 512.0)) },
            45..75 => Action::Attack {
                unit,
                target: random.u32(..5000),
                damage: 1 + skewed(random, 400) as u16,
                is_critical: random.u32(..10) == 0,
            },
            75..87 => Action::PickUp {
                unit,
                item: skewed(random, 600) as u16,
                count: 1 + skewed(random, 20) as u8,
            },
            87..90 => {
                let text: Vec<_> = (0..random.u32(1..8)).map(|_| pick(random, &words)).collect();
                Action::Chat { player: random.u8(..8), text: text.join(" ") }
            }
            90..95 => Action::Death(unit),
            _ => Action::EndTurn,
        };
        Event { tick, action }
    };
    (0..count).map(event).collect()
}
