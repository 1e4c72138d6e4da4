use std::ops::{
    Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};

use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer};
use crate::layout::Body;

impl<Form: Persist<T>, T> Persist<Range<T>> for Range<Form> {
    library_struct!(
        "std.Range" [Form] for Range<T>,
        |range| { 0 start: Form as T = &range.start, 1 end: Form as T = &range.end },
        Ok(start..end)
    );
}

impl<Form: Persist<T>, T> Persist<RangeInclusive<T>> for RangeInclusive<Form> {
    library_struct!(
        "std.RangeInclusive" [Form] for RangeInclusive<T>,
        |range| {
            0 start: Form as T = range.start(),
            1 end: Form as T = range.end(),
            // After its last element a range keeps `start == end`. Only its bound shows that it is empty.
            2 exhausted: bool as bool = matches!(range.end_bound(), Bound::Excluded(_)),
        },
        {
            let mut range = start..=end;
            if exhausted {
                Form::exhaust(&mut range);
            }
            Ok(range)
        }
    );
}

impl<Form: Persist<T>, T> Persist<RangeFrom<T>> for RangeFrom<Form> {
    library_struct!("std.RangeFrom" [Form] for RangeFrom<T>, |range| { 0 start: Form as T = &range.start }, Ok(start..));
}

impl<Form: Persist<T>, T> Persist<RangeTo<T>> for RangeTo<Form> {
    library_struct!("std.RangeTo" [Form] for RangeTo<T>, |range| { 0 end: Form as T = &range.end }, Ok(..end));
}

impl<Form: Persist<T>, T> Persist<RangeToInclusive<T>> for RangeToInclusive<Form> {
    library_struct!(
        "std.RangeToInclusive" [Form] for RangeToInclusive<T>,
        |range| { 0 end: Form as T = &range.end },
        Ok(..=end)
    );
}

impl Persist for RangeFull {
    const SHAPE: &'static Shape = library_shape!("std.RangeFull", [], Body::Struct(&[]));

    fn write(_: &Self, _: &mut Writer<'_>, _: Place) {}

    fn read(_: &mut Reader<'_>, _: Place) -> Result<Self, Refused> {
        Ok(..)
    }
}
