//! Talking to the person or script at the other end.

mod format;
mod input;
mod output;

pub(crate) use format::*;
pub(crate) use input::*;
pub(crate) use output::*;
