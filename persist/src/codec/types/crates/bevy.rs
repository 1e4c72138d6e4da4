//! Bevy's collections, transforms, names, timers and asset handles.

use std::hash::Hash;
use std::marker::PhantomData;
use std::path::MAIN_SEPARATOR;
use std::time::Duration;

use bevy_asset::uuid::Uuid;
use bevy_asset::{Asset, AssetPath, AssetServer, Handle};
use bevy_ecs::entity::{
    EntityEquivalent, EntityEquivalentHashMap, EntityEquivalentHashSet, EntityEquivalentIndexMap,
    EntityEquivalentIndexSet,
};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::name::Name;
use bevy_platform::collections::{HashMap, HashSet};
use bevy_time::{Stopwatch, Timer, TimerMode};
use bevy_transform::components::Transform;
use glam_0_33::{Quat, Vec3};

use crate::codec::{Place, Reader, Refused, Shape, Writer};
use crate::{Persist, context};

hash_collections!(HashMap, HashSet);

/// `Persist` for a map and its set that are keyed by entities, given how to write each.
macro_rules! entity_collections {
    ($map:ident by $write_map:ident, $set:ident by $write_set:ident) => {
        impl<K, Form: Persist<V>, V> Persist<$map<K, V>> for $map<K, Form>
        where
            K: Persist + EntityEquivalent + Hash,
        {
            const SHAPE: &'static Shape = &Shape::Map(K::SHAPE, Form::SHAPE);

            fn write(value: &$map<K, V>, writer: &mut Writer<'_>, at: Place) {
                writer.$write_map::<K, K, Form, V>(at, value);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$map<K, V>, Refused> {
                reader.map::<K, K, Form, V, _>(at, |map: &$map<K, V>| map.len())
            }
        }

        impl<K: Persist + EntityEquivalent + Hash> Persist for $set<K> {
            const SHAPE: &'static Shape = &Shape::Set(K::SHAPE);

            fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
                writer.$write_set::<K, K>(at, value);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
                reader.set::<K, K, _>(at, |set: &Self| set.len())
            }
        }
    };
}

entity_collections!(EntityEquivalentHashMap by unordered_map, EntityEquivalentHashSet by unordered_set);
entity_collections!(EntityEquivalentIndexMap by map, EntityEquivalentIndexSet by list);

impl Persist for Transform {
    library_struct!(
        "bevy.Transform" [] for Self,
        |transform| {
            0 translation: Vec3 as Vec3 = &transform.translation,
            1 rotation: Quat as Quat = &transform.rotation,
            2 scale: Vec3 as Vec3 = &transform.scale,
        },
        Ok(Self { translation, rotation, scale })
    );
}

impl Persist for Name {
    library_struct!(
        "bevy.Name" [] for Self,
        |name| { 0 text: String as String = name.as_str().to_owned() },
        Ok(Self::new(text))
    );
}

impl Persist for Stopwatch {
    library_struct!(
        "bevy.Stopwatch" [] for Self,
        |watch| { 0 elapsed: Duration as Duration = watch.elapsed(), 1 paused: bool as bool = watch.is_paused() },
        {
            let mut watch = Self::new();
            watch.set_elapsed(elapsed);
            if paused {
                watch.pause();
            }
            Ok(watch)
        }
    );
}

/// What holds for one tick only is not saved, so a loaded timer has never `just_finished`.
impl Persist for Timer {
    library_struct!(
        "bevy.Timer" [] for Self,
        |timer| {
            0 duration: Duration as Duration = timer.duration(),
            1 elapsed: Duration as Duration = timer.elapsed(),
            2 mode: TimerMode as TimerMode = timer.mode(),
            3 paused: bool as bool = timer.is_paused(),
            4 finished: bool as bool = timer.mode() == TimerMode::Once && timer.is_finished(),
        },
        {
            let mut timer = Self::new(Duration::ZERO, mode);
            if finished {
                // Only a tick can finish a timer, and a second one clears `just_finished`.
                timer.tick(Duration::ZERO);
                timer.tick(Duration::ZERO);
            }
            timer.set_duration(duration);
            timer.set_elapsed(elapsed);
            if paused {
                timer.pause();
            }
            Ok(timer)
        }
    );
}

/// `Persist` for a type that is saved as `$saved`, through two conversions that may fail.
macro_rules! saved_as {
    ($saved:ty, $save:expr, $load:expr) => {
        const SHAPE: &'static Shape = <$saved>::SHAPE;

        fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
            writer.converted::<$saved, _>(at, || $save(value));
        }

        fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
            reader.convert::<$saved, Self, _>(at, $load)
        }
    };
}

#[derive(Persist)]
#[persist(name = "bevy.TimerMode")]
enum SavedTimerMode {
    Once,
    Repeating,
}

impl Persist for TimerMode {
    saved_as!(
        SavedTimerMode,
        |mode: &Self| match mode {
            Self::Once => SavedTimerMode::Once,
            Self::Repeating => SavedTimerMode::Repeating,
        },
        |mode| match mode {
            SavedTimerMode::Once => Self::Once,
            SavedTimerMode::Repeating => Self::Repeating,
        }
    );
}

#[derive(Persist)]
#[persist(name = "bevy.Disabled")]
struct SavedDisabled;

impl Persist for Disabled {
    saved_as!(SavedDisabled, |_| SavedDisabled, |_| Self);
}

#[derive(Persist)]
#[persist(name = "bevy.Handle")]
enum SavedHandle {
    Path(String),
    Uuid(u128),
}

/// Saved as its asset's path, which the [`AssetServer`] of the [`context`] loads again.
impl<A: Asset> Persist for Handle<A> {
    saved_as!(SavedHandle, save_handle::<A>, load_handle::<A>);
}

fn save_handle<A: Asset>(handle: &Handle<A>) -> Result<SavedHandle, &'static str> {
    if let Handle::Uuid(uuid, _) = handle {
        return Ok(SavedHandle::Uuid(uuid.as_u128()));
    }
    let path = handle.path().ok_or(
        "the asset was made in play and has no path: mark the field `skip` or `keep`, and make it again",
    )?;
    Ok(SavedHandle::Path(path.to_string().replace(MAIN_SEPARATOR, "/")))
}

fn load_handle<A: Asset>(saved: SavedHandle) -> Result<Handle<A>, String> {
    let text = match saved {
        SavedHandle::Uuid(uuid) => return Ok(Handle::Uuid(Uuid::from_u128(uuid), PhantomData)),
        SavedHandle::Path(text) => text,
    };
    let server = context::<AssetServer>().ok_or(
        "an asset handle needs the `AssetServer`: add `AssetPlugin`, or give it to `Game::context`",
    )?;
    let path = AssetPath::try_parse(&text).map_err(|error| format!("asset {text:?}: {error}"))?;
    let handle = server.load(path);
    // For a path that it forbids, the server logs an error and returns the default handle.
    handle
        .is_strong()
        .then_some(handle)
        .ok_or(format!("asset {text:?} is outside the asset folder"))
}
