//! Analysis without a model, on real engines.

mod analysis;
mod codes;
mod joins;
mod personal;
mod samples;
mod text;
