//! The recording of a race: each car's state and controls at each frame, which change smoothly.

use fastrand::Rng;
use revision::revisioned;

use super::between;

const CARS: usize = 8;

for_all! {
    #[repr(C)]
    pub struct Sample {
        seconds: f64,
        position: [f32; 2],
        heading: f32,
        speed: f32,
        frame: u32,
        steering: i16,
        buttons: u8,
        car: u8,
    }
}

/// Makes `count` samples, frame by frame, so that the cars take turns.
pub fn generate(count: usize) -> Vec<Sample> {
    let random = &mut Rng::with_seed(8);
    let at_start = |car: u8| Sample {
        seconds: 0.0,
        position: [f32::from(car) * 4.0, 0.0],
        heading: 0.0,
        speed: 0.0,
        frame: 0,
        steering: 0,
        buttons: 1,
        car,
    };
    let mut cars: Vec<_> = (0..CARS as u8).map(at_start).collect();
    let sample = |index: usize| {
        let car = &mut cars[index % CARS];
        if random.u32(..40) == 0 {
            (car.buttons, car.steering) = (random.u8(..4), random.i16(-1000..=1000));
        }
        let thrust = if car.buttons & 1 == 1 { 0.2 } else { -0.1 };
        car.speed = (car.speed + thrust + between(random, -0.01, 0.01)).clamp(0.0, 60.0);
        car.heading =
            (car.heading + f32::from(car.steering) * 2e-5).rem_euclid(std::f32::consts::TAU);
        let (sine, cosine) = car.heading.sin_cos();
        car.position = [
            car.position[0] + cosine * car.speed / 60.0,
            car.position[1] + sine * car.speed / 60.0,
        ];
        car.frame += 1;
        car.seconds = f64::from(car.frame) / 60.0;
        car.clone()
    };
    (0..count).map(sample).collect()
}
