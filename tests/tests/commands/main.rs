//! Connections, checks and analyses, through the real command and real servers.

mod background;
mod connections;
mod coverage;
mod deprecation;
mod details;
mod drift;
mod edits;
mod erasure;
mod figures;
mod known_values;
mod listing;
mod models;
mod open_sets;
mod redefinitions;
mod runs;
mod samples;
mod scan_budget;
mod story;
mod summary;
mod usage;
mod views;
mod write_marks;
