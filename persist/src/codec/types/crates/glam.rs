//! glam's types, saved alike whichever release of glam they come from.
//!
//! A name leaves out the type of the numbers and the alignment, so `Vec3` may become `Vec3A` or
//! widen to `DVec3`, but never turn into a `Quat`.

macro_rules! glam_types {
    ($glam:ident) => {
        glam_types!($glam "glam.Vec2" 2 to_array from_array:
            Vec2 f32, DVec2 f64, I8Vec2 i8, I16Vec2 i16, IVec2 i32, I64Vec2 i64,
            U8Vec2 u8, U16Vec2 u16, UVec2 u32, U64Vec2 u64, USizeVec2 usize, ISizeVec2 isize);
        glam_types!($glam "glam.Vec3" 3 to_array from_array:
            Vec3 f32, Vec3A f32, DVec3 f64, I8Vec3 i8, I16Vec3 i16, IVec3 i32, I64Vec3 i64,
            U8Vec3 u8, U16Vec3 u16, UVec3 u32, U64Vec3 u64, USizeVec3 usize, ISizeVec3 isize);
        glam_types!($glam "glam.Vec4" 4 to_array from_array:
            Vec4 f32, DVec4 f64, I8Vec4 i8, I16Vec4 i16, IVec4 i32, I64Vec4 i64,
            U8Vec4 u8, U16Vec4 u16, UVec4 u32, U64Vec4 u64, USizeVec4 usize, ISizeVec4 isize);
        glam_types!($glam "glam.Quat" 4 to_array from_array: Quat f32, DQuat f64);
        glam_types!($glam "glam.Mat2" 4 to_cols_array from_cols_array by &: Mat2 f32, DMat2 f64);
        glam_types!($glam "glam.Mat3" 9 to_cols_array from_cols_array by &: Mat3 f32, Mat3A f32, DMat3 f64);
        glam_types!($glam "glam.Mat4" 16 to_cols_array from_cols_array by &: Mat4 f32, DMat4 f64);
        glam_types!($glam "glam.Affine2" 6 to_cols_array from_cols_array by &: Affine2 f32, DAffine2 f64);
        glam_types!($glam "glam.Affine3" 12 to_cols_array from_cols_array by &: Affine3 f32, Affine3A f32, DAffine3 f64);
        glam_types!($glam "glam.Vec2" 2 into from_array: BVec2 bool);
        glam_types!($glam "glam.Vec3" 3 into from_array: BVec3 bool, BVec3A bool);
        glam_types!($glam "glam.Vec4" 4 into from_array: BVec4 bool, BVec4A bool);
    };
    ($glam:ident $name:literal $count:literal $to:ident $from:ident: $($type:ident $number:ty),*) => {
        $(glam_types!(impl $glam::$type, $name, [$number; $count], $to, |numbers| $glam::$type::$from(numbers));)*
    };
    ($glam:ident $name:literal $count:literal $to:ident $from:ident by &: $($type:ident $number:ty),*) => {
        $(glam_types!(impl $glam::$type, $name, [$number; $count], $to, |numbers| $glam::$type::$from(&numbers));)*
    };
    (impl $type:ty, $name:literal, $array:ty, $to:ident, |$numbers:ident| $build:expr) => {
        impl crate::Persist for $type {
            library_struct!($name [$array] for Self, |value| { 0 $numbers: $array as $array = std::convert::identity::<$array>((*value).$to()) }, Ok($build));
        }
    };
}

#[cfg(feature = "glam")]
glam_types!(glam);
#[cfg(feature = "glam-0-33")]
glam_types!(glam_0_33);
