//! Tables, cards, fingerprints and states, with no I/O.

mod card;
mod card_view;
mod catalog;
mod change;
mod connection;
mod edits;
mod error;
mod name;
mod pattern;
mod state;
mod wording;

pub use card::*;
pub use card_view::*;
pub use catalog::*;
pub use change::*;
pub use connection::*;
pub use edits::*;
pub use error::*;
pub use name::*;
pub use pattern::*;
pub use state::*;
pub use wording::*;
