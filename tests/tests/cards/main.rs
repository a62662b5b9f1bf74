//! Analysis without a model, on real engines.

mod analysis;
mod codes;
mod facts;
mod joins;
mod keyed_views;
mod leaks;
mod outlets;
mod personal;
mod planted;
mod review;
mod samples;
mod text;
mod unknown;
mod upgrade;
