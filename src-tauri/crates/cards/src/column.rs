//! One column of a card, from its name, its type and its sample.

use tablekeep_domain::{
    CardColumn, ColumnDetails, ColumnEdit, ColumnValues, ListedColumn, ListedTable, TableName, TypeFamily,
    Withheld,
};

use crate::code_column::{Evidence, Keyed};
use crate::code_table::MOST_KEYS;
use crate::names::{NameHint, Words, is_kind};
use crate::policy::{Clues, names_are_peoples};
use crate::values::{Profile, Shape};

const SAMPLE_ROWS: usize = 3;
const MOST_FREQUENT: usize = 5;

pub struct ColumnInput<'a> {
    /// What one row of the table is.
    pub subject: &'a Words,
    pub column: &'a ListedColumn,
    pub words: &'a Words,
    pub details: ColumnDetails,
    pub profile: &'a Profile<'a>,
    pub edit: &'a ColumnEdit,
    pub keyed: Keyed,
    pub was_code: bool,
    /// The group, code or label of a code table.
    pub lists_codes: bool,
    /// The column that its foreign key refers to.
    pub refers_to: Option<(&'a TableName, &'a String)>,
    pub among_people: bool,
}

/// How a column's code set is to be filled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codes {
    None,
    Declared,
    Observed {
        limit: usize,
    },
    /// An administrator said so, and no number of values undoes that.
    Required,
}

impl Codes {
    pub fn limit(self) -> Option<usize> {
        match self {
            Self::None => None,
            Self::Observed { limit } => Some(limit),
            Self::Declared | Self::Required => Some(MOST_KEYS),
        }
    }
}

/// For each column, whether its name and type have it withheld, whatever its values are.
pub fn withheld_before_reading(table: &ListedTable) -> Vec<Option<Withheld>> {
    let subject = Words::subject(&table.name);
    let words: Vec<_> = table.columns.iter().map(|column| Words::of(&column.name)).collect();
    let among_people = names_are_peoples(&subject, &words);
    let withheld = |(column, words)| {
        let input = ColumnInput {
            subject: &subject,
            column,
            words,
            details: ColumnDetails::default(),
            profile: &Profile::default(),
            edit: &ColumnEdit::default(),
            keyed: Keyed::No,
            was_code: false,
            lists_codes: false,
            refers_to: None,
            among_people,
        };
        input.describe().0.withheld
    };
    table.columns.iter().zip(&words).map(withheld).collect()
}

impl ColumnInput<'_> {
    pub fn describe(self) -> (CardColumn, Codes) {
        let words = self.words;
        let hint = NameHint::of(words);
        let profile = self.profile;
        let clues = Clues {
            subject: self.subject,
            among_people: self.among_people,
            column: self.column,
            words,
            details: &self.details,
            profile,
            is_reference: self.column.family == TypeFamily::Integer
                && matches!(self.keyed, Keyed::IntoCodes | Keyed::IntoThings),
            refers_to: self.refers_to,
            lists_codes: self.lists_codes,
        };
        let withheld = clues.withheld(self.edit.personal, self.edit.code);
        let names_time = hint == NameHint::Time || words.any(|word| word.contains("epoch") || word == "unix");
        let shape = Shape::of(profile, self.column.family, names_time);
        let codes = match self.edit.code {
            _ if withheld.is_some() => Codes::None,
            Some(false) => Codes::None,
            _ if self.column.declared_values.is_some() => Codes::Declared,
            Some(true) => Codes::Required,
            None => {
                let Self { column, keyed, was_code, .. } = self;
                // `STATUS_NM` outside a code table is a status kept by its name, if its values repeat.
                let names_a_kind = matches!(&words[..], [.., kind, name] if name == "name" && is_kind(kind));
                // `unit` counts things in a number, and says of what in a text.
                let names_a_unit = words.head() == "unit" && column.family == TypeFamily::Text;
                let hint =
                    if names_a_kind && !self.lists_codes || names_a_unit { NameHint::Unknown } else { hint };
                let limit =
                    Evidence { column, hint, keyed, profile, shape: shape.as_ref(), was_code }.code_limit();
                limit.map_or(Codes::None, |limit| Codes::Observed { limit })
            }
        };
        // Two small numbers in a quantity are not a flag.
        let shape = shape.filter(|shape| !matches!(shape, Shape::Flag(_)) || codes != Codes::None);
        let rows = profile.places.len();
        let column = CardColumn {
            name: self.column.name.clone(),
            data_type: self.column.data_type.clone(),
            family: self.column.family,
            id: self.column.id,
            meaning: None,
            null_share: (rows > 0).then(|| (rows - profile.filled) as f32 / rows as f32),
            shape: match (withheld, &shape) {
                // An age cannot be worked out without the format.
                (Some((_, "birth date")), Some(Shape::Time(time))) if time.starts_with("date as ") => {
                    Some(format!("birth {time}"))
                }
                _ => withheld.map(|(_, shape)| shape).or(shape.as_ref().map(Shape::name)).map(str::to_owned),
            },
            withheld: withheld.map(|(why, _)| why),
            doubtful: false,
            values: if withheld.is_some() {
                ColumnValues::default()
            } else {
                self.values(shape.as_ref().filter(|_| hint != NameHint::Id), codes)
            },
            not_null: self.details.not_null,
            comment: self.details.comment,
        };
        (column, codes)
    }

    /// All that a card could keep. The policy has yet to screen it.
    fn values(&self, shape: Option<&Shape>, codes: Codes) -> ColumnValues {
        let profile = self.profile;
        let range = match (self.column.family, shape) {
            (TypeFamily::Integer | TypeFamily::Number, _) | (_, Some(Shape::Number)) => {
                profile.number_range()
            }
            (_, Some(Shape::Time(name))) if !Shape::names_time(name) => None,
            (TypeFamily::Time, _) => profile.clock_range().or_else(|| profile.text_range()),
            (TypeFamily::Date | TypeFamily::Timestamp, _)
            | (_, Some(Shape::Time(_) | Shape::PaddedDigits)) => profile.text_range(),
            _ => None,
        };
        let frequent = if codes == Codes::None { profile.frequent() } else { vec![] };
        let rows = (0..profile.places.len()).step_by((profile.places.len() / SAMPLE_ROWS).max(1));
        ColumnValues {
            range: range.map(|(low, high)| (low.to_owned(), high.to_owned())),
            frequent: frequent
                .into_iter()
                .take(MOST_FREQUENT)
                .map(|(value, count)| (value.to_owned(), count))
                .collect(),
            samples: rows.take(SAMPLE_ROWS).map(|row| profile.at(row).map(str::to_owned)).collect(),
            codes: None,
            json: None,
        }
    }
}
