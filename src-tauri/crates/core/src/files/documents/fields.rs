//! Reading and writing the fields that every kind of file has.

use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;
use tablekeep_domain::Result;

use crate::check_name;
use crate::files::yaml::{Mistake, line, placeless};

pub(super) type Text = Spanned<String>;

pub(super) fn checked<T, U>(value: &Spanned<T>, check: impl FnOnce(&T) -> Result<U>) -> Result<U, Mistake> {
    check(&value.value).map_err(|error| Mistake(line(value), error))
}

pub(super) fn name(kind: &str, name: &Text) -> Result<String, Mistake> {
    checked(name, |name| check_name(kind, name).map(str::to_owned))
}

pub(super) fn texts(items: &[impl ToString]) -> Vec<Text> {
    items.iter().map(|item| placeless(item.to_string())).collect()
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A flag with nothing after its colon is a mistake, and not the same as no flag.
pub(super) fn given<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Spanned<bool>>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}
