//! A type with a past: an appended field, a retired one and an upgrade step.

use persist::Persist;

/// Hit points.
///
/// Version 2 added `max`. Version 3 folded the separate `shield` into `current`.
#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "rpg.Health", version = 3, component, portable)]
#[persist(retired(slot = 1, field = shield, ty = u16, until = 3))]
#[persist(upgrade(to = 3, with = fold_shield), after_load, validate)]
pub struct Health {
    /// The points that are left.
    pub current: u32,
    /// The points when unhurt.
    #[persist(since = 2, default = 100)]
    pub max: u32,
    /// `current` as a share of `max`, for a health bar.
    #[persist(skip)]
    pub fraction: f32,
}

fn fold_shield(old: HealthV2) -> HealthV3 {
    let current = old.current.saturating_add(u32::from(old.shield));
    HealthV3 { current: current.min(old.max), max: old.max }
}

impl Health {
    /// Health with `current` of `max` points.
    pub fn new(current: u32, max: u32) -> Self {
        Self { current, max, fraction: current as f32 / max as f32 }
    }

    /// Takes away up to `points`.
    pub fn hurt(&mut self, points: u32) {
        *self = Self::new(self.current.saturating_sub(points), self.max);
    }

    /// Gives back up to `points`.
    pub fn heal(&mut self, points: u32) {
        *self = Self::new(self.current.saturating_add(points).min(self.max), self.max);
    }

    fn after_load(&mut self, _old: u32, _new: u32) {
        *self = Self::new(self.current, self.max);
    }

    fn validate(&self) -> Result<(), &'static str> {
        if self.max == 0 { Err("max is 0") } else { Ok(()) }
    }
}
