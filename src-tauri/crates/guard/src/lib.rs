//! Decides whether a model's SQL may run, and what its result may show.
