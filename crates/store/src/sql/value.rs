//! The values that statements take and give.

use std::borrow::Cow;

use crate::Result;
use crate::error::damaged;

/// A null has a type too, since PostgreSQL needs one for each parameter. A boolean is 0 or 1.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Value {
    fn is_null(&self) -> bool {
        matches!(self, Self::Integer(None) | Self::Text(None) | Self::Bytes(None))
    }
}

pub(crate) trait ToValue {
    const NULL: Value;

    fn to_value(self) -> Value;
}

pub(crate) trait FromValue: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! to_value {
    ($variant:ident: $($type:ty => $convert:expr),+) => {$(
        impl ToValue for $type {
            const NULL: Value = Value::$variant(None);

            fn to_value(self) -> Value {
                Value::$variant(Some($convert(self)))
            }
        }
    )+};
}

to_value!(Integer: i64 => i64::from, u32 => i64::from, bool => i64::from);
to_value!(Text: String => String::from, &str => String::from, Cow<'_, str> => String::from);
to_value!(Bytes: Vec<u8> => Vec::from, &[u8] => Vec::from);

impl<T: ToValue + Clone> ToValue for &T {
    const NULL: Value = T::NULL;

    fn to_value(self) -> Value {
        T::to_value(self.clone())
    }
}

impl<T: ToValue> ToValue for Option<T> {
    const NULL: Value = T::NULL;

    fn to_value(self) -> Value {
        self.map_or(T::NULL, T::to_value)
    }
}

macro_rules! from_value {
    ($($type:ty: $pattern:pat => $value:expr),+) => {$(
        impl FromValue for $type {
            fn from_value(value: Value) -> Option<Self> {
                if let $pattern = value { $value } else { None }
            }
        }
    )+};
}

from_value!(
    i64: Value::Integer(value) => value,
    u32: Value::Integer(value) => value?.try_into().ok(),
    bool: Value::Integer(value) => Some(value? != 0),
    String: Value::Text(value) => value,
    Vec<u8>: Value::Bytes(value) => value
);

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::from_value(value).map(Some) }
    }
}

/// A row, as a tuple with a field for each column.
pub(crate) trait Columns: Sized {
    fn from_row(row: Vec<Value>) -> Result<Self>;
}

/// A row of one column.
pub(crate) struct Scalar<T>(pub(super) T);

fn next<T: FromValue>(row: &mut impl Iterator<Item = Value>) -> Result<T> {
    row.next().and_then(T::from_value).ok_or_else(|| damaged(format!("a column is no {}", std::any::type_name::<T>())))
}

impl<T: FromValue> Columns for Scalar<T> {
    fn from_row(row: Vec<Value>) -> Result<Self> {
        next(&mut row.into_iter()).map(Self)
    }
}

impl Columns for () {
    fn from_row(_: Vec<Value>) -> Result<Self> {
        Ok(())
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: FromValue, $($rest: FromValue),*> Columns for ($first, $($rest),*) {
            fn from_row(row: Vec<Value>) -> Result<Self> {
                let row = &mut row.into_iter();
                Ok((next::<$first>(row)?, $(next::<$rest>(row)?),*))
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);
