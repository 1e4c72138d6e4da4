//! What `enrol!` expands to for Bevy.

use std::marker::PhantomData;

pub use bevy_ecs::component::{
    Component, ComponentCloneBehavior, ComponentId, Mutable, RequiredComponentsRegistrator,
    StorageType,
};
use bevy_ecs::relationship::{Relationship, RelationshipTarget};
pub use bevy_ecs::resource::{IsResource, Resource};
pub use bevy_ecs::world::World;

use crate::Persist;
use crate::world::Section;

/// Asks what Bevy takes `T` for. Method lookup prefers the impls whose bounds hold to the traits'.
pub struct Traits<T>(pub PhantomData<T>);

impl<T: Component + Clone> Traits<T> {
    pub fn clone_behavior(&self) -> ComponentCloneBehavior {
        ComponentCloneBehavior::clone::<T>()
    }
}

impl<T: Relationship + Persist> Traits<T> {
    /// Adds the section that keeps the order, beside the one that holds the component's fields.
    pub fn add_links(&self, sections: &mut Vec<Section<World>>) {
        let links = sections
            .last()
            .map(|component| component.companion(Section::relationship::<T>, "links"));
        sections.extend(links);
    }
}

impl<T: RelationshipTarget> Traits<T> {
    /// Bevy fills a target from its sources, and would add them to a restored one a second time.
    pub fn drop_if_rebuilt(&self, sections: &mut Vec<Section<World>>) {
        sections.clear();
    }
}

pub trait Otherwise {
    fn clone_behavior(&self) -> ComponentCloneBehavior {
        ComponentCloneBehavior::Default
    }

    fn add_links(&self, _sections: &mut Vec<Section<World>>) {}

    fn drop_if_rebuilt(&self, _sections: &mut Vec<Section<World>>) {}
}

impl<T> Otherwise for Traits<T> {}

#[doc(hidden)]
#[macro_export]
macro_rules! __bind_to_bevy {
    ($slot:ident $role:ident $type:ty) => {
        use $crate::__private::bevy::{Otherwise as _, Traits as __Traits, World as __World};
        $crate::__enrol!(@bind $slot __World, $role $type);
        if let $crate::__private::Some(sections) = $crate::__private::enrolment::sections_of::<__World>($slot) {
            __Traits::<$type>(::core::marker::PhantomData).add_links(sections);
            __Traits::<$type>(::core::marker::PhantomData).drop_if_rebuilt(sections);
        }
    };
}

/// Does what Bevy's derives do. The `for` lets a type that is not `Send + Sync` go without the
/// traits, so that turning this feature on never breaks a library.
#[doc(hidden)]
#[macro_export]
macro_rules! __implement_for_bevy {
    (component $generics:tt $type:tt $bounds:tt) => {
        $crate::__implement_for_bevy!(@component Table $generics $type $bounds {});
    };
    (resource [$($generics:tt)*] [$type:ty] [$($bounds:tt)*]) => {
        $crate::__implement_for_bevy!(@component SparseSet [$($generics)*] [$type] [$($bounds)*] {
            fn register_required_components(
                resource: $crate::__private::bevy::ComponentId,
                required: &mut $crate::__private::bevy::RequiredComponentsRegistrator<'_, '_>,
            ) {
                required.register_required(move || $crate::__private::bevy::IsResource::new(resource));
            }
        });

        impl<$($generics)*> $crate::__private::bevy::Resource for $type
        where
            $($bounds)*
            for<'__any> $type: ::core::marker::Send + ::core::marker::Sync + 'static,
        {
        }
    };
    (@component $storage:ident [$($generics:tt)*] [$type:ty] [$($bounds:tt)*] { $($items:tt)* }) => {
        impl<$($generics)*> $crate::__private::bevy::Component for $type
        where
            $($bounds)*
            for<'__any> $type: ::core::marker::Send + ::core::marker::Sync + 'static,
        {
            const STORAGE_TYPE: $crate::__private::bevy::StorageType =
                $crate::__private::bevy::StorageType::$storage;
            type Mutability = $crate::__private::bevy::Mutable;

            fn clone_behavior() -> $crate::__private::bevy::ComponentCloneBehavior {
                use $crate::__private::bevy::Otherwise as _;
                $crate::__private::bevy::Traits::<Self>(::core::marker::PhantomData).clone_behavior()
            }

            $($items)*
        }
    };
}
