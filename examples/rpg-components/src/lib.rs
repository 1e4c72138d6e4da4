//! A component library that derives `Persist` and names no ECS.
