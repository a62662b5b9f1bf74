//! Taking a column's values off a card.

use std::collections::HashSet;
use std::mem::take;

use crate::{Card, CodeOrigin, ColumnValues, Edits, RowFacts, Withheld, quotes};

impl Card {
    /// Removes the column's values, the labels that came from it, and whatever a model wrote that repeats them.
    pub fn withdraw_values(&mut self, name: &str) {
        let Some(column) = self.column_mut(name) else { return };
        column.meaning = None;
        let mut withdrawn = take(&mut column.values).into_texts();
        self.row_facts.filters.retain(|filter| filter.column != name);
        if let Some(table) = self.code_table.take_if(|table| {
            table.code == name || table.label == name || table.group.as_deref() == Some(name)
        }) && let Some(key) = self.column_mut(&table.code)
        {
            let codes = key.values.codes.iter_mut().flat_map(|set| &mut set.values);
            withdrawn.extend(codes.filter_map(|code| code.label.take()));
            if table.group.as_deref() == Some(name) {
                key.values.codes = None;
            } else {
                self.code_table = table.group.is_some().then_some(table);
            }
        }
        self.forget_quotes(withdrawn);
    }

    /// Leaves the structure alone: no value, no count of rows, and nothing that a model wrote from them.
    pub fn withdraw_all_values(&mut self) {
        (self.meaning, self.code_table, self.rows, self.sampled_rows) = (None, None, None, 0);
        self.search_words.clear();
        self.row_facts = RowFacts::default();
        for column in &mut self.columns {
            (column.meaning, column.null_share, column.values) = (None, None, ColumnValues::default());
        }
    }

    /// Removes the sample rows, and whatever a model wrote that repeats a value found only in them.
    pub fn withdraw_samples(&mut self) {
        let samples = self.columns.iter_mut().flat_map(|column| take(&mut column.values.samples));
        let mut samples: Vec<String> = samples.flatten().collect();
        if self.meaning.is_some() || self.columns.iter().any(|column| column.meaning.is_some()) {
            let mut kept = HashSet::new();
            for values in self.columns.iter().map(|column| &column.values) {
                kept.extend(
                    values.codes.iter().flat_map(|set| &set.values).filter_map(|code| code.label.clone()),
                );
                kept.extend(values.clone().into_texts());
            }
            samples.retain(|sample| !kept.contains(sample));
        }
        self.forget_quotes(samples);
    }

    /// Removes whatever a model wrote that repeats one of these values.
    pub fn forget_quotes(&mut self, withdrawn: Vec<String>) {
        let quotes = |text: &String| withdrawn.iter().any(|value| quotes(text, value));
        self.search_words.retain(|word| !quotes(word));
        for meaning in self.columns.iter_mut().map(|column| &mut column.meaning).chain([&mut self.meaning]) {
            meaning.take_if(|text| quotes(text));
        }
    }

    /// Applies the flags that take values away. Those that ask for values wait for the next analysis.
    pub fn enforce(&mut self, edits: &Edits) {
        for (name, edit) in &edits.columns {
            let Some(column) = self.column_mut(name) else { continue };
            if edit.code == Some(false) {
                let set = column.values.codes.take();
                if set.is_some_and(|set| set.origin == CodeOrigin::CodeTableKey) {
                    self.code_table = None;
                }
            }
            let Some(column) = self.column_mut(name) else { continue };
            match (edit.personal, column.withheld == Some(Withheld::Personal)) {
                (Some(true), false) => {
                    column.withheld = Some(Withheld::Personal);
                    // Its pattern would tell much of a password.
                    if take(&mut column.doubtful) {
                        column.shape = None;
                    }
                    self.withdraw_values(name);
                }
                (Some(false), true) => column.withheld = None,
                _ => {}
            }
        }
    }
}

impl ColumnValues {
    pub fn into_texts(self) -> Vec<String> {
        let codes = self.codes.into_iter().flat_map(|set| set.values).map(|code| code.value);
        let range = self.range.into_iter().flat_map(<[String; 2]>::from);
        let frequent = self.frequent.into_iter().map(|(value, _)| value);
        codes.chain(range).chain(frequent).chain(self.samples.into_iter().flatten()).collect()
    }
}
