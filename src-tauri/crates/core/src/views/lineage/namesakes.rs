use std::collections::HashSet;

use tablekeep_sql::Reach;

use super::known::KnownColumn;

/// All that can be said of a view whose definition is hidden. MySQL keeps the type of a column that it renames.
#[derive(Default)]
pub(super) struct Namesakes {
    ordinary: HashSet<(String, String)>,
    personal_types: HashSet<String>,
    any_withheld: bool,
}

impl Namesakes {
    pub(super) fn among<'a>(columns: impl Iterator<Item = &'a KnownColumn>) -> Self {
        let mut found = Self::default();
        for column in columns {
            if column.may_be_followed(Reach::Figures) {
                found.any_withheld = true;
                found
                    .personal_types
                    .extend(column.may_be_followed(Reach::Values).then(|| column.data_type.clone()));
            } else {
                found.ordinary.insert((column.name.to_lowercase(), column.data_type.clone()));
            }
        }
        found
    }

    /// Whether the column is taken for personal, and whether for withheld.
    pub(super) fn judge(&self, column: &KnownColumn) -> (bool, bool) {
        let is_renamed = !self.ordinary.contains(&(column.name.to_lowercase(), column.data_type.clone()));
        (is_renamed && self.personal_types.contains(&column.data_type), is_renamed && self.any_withheld)
    }
}
