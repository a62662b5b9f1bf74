//! What a column's values say.

mod json;
mod profile;
mod shape;
mod times;

pub(crate) use json::Node;
pub(crate) use profile::Profile;
pub(crate) use shape::{Shape, is_month_and_day, is_number};
pub use times::{TextTime, time_shape};
