use tablekeep_domain::split_words;

use crate::index::Table;
use crate::weights::*;

/// How a table's names are written. Tables that were designed together are mostly written alike.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    columns: Case,
    /// That of the first column alone, unless it is too plain to tell. A later one may be another's addition.
    key: Option<Case>,
    name_has_capitals: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Lower,
    Upper,
    Humps,
    CapitalizedWords,
    Mixed,
}

impl Case {
    fn telling(name: &str) -> Option<Self> {
        match name {
            _ if !name.contains(char::is_uppercase) => None,
            _ if !name.contains(char::is_lowercase) && name.len() > 3 => Some(Self::Upper),
            _ if name.contains('_') => Some(Self::CapitalizedWords),
            _ => {
                let mut words = 0;
                split_words(name, |_| words += 1);
                (words > 1).then_some(Self::Humps)
            }
        }
    }
}

impl Style {
    pub(crate) fn of(table: &Table) -> Self {
        let capitalized = table.columns().filter(|name| name.starts_with(char::is_uppercase)).count();
        let columns = match &table.columns {
            all if !all.contains(char::is_uppercase) => Case::Lower,
            all if !all.contains(char::is_lowercase) => Case::Upper,
            all if !all.contains('_') => Case::Humps,
            _ if capitalized * 2 > table.columns().count() => Case::CapitalizedWords,
            _ => Case::Mixed,
        };
        Self {
            columns,
            key: table.columns().next().and_then(Case::telling),
            name_has_capitals: table.name.contains(char::is_uppercase),
        }
    }

    pub(crate) fn likeness(self, other: Self) -> f32 {
        let is_alike = self.columns == other.columns || self.key.is_some() && self.key == other.key;
        let columns = if is_alike { 1.0 } else { OTHER_COLUMN_STYLE };
        columns * if self.name_has_capitals == other.name_has_capitals { 1.0 } else { OTHER_NAME_STYLE }
    }
}
