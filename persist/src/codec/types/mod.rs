//! `Persist` for the types of std and of supported crates.

/// The shape of a library type that files know by name, so that no other type passes for it.
macro_rules! library_shape {
    ($name:literal, [$($argument:expr),*], $body:expr) => {
        &$crate::layout::Shape::Named($crate::layout::Named {
            name: $name,
            was: &[],
            version: 1,
            arguments: &[$($argument),*],
            id: typeid::of::<Self>,
            body: || const { $body },
        })
    };
}

/// `Persist::read_batch` for `$target`, as an expression.
macro_rules! read_batch {
    ($target:ty, |$batch:pat_param, $at:pat_param, $count:pat_param| $values:expr) => {
        #[inline]
        fn read_batch<'batch>(
            $batch: &'batch $crate::codec::Batch<'batch>,
            $at: $crate::codec::Place,
            $count: usize,
        ) -> Option<impl $crate::codec::Values<$target>>
        where
            Self: 'batch,
            $target: 'batch,
        {
            $values
        }
    };
}

/// The body of an impl for a library struct: each field's form, type and getter, which may
/// borrow, and a constructor that may refuse.
macro_rules! library_struct {
    (
        $name:literal [$($argument:ty),*] for $target:ty,
        |$value:ident| { $($slot:literal $field:ident: $form:ty as $type:ty = $get:expr),* $(,)? },
        $build:expr
    ) => {
        const SHAPE: &'static $crate::layout::Shape = library_shape!(
            $name,
            [$(<$argument>::SHAPE),*],
            $crate::layout::Body::Struct(&[$(
                $crate::layout::Field::new(stringify!($field), <$form as $crate::Persist<$type>>::SHAPE)
            ),*])
        );

        const NATURE: $crate::codec::Nature =
            $crate::codec::Nature::holding(&[$(<$form as $crate::Persist<$type>>::NATURE),*]);

        #[inline]
        fn write($value: &$target, writer: &mut $crate::codec::Writer<'_>, at: $crate::codec::Place) {
            let Some((entered, fields)) = writer.enter::<Self, $target>(at, $value) else { return };
            $(
                let field = $get;
                let field = std::borrow::Borrow::<$type>::borrow(&field);
                <$form as $crate::Persist<$type>>::write(field, writer, fields.slot($slot));
            )*
            writer.leave(entered);
        }

        #[inline]
        fn write_batch(values: &[&$target], writer: &mut $crate::codec::Writer<'_>, at: $crate::codec::Place) {
            let fields = writer.parts(at);
            $(writer.computed_column::<$form, $type, _, _>(fields.slot($slot), values, |$value| $get);)*
        }

        #[inline]
        fn read(reader: &mut $crate::codec::Reader<'_>, at: $crate::codec::Place) -> Result<$target, $crate::codec::Refused> {
            reader.record::<Self, $target>(at, <Self as $crate::Persist<$target>>::read, |reader, fields| {
                $(let $field = reader.field::<$form, $type>(fields.slot($slot))?;)*
                let built: Result<$target, &str> = $build;
                built.map_err(|reason| reader.refuse(reason))
            })
        }

        read_batch!($target, |batch, at, count| {
            let fields = batch.parts(at);
            $(let mut $field = <$form as $crate::Persist<$type>>::read_part(batch, fields.slot($slot), count)?;)*
            Some(move |index| {
                $(let $field = $field(index)?;)*
                let built: Result<$target, &str> = $build;
                built.map_err(|reason| $crate::codec::Fault::new(at, $crate::codec::support::refusal(&reason)))
            })
        });
    };
}

