//! How a type marked `component` or `resource` reaches every game in the program.
//!
//! The derive calls `enrol!`. It is expanded in the library's crate but defined here, so it is this
//! crate's features that decide which ECSs it binds the type to.

use std::any::{Any, TypeId, type_name};
use std::marker::PhantomData;

use super::sections::Binding;
use super::{Holds, Section, Stores, World};
use crate::codec::Persist;

/// One enrolled type.
pub struct Enrolment {
    type_id: fn() -> TypeId,
    rust_type: fn() -> &'static str,
    /// Adds to an empty `Vec<Section<W>>`, if it knows that `W` and `W` can store the type.
    bind: fn(&mut dyn Any),
}

inventory::collect!(Enrolment);

impl Enrolment {
    pub const fn new<T: 'static>(bind: fn(&mut dyn Any)) -> Self {
        Self { type_id: TypeId::of::<T>, rust_type: type_name::<T>, bind }
    }

    pub(super) fn type_id(&self) -> TypeId {
        (self.type_id)()
    }

    pub(super) fn rust_type(&self) -> &'static str {
        (self.rust_type)()
    }
}

/// A generic type that is marked as saved. Only the game can name its instances.
pub struct GenericType {
    /// Its module's path, and its name with no arguments.
    pub rust_type: &'static str,
}

inventory::collect!(GenericType);

impl GenericType {
    /// `rust_type` is from [`type_name`], which also names any function that the type is inside.
    pub(super) fn has_instance(&self, rust_type: &str) -> bool {
        let path = rust_type.split_once('<').map_or("", |(path, _)| path);
        path.rsplit_once("::").zip(self.rust_type.rsplit_once("::")).is_some_and(
            |((module, name), (own_module, own_name))| {
                name == own_name && module.starts_with(own_module)
            },
        )
    }
}

/// The sections of the enrolled types that `W` can store, and the types that it cannot.
pub(super) fn enrolled<W: World>() -> (Vec<Binding<W>>, Vec<&'static Enrolment>) {
    let mut enrolments: Vec<&Enrolment> = inventory::iter::<Enrolment>().collect();
    enrolments.sort_by_key(|enrolment| enrolment.rust_type());
    let mut bindings = Vec::new();
    enrolments.retain(|enrolment| {
        let mut sections: Vec<Section<W>> = Vec::new();
        (enrolment.bind)(&mut sections);
        let is_unreachable = sections.is_empty();
        bindings.extend(sections.into_iter().map(|section| section.binding));
        is_unreachable
    });
    (bindings, enrolments)
}

/// Asks whether `W` can store `T`. Method lookup on `&&&Probe` takes the first of the traits below
/// whose bounds hold, which works because the macro names both types concretely.
pub struct Probe<W, T, Role>(pub PhantomData<(W, T, Role)>);
pub struct AsComponent;
pub struct AsResource;

pub trait BindWithDefault<W: World> {
    fn section(&self) -> Option<Section<W>>;
}

impl<W: Holds<T>, T: Persist + Default + 'static> BindWithDefault<W> for &&Probe<W, T, AsResource> {
    fn section(&self) -> Option<Section<W>> {
        Some(Section::resource_or(T::default))
    }
}

pub trait Bind<W: World> {
    fn section(&self) -> Option<Section<W>>;
}

impl<W: Holds<T>, T: Persist + 'static> Bind<W> for &Probe<W, T, AsResource> {
    fn section(&self) -> Option<Section<W>> {
        Some(Section::resource::<T>())
    }
}

impl<W: Stores<T>, T: Persist + 'static> Bind<W> for &Probe<W, T, AsComponent> {
    fn section(&self) -> Option<Section<W>> {
        Some(Section::component::<T>())
    }
}

pub trait CannotBind<W: World> {
    fn section(&self) -> Option<Section<W>> {
        None
    }
}

impl<W: World, T, Role> CannotBind<W> for Probe<W, T, Role> {}

/// What `slot` holds, if it is for sections of `W`.
pub fn sections_of<W: World>(slot: &mut dyn Any) -> Option<&mut Vec<Section<W>>> {
    slot.downcast_mut()
}

#[doc(hidden)]
#[macro_export]
macro_rules! __enrol {
    (generic portable $role:ident $generics:tt $type:tt $bounds:tt) => {
        $crate::__implement_for_bevy!($role $generics $type $bounds);
    };
    (portable $role:ident $type:ty) => {
        $crate::__enrol!(generic portable $role [] [$type] []);
        $crate::__enrol!($role $type);
    };
    (instances of $name:ident) => {
        $crate::__private::inventory::submit! {
            $crate::__private::enrolment::GenericType {
                rust_type: ::core::concat!(::core::module_path!(), "::", ::core::stringify!($name)),
            }
        }
    };
    (component $type:ty) => { $crate::__enrol!(@submit AsComponent $type); };
    (resource $type:ty) => { $crate::__enrol!(@submit AsResource $type); };
    (@submit $role:ident $type:ty) => {
        $crate::__private::inventory::submit! {
            $crate::__private::enrolment::Enrolment::new::<$type>(|_slot| {
                $crate::__bind_to_hecs!(_slot $role $type);
                $crate::__bind_to_bevy!(_slot $role $type);
            })
        }
        $crate::__keep_linked!($role $type);
    };
    (@bind $slot:ident $world:ty, $role:ident $type:ty) => {
        if let $crate::__private::Some(sections) = $crate::__private::enrolment::sections_of::<$world>($slot) {
            use $crate::__private::enrolment::{Bind as _, BindWithDefault as _, CannotBind as _};
            let probe = $crate::__private::enrolment::Probe::<$world, $type, $crate::__private::enrolment::$role>(
                ::core::marker::PhantomData,
            );
            ::core::iter::Extend::extend(sections, (&&&probe).section());
        }
    };
}

#[cfg(feature = "hecs")]
pub type Hecs = hecs::World;

#[cfg(feature = "hecs")]
#[doc(hidden)]
#[macro_export]
macro_rules! __bind_to_hecs {
    ($slot:ident $role:ident $type:ty) => {
        $crate::__enrol!(@bind $slot $crate::__private::enrolment::Hecs, $role $type)
    };
}

#[cfg(not(feature = "hecs"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __bind_to_hecs {
    ($($ignored:tt)*) => {};
}

#[cfg(not(feature = "bevy"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __bind_to_bevy {
    ($($ignored:tt)*) => {};
}

#[cfg(not(feature = "bevy"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __implement_for_bevy {
    ($($ignored:tt)*) => {};
}

/// The WebAssembly linker drops each object file of a library that nothing refers to, and the
/// enrolments in it. An exported symbol in the same module, and so the same file, holds it in.
///
/// The attribute is unsafe because two symbols could share a name. These cannot: the name holds
/// the crate, its version, the type and its line, and is no identifier that other code could export.
#[cfg(target_family = "wasm")]
#[doc(hidden)]
#[macro_export]
macro_rules! __keep_linked {
    ($($enrolled:tt)*) => {
        const _: () = {
            #[unsafe(export_name = ::core::concat!(
                "persist:", ::core::module_path!(), ":", ::core::line!(), ":",
                ::core::stringify!($($enrolled)*), "@", ::core::env!("CARGO_PKG_VERSION"),
            ))]
            static ANCHOR: ::core::primitive::u8 = 0;
        };
    };
}

#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __keep_linked {
    ($($ignored:tt)*) => {};
}
