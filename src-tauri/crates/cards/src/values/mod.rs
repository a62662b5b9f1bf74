//! What a column's values say.

mod numbers;
mod people;
mod profile;
mod screen;
mod shape;

pub(crate) use numbers::bare_number;
pub(crate) use people::{holds_names, is_written_as_name};
pub(crate) use profile::Profile;
pub use screen::screen_value;
pub(crate) use screen::{Sensitive, sensitive};
pub(crate) use shape::{Shape, is_number};
