use serde::{Deserialize, Serialize};
use tablekeep_domain::{
    Card, CardColumn, Code, CodeOrigin, CodeSet, CodeTable, ForeignKey, Labels, TableName, TypeFamily,
};

use crate::names::{NameHint, Words};
use crate::values::{Shape, is_number};

/// Enough of a column's codes to tell which list they come from.
const MOST_CODES: usize = 40;

const DIGITS: &str = "9";
const UUID: &str = "uuid";
/// Longer text is given a blank form, which tells only that it is no number.
const LONGEST_LETTER_CODE: usize = 4;
const LONGEST_FORM: usize = 16;

/// What link inference needs of one card. It holds code values, so it goes wherever the card goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkFacts {
    pub(super) name: TableName,
    pub(super) is_view: bool,
    #[serde(default)]
    pub(super) rows: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) row_security: bool,
    pub(super) primary_key: Vec<String>,
    /// Unique keys of several columns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    compound_keys: Vec<Vec<String>>,
    pub(super) foreign_keys: Vec<ForeignKey>,
    pub(super) code_table: Option<CodeTable>,
    /// A code table's keys, by group.
    pub(super) lists: Vec<(Option<String>, Vec<String>)>,
    /// Code and label, from a code table that may list the groups of another.
    pub(super) group_labels: Vec<(String, String)>,
    /// Those that could refer to a key, or be one.
    pub(super) columns: Vec<ColumnFacts>,
    /// These can only be part of a compound key, or of a declared join.
    #[serde(default)]
    other_columns: Vec<(String, TypeFamily)>,
}

/// The types that can be joined as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Integer,
    Text,
    Uuid,
    Binary,
}