/// `Persist` for a hash map and its set, whose hasher is their last type parameter.
macro_rules! hash_collections {
    ($map:ident, $set:ident) => {
        const _: () = {
            use $crate::codec::{Place, Reader, Refused, Shape, Writer};

            impl<KeyForm, K, ValueForm, V, S, AnyS> $crate::Persist<$map<K, V, S>>
                for $map<KeyForm, ValueForm, AnyS>
            where
                KeyForm: $crate::Persist<K>,
                K: Eq + std::hash::Hash,
                ValueForm: $crate::Persist<V>,
                S: std::hash::BuildHasher + Default,
            {
                const SHAPE: &'static Shape = &Shape::Map(KeyForm::SHAPE, ValueForm::SHAPE);

                fn write(value: &$map<K, V, S>, writer: &mut Writer<'_>, at: Place) {
                    writer.unordered_map::<KeyForm, K, ValueForm, V>(at, value);
                }

                fn write_batch(values: &[&$map<K, V, S>], writer: &mut Writer<'_>, at: Place) {
                    writer.unordered_maps::<KeyForm, K, ValueForm, V, $map<K, V, S>>(at, values, $map::len);
                }

                fn read(reader: &mut Reader<'_>, at: Place) -> Result<$map<K, V, S>, Refused> {
                    reader.map::<KeyForm, K, ValueForm, V, _>(at, $map::<K, V, S>::len)
                }

                read_batch!($map<K, V, S>, |batch, at, count| {
                    batch.keyed::<(KeyForm, ValueForm), (K, V), _>(at, count, $map::<K, V, S>::len)
                });
            }

            impl<Form, T, S, AnyS> $crate::Persist<$set<T, S>> for $set<Form, AnyS>
            where
                Form: $crate::Persist<T>,
                T: Eq + std::hash::Hash,
                S: std::hash::BuildHasher + Default,
            {
                const SHAPE: &'static Shape = &Shape::Set(Form::SHAPE);

                fn write(value: &$set<T, S>, writer: &mut Writer<'_>, at: Place) {
                    writer.unordered_set::<Form, T>(at, value);
                }

                fn write_batch(values: &[&$set<T, S>], writer: &mut Writer<'_>, at: Place) {
                    writer.unordered_sets::<Form, T, $set<T, S>>(at, values, $set::len);
                }

                fn read(reader: &mut Reader<'_>, at: Place) -> Result<$set<T, S>, Refused> {
                    reader.set::<Form, T, _>(at, $set::<T, S>::len)
                }

                read_batch!($set<T, S>, |batch, at, count| batch.keyed::<Form, T, _>(at, count, $set::<T, S>::len));
            }
        };
    };
}

/// `Persist` for a map and its set that keep their entries in an order of their own.
macro_rules! ordered_collections {
    ($map:ident, $set:ident, where K: [$($key_bound:tt)*] $(, $hasher:ident, $any_hasher:ident)?) => { const _: () = {
        use $crate::codec::{Place, Reader, Refused, Shape, Writer};

        impl<KeyForm, K, ValueForm, V $(, $hasher, $any_hasher)?> $crate::Persist<$map<K, V $(, $hasher)?>>
            for $map<KeyForm, ValueForm $(, $any_hasher)?>
        where
            KeyForm: $crate::Persist<K>,
            K: $($key_bound)*,
            ValueForm: $crate::Persist<V>,
            $($hasher: std::hash::BuildHasher + Default)?
        {
            const SHAPE: &'static Shape = &Shape::Map(KeyForm::SHAPE, ValueForm::SHAPE);

            fn write(value: &$map<K, V $(, $hasher)?>, writer: &mut Writer<'_>, at: Place) {
                writer.check_keys::<KeyForm, K>(at, value.keys());
                writer.map::<KeyForm, K, ValueForm, V>(at, value);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$map<K, V $(, $hasher)?>, Refused> {
                reader.map::<KeyForm, K, ValueForm, V, _>(at, $map::<K, V $(, $hasher)?>::len)
            }

            read_batch!($map<K, V $(, $hasher)?>, |batch, at, count| {
                batch.keyed::<(KeyForm, ValueForm), (K, V), _>(at, count, $map::<K, V $(, $hasher)?>::len)
            });
        }

        impl<Form, K $(, $hasher, $any_hasher)?> $crate::Persist<$set<K $(, $hasher)?>> for $set<Form $(, $any_hasher)?>
        where
            Form: $crate::Persist<K>,
            K: $($key_bound)*,
            $($hasher: std::hash::BuildHasher + Default)?
        {
            const SHAPE: &'static Shape = &Shape::Set(Form::SHAPE);

            fn write(value: &$set<K $(, $hasher)?>, writer: &mut Writer<'_>, at: Place) {
                writer.check_keys::<Form, K>(at, value.iter());
                writer.list::<Form, K>(at, value);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$set<K $(, $hasher)?>, Refused> {
                reader.set::<Form, K, _>(at, $set::<K $(, $hasher)?>::len)
            }

            read_batch!($set<K $(, $hasher)?>, |batch, at, count| batch.keyed::<Form, K, _>(at, count, $set::<K $(, $hasher)?>::len));
        }
    }; };
}

mod cells;
mod collections;
mod crates;
mod pointers;
mod products;
mod ranges;
mod scalars;
mod sums;
mod text;
mod time;
