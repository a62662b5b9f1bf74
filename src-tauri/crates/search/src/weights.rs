//! Every weight of the ranking. docs/search.md says how they were chosen.

// Where a table has a word.
pub const NAME: f32 = 1.0;
/// A word of the table's name when the question has none of its other words.
pub const PART_OF_NAME: f32 = 0.6;
pub const PHRASE_IN_NAME: f32 = 0.9;
pub const COLUMN: f32 = 0.7;
/// The description, search words and glossary terms.
pub const LABEL: f32 = 0.75;
/// Columns' descriptions, and codes.
pub const DETAIL: f32 = 0.45;
/// Notes and the schema's name.
pub const ASIDE: f32 = 0.3;

// How surely two spellings are one word.
/// A word that runs together with another that the index knows, as in `warehousestock`.
pub const COMPOUND: f32 = 0.9;
pub const RUN_TOGETHER: f32 = 0.6;
pub const ABBREVIATED: f32 = 0.3;
/// A word without some of its vowels, and long enough to be no other, as `rservtn` is.
pub const CONTRACTED: f32 = 0.6;
/// Another word for the same thing, or the English for a Korean noun.
pub const SYNONYM: f32 = 0.5;
/// A function word, where it is a table's whole name, such as `show`.
pub const FUNCTION_WORD: f32 = 0.6;

// Parts of a question, beside an ordinary word.
pub const PHRASE: f32 = 0.4;
/// A number or a proper noun is more often a value than a name.
pub const VALUE: f32 = 0.5;
pub const OPERATION_WORD: f32 = 0.4;

// How likely two tables are to join, beside one with `customer_id` and `customers`.
/// `customer`
pub const NO_KEY_WORD: f32 = 0.25;
/// `billing_customer_id`
pub const END_OF_COLUMN: f32 = 0.5;
/// `customer_billing_id`
pub const START_OF_COLUMN: f32 = 0.25;
/// `crm_customers`
pub const END_OF_NAME: f32 = 0.2;
/// `clients`, whose first column is `customer_id`
pub const NAMED_BY_KEY: f32 = 0.3;
/// The table `customer_visits`, with no such column
pub const IN_NAME: f32 = 0.5;
/// A column that is another table's first, with a key word or without.
pub const OTHERS_KEY: f32 = 0.8;
pub const OTHERS_FIRST_COLUMN: f32 = 0.3;
/// `car_makers` and `car_names`, divided among the tables whose names open so.
pub const SAME_OPENING: f32 = 0.3;
/// These three are divided among the tables that have the column, or that are in the schema.
pub const SHARED_KEY: f32 = 0.8;
pub const SHARED_COLUMN: f32 = 0.24;
pub const SAME_SCHEMA: f32 = 0.6;
/// Factors for names that are written in another style.
pub const OTHER_COLUMN_STYLE: f32 = 0.1;
pub const OTHER_NAME_STYLE: f32 = 0.4;
/// Few tables join nothing, so one whose best link is weak has its links raised: by that strength to the minus this.
pub const LONELY: f32 = 0.3;

// What a link costs a group, where a word that only one table has is worth one.
pub const LINK: f32 = 0.25;
/// Times the logarithm of how unlikely it is.
pub const DOUBT: f32 = 0.105;
/// Times the logarithm of how many tables a bridge joins.
pub const CROWD: f32 = 0.06;
/// A group that is worth this much less than another is e times less likely to be the one meant.
pub const SPREAD: f32 = 0.05;
/// The share of its own matches that a table adds to its group's worth.
pub const OWN: f32 = 0.1;

/// What a table adds to its score for the words that are still unanswered.
pub const NEWS: f32 = 0.5;
/// How much of a word its best match answers.
pub const ANSWERED: f32 = 0.2;

// Rates for `fading`.
pub const LONG_COLUMN_NAME: f32 = 0.4;
pub const LONG_TEXT: f32 = 0.25;

/// One up to the `usual` count, and less beyond it.
pub fn fading(count: usize, usual: usize, rate: f32) -> f32 {
    if count <= usual { 1.0 } else { (usual as f32 / count as f32).powf(rate) }
}
