//! The units of a strategy game: plain numbers, most of them floats with no pattern.

use fastrand::Rng;
use revision::revisioned;

use super::between;

for_all! {
    #[repr(C)]
    pub struct Unit {
        pub id: u64,
        pub transform: Transform,
        pub health: Health,
    }

    #[repr(C)]
    #[derive(Copy)]
    pub struct Transform {
        pub position: [f32; 3],
        pub rotation: [f32; 4],
        pub scale: [f32; 3],
    }

    #[repr(C)]
    #[derive(Copy)]
    pub struct Health {
        pub current: u32,
        pub max: u32,
    }
}

pub fn generate(count: usize) -> Vec<Unit> {
    let random = &mut Rng::with_seed(1);
    let mut id = 1000;
    let unit = |_| {
        // Some units have died, and left gaps.
        id += if random.u32(..5) == 0 { random.u64(2..6) } else { 1 };
        let [x, z] = [(); 2].map(|()| between(random, -2000.0, 2000.0));
        let (sine, cosine) = (between(random, 0.0, std::f32::consts::TAU) / 2.0).sin_cos();
        let scale = if random.u32(..20) == 0 { between(random, 0.8, 1.5) } else { 1.0 };
        let transform = Transform {
            position: [x, between(random, 0.0, 60.0), z],
            rotation: [0.0, sine, 0.0, cosine],
            scale: [scale; 3],
        };
        let max = [40, 100, 150, 400, 1200][random.usize(..5)];
        let current = if random.u32(..10) < 3 { random.u32(1..max) } else { max };
        Unit { id, transform, health: Health { current, max } }
    };
    (0..count).map(unit).collect()
}
