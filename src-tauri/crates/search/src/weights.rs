//! Every weight of the ranking. docs/search.md says how they were chosen.

// Where a table has a word.
pub const NAME: f32 = 1.0;
/// A word of the table's name when the question has none of its other words.
pub const PART_OF_NAME: f32 = 0.6;
pub const PHRASE_IN_NAME: f32 = 0.9;
pub const COLUMN: f32 = 0.8;
/// The description, search words and glossary terms.
pub const LABEL: f32 = 0.75;
/// Columns' descriptions, and codes.
pub const DETAIL: f32 = 0.45;
/// Notes and the schema's name.
pub const ASIDE: f32 = 0.3;

// How surely two spellings are one word.
pub const RUN_TOGETHER: f32 = 0.6;
pub const ABBREVIATED: f32 = 0.3;

// Parts of a question, beside an ordinary word.
pub const PHRASE: f32 = 0.7;
pub const OPERATION_WORD: f32 = 0.4;

// What a table gets for a word that another table has, and the extra for having it itself.
pub const ONE_JOIN: f32 = 0.9;
pub const TWO_JOINS: f32 = 0.5;
pub const SAME_SCHEMA: f32 = 0.6;
pub const OWN: f32 = 0.3;

// Rates for `fading`.
pub const LONG_COLUMN_NAME: f32 = 0.7;
pub const LONG_TEXT: f32 = 0.25;
pub const CROWD: f32 = 0.1;

/// One up to the `usual` count, and less beyond it.
pub fn fading(count: usize, usual: usize, rate: f32) -> f32 {
    if count <= usual { 1.0 } else { (usual as f32 / count as f32).powf(rate) }
}