impl Class {
    fn of(family: TypeFamily) -> Option<Self> {
        match family {
            TypeFamily::Integer | TypeFamily::Number => Some(Self::Integer),
            TypeFamily::Text | TypeFamily::Enum => Some(Self::Text),
            TypeFamily::Uuid => Some(Self::Uuid),
            TypeFamily::Binary => Some(Self::Binary),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ColumnFacts {
    pub name: String,
    family: TypeFamily,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unique: bool,
    /// Some rows have a null in it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_nulls: bool,
    /// Of an integer. A key's is kept only if it comes from every row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<(i64, i64)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub codes: Option<Vec<String>>,
    /// How many rows have a value, if `codes` has every one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coded_rows: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// What its text looks like, as in `AAA-9`. It is no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    form: Option<String>,
}

impl LinkFacts {
    pub fn of(name: &TableName, card: &Card) -> Self {
        let keys = card.code_table.as_ref().and_then(|found| card.column(&found.code)?.values.codes.as_ref());
        let lists = keys.iter().flat_map(|keys| keys.values.chunk_by(|a, b| a.group == b.group));
        let lists_groups = card.code_table.as_ref().is_some_and(|found| {
            let words = Words::of(&found.code);
            found.group.is_none()
                && (words.has("group")
                    || words.stem().first().is_some_and(|word| word == "code")
                    || Words::subject(name).has("group"))
        });
        let groups = keys.filter(|_| lists_groups).into_iter().flat_map(|keys| &keys.values);
        let (mut columns, mut other_columns) = (Vec::new(), Vec::new());
        for column in &card.columns {
            match ColumnFacts::of(card, column) {
                Some(facts) => columns.push(facts),
                None => other_columns.push((column.name.clone(), column.family)),
            }
        }
        let compound = card.unique_keys.iter().filter(|key| key.len() > 1 && **key != card.primary_key);
        Self {
            rows: card.rows.map(|rows| rows.count),
            row_security: card.row_security,
            compound_keys: compound.cloned().collect(),
            group_labels: groups.filter_map(|code| Some((code.value.clone(), code.label.clone()?))).collect(),
            name: name.clone(),
            is_view: card.kind.is_view(),
            primary_key: card.primary_key.clone(),
            foreign_keys: card.foreign_keys.clone(),
            code_table: card.code_table.clone(),
            lists: lists
                .map(|list| (list[0].group.clone(), list.iter().map(|code| code.value.clone()).collect()))
                .collect(),
            columns,
            other_columns,
        }
    }

    pub(super) fn column(&self, name: &str) -> Option<&ColumnFacts> {
        self.columns.iter().find(|column| column.name == name)
    }

    fn families(&self) -> impl Iterator<Item = (&str, TypeFamily)> {
        let others = self.other_columns.iter().map(|(name, family)| (name.as_str(), *family));
        self.columns.iter().map(|column| (column.name.as_str(), column.family)).chain(others)
    }

    pub(super) fn column_names(&self) -> impl Iterator<Item = &str> {
        self.families().map(|(name, _)| name)
    }

    pub(super) fn family(&self, column: &str) -> Option<TypeFamily> {
        self.families().find(|(name, _)| *name == column).map(|(_, family)| family)
    }

    /// Its own spelling of another table's column.
    pub(super) fn namesake(&self, column: &str) -> Option<&str> {
        self.column_names().find(|name| name.eq_ignore_ascii_case(column))
    }

    /// Whether it has its own column for what another table's names, as `dim_product` has a `product_id` beside its
    /// key. One that some rows leave empty names their parent instead.
    pub(super) fn has_own(&self, theirs: &ColumnFacts) -> bool {
        self.namesake(&theirs.name).and_then(|name| self.column(name)).is_some_and(|own| {
            let words = Words::of(&own.name);
            let names_parent = own.has_nulls
                || own.range.is_some_and(|(low, _)| low <= 0)
                || self.foreign_keys.iter().any(|key| key.columns.contains(&own.name));
            !names_parent
                && own.may_hold(theirs)
                && !words.stem().is_empty()
                && Words::subject(&self.name).ends_with(words.stem())
        })
    }

    pub(super) fn has_rows(&self) -> bool {
        self.rows != Some(0)
    }

    /// The primary key, and the other keys of several columns.
    pub(super) fn keys(&self) -> impl Iterator<Item = &[String]> {
        [&self.primary_key]
            .into_iter()
            .chain(&self.compound_keys)
            .map(Vec::as_slice)
            .filter(|key| !key.is_empty())
    }

    /// Whether these columns hold a declared key.
    pub fn is_key(&self, columns: &[impl AsRef<str>]) -> bool {
        let has = |name: &String| columns.iter().any(|column| column.as_ref() == name);
        self.keys().any(|key| key.iter().all(has))
            || self.columns.iter().any(|column| column.unique && has(&column.name))
    }

    /// Where a join to this column finds its labels, if this is a code table.
    pub(super) fn labels(&self, key: &str, group: Option<&str>) -> Option<Labels> {
        let code_table = self.code_table.as_ref().filter(|found| found.code == key)?;
        let group = match &code_table.group {
            Some(column) => Some((column.clone(), group?.to_owned())),
            None => None,
        };
        Some(Labels { column: code_table.label.clone(), group })
    }
}

impl ColumnFacts {
    fn of(card: &Card, column: &CardColumn) -> Option<Self> {
        let class = Class::of(column.family)?;
        let set = column.values.codes.as_ref();
        let unique =
            card.unique_keys.iter().chain([&card.primary_key]).any(|key| *key == [column.name.as_str()])
                || card
                    .code_table
                    .as_ref()
                    .is_some_and(|found| found.group.is_none() && found.code == column.name);
        let hint = NameHint::of(&Words::of(&column.name));
        let may_refer = matches!(
            hint,
            NameHint::Id | NameHint::Code | NameHint::Kind | NameHint::Label | NameHint::Unknown
        );
        if !unique && set.is_none() && !may_refer {
            return None;
        }
        let whole =
            card.rows.is_some_and(|rows| !rows.estimated && rows.count == u64::from(card.sampled_rows));
        let range = column.values.range.as_ref().filter(|_| class == Class::Integer && (whole || !unique));
        let codes: Option<Vec<String>> =
            set.filter(|set| set.origin != CodeOrigin::CodeTableKey && hint != NameHint::Flag).map(|set| {
                let present = set.values.iter().filter(|code| !code.is_only_remembered());
                let values = present.map(|code| &code.value).filter(|value| !value.trim().is_empty());
                values.step_by(set.values.len().div_ceil(MOST_CODES).max(1)).cloned().collect()
            });
        let is_all = |set: &&CodeSet| {
            let has_rows = |code: &Code| code.count != Some(0) && !code.value.starts_with('[');
            set.complete
                && codes.as_ref().map(Vec::len) == Some(set.values.len())
                && set.values.iter().all(has_rows)
        };
        Some(Self {
            coded_rows: set.filter(is_all).and_then(|set| set.values.iter().map(|code| code.count).sum()),
            name: column.name.clone(),
            family: column.family,
            form: (class == Class::Text).then(|| form_of(column)).flatten(),
            unique,
            has_nulls: column.null_share.is_some_and(|share| share > 0.0),
            range: range.and_then(|(low, high)| low.parse().ok().zip(high.parse().ok())),
            comment: column.comment.clone().filter(|_| codes.is_some()),
            codes,
        })
    }

    pub fn class(&self) -> Class {
        Class::of(self.family).unwrap_or(Class::Binary)
    }

    /// Whether this key could hold the column's values, as far as types, ranges and forms tell.
    pub fn may_hold(&self, column: &Self) -> bool {
        let looks = |text: &Self, form: &str| text.form.as_deref().is_none_or(|own| own == form);
        match ((self.class(), self), (column.class(), column)) {
            ((Class::Text, text), (Class::Integer, _)) | ((Class::Integer, _), (Class::Text, text)) => {
                looks(text, DIGITS)
            }
            ((Class::Text, text), (Class::Uuid, _)) | ((Class::Uuid, _), (Class::Text, text)) => {
                looks(text, UUID)
            }
            ((own, _), (theirs, _)) => own == theirs && self.overlaps(column),
        }
    }

    pub fn holds_numbers(&self) -> bool {
        self.class() == Class::Integer || self.form.as_deref() == Some(DIGITS)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.range.zip(other.range).is_none_or(|(own, theirs)| own.0 <= theirs.1 && own.1 >= theirs.0)
    }

    /// A form whose values two unrelated columns would not share. Numbers, words and `C001` are not among them.
    pub fn telling_form(&self) -> Option<&str> {
        let is_telling =
            |form: &&str| *form == UUID || form.contains("AA") && !form.contains(' ') && form.len() > 2;
        if self.class() == Class::Uuid { Some(UUID) } else { self.form.as_deref().filter(is_telling) }
    }
}

/// From a value that the card keeps, or from its pattern.
fn form_of(column: &CardColumn) -> Option<String> {
    let (values, shape) = (&column.values, column.shape.as_deref().unwrap_or_default());
    if shape == Shape::Uuid.name() {
        return Some(UUID.to_owned());
    } else if [Shape::Number, Shape::PaddedDigits].iter().any(|digits| digits.name() == shape) {
        return Some(DIGITS.to_owned());
    }
    let codes = values.codes.iter().flat_map(|set| &set.values).map(|code| &code.value);
    let mut kept = values.samples.iter().flatten().chain(codes).map(String::as_str);
    let example = (shape.strip_prefix("like ").and_then(|patterns| patterns.split(" or ").next()))
        .or_else(|| kept.find(|value| !value.is_empty() && !value.starts_with('[')))?;
    if is_number(example) {
        return Some(DIGITS.to_owned());
    }
    let class = |c: char| {
        if c.is_numeric() {
            '9'
        } else if c.is_alphabetic() {
            'A'
        } else if "-_".contains(c) {
            c
        } else {
            ' '
        }
    };
    let mut form: Vec<char> = example.chars().map(class).collect();
    form.dedup_by(|next, previous| next == previous && *next == '9');
    let is_word = form.len() > LONGEST_LETTER_CODE && !form.contains(&'9');
    Some(if is_word || form.len() > LONGEST_FORM { " ".to_owned() } else { form.into_iter().collect() })
}
