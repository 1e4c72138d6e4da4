//! One small struct.

use revision::revisioned;

for_all! {
    pub struct Settings {
        player_name: String,
        language: String,
        width: u32,
        height: u32,
        is_fullscreen: bool,
        music_volume: f32,
        effects_volume: f32,
        field_of_view: u8,
        mouse_speed: f32,
        last_slot: Option<u16>,
    }
}

pub fn generate() -> Settings {
    Settings {
        player_name: "Player One".into(),
        language: "en-GB".into(),
        width: 2560,
        height: 1440,
        is_fullscreen: true,
        music_volume: 0.6,
        effects_volume: 0.85,
        field_of_view: 90,
        mouse_speed: 1.25,
        last_slot: Some(3),
    }
}
