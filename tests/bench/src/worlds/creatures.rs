//! The entities of the ECS worlds.

#[cfg(feature = "bevy")]
use bevy_ecs::reflect::ReflectComponent;
use fastrand::Rng;

use crate::workloads::{between, name, skewed, units};

macro_rules! components {
    ($($item:item)*) => {$(
        #[derive(Clone, PartialEq, persist::Persist, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "bevy", derive(bevy_ecs::component::Component, bevy_reflect::Reflect))]
        #[cfg_attr(feature = "bevy", reflect(Component))]
        $item
    )*};
}

components! {
    pub struct Placement {
        position: [f32; 3],
        rotation: [f32; 4],
        scale: [f32; 3],
    }

    pub struct Health {
        current: u32,
        max: u32,
    }

    pub struct Velocity([f32; 3]);

    pub struct Team(u8);

    pub struct Experience(u32);

    pub enum Order {
        Idle,
        Guard { radius: u16 },
        Go { to: [f32; 2] },
    }

    pub struct Name(String);
}

macro_rules! creature {
    ($($field:ident: $type:ident),*) => {
        /// The components of one entity.
        #[derive(Clone, PartialEq)]
        pub struct Creature {
            $(pub $field: Option<$type>),*
        }
    };
}

with_components!(creature);

/// Makes scenery, buildings, animals, soldiers and heroes, each kind together. That is the best
/// case for hecs's column serialiser, which is many times as slow when they are mixed.
pub fn generate(count: usize) -> Vec<Creature> {
    let random = &mut Rng::with_seed(7);
    let creature = |(index, unit): (usize, units::Unit)| {
        let from = |percent| index * 100 >= count * percent;
        let units::Transform { position, rotation, scale } = unit.transform;
        let mut speed = || between(random, -3.0, 3.0);
        let velocity = [speed(), 0.0, speed()];
        let order = match random.u32(..10) {
            ..6 => Order::Idle,
            6..8 => Order::Guard { radius: random.u16(5..40) },
            _ => Order::Go { to: [(); 2].map(|()| between(random, -2000.0, 2000.0)) },
        };
        Creature {
            transform: Some(Placement { position, rotation, scale }),
            health: from(25)
                .then_some(Health { current: unit.health.current, max: unit.health.max }),
            team: from(25).then(|| Team(random.u8(..6))),
            velocity: from(40).then(|| Velocity(if random.bool() { velocity } else { [0.0; 3] })),
            experience: from(60).then(|| Experience(skewed(random, 50_000))),
            order: from(60).then_some(order),
            name: from(98).then(|| Name(name(random))),
        }
    };
    units::generate(count).into_iter().enumerate().map(creature).collect()
}
