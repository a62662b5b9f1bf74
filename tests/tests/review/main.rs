//! The review of queries and the binding of definitions, through the command, on each engine.

mod random_joins;
mod row_facts;
mod rules;
mod stores;
mod term_rows;
mod terms;
mod values;
