//! What search reads of a table. Whatever goes into a document must go into its stamp too.

use tablekeep_domain::{Result, UsableTable, copy_labels};
use tablekeep_search::{Column, Document};
use tablekeep_store::{Db, Organization};

use super::schema_name;
use crate::linked_terms::LinkedTerms;
use crate::reach::{CodeTables, Reach, Shown};

pub(super) struct Documents<'a> {
    reach: &'a Reach,
    terms: LinkedTerms,
    code_tables: CodeTables,
}

impl<'a> Documents<'a> {
    pub fn new(db: &Db<'_, Organization>, reach: &'a Reach) -> Result<Self> {
        let terms = LinkedTerms::of_connection(db, &reach.connection.name)?;
        Ok(Self { reach, terms, code_tables: CodeTables::default() })
    }

    pub fn read(&mut self, db: &Db<'_, Organization>, table: &UsableTable) -> Result<Document> {
        let named = Document {
            schema: schema_name(&table.name),
            name: table.name.table.clone(),
            deprecated: table.deprecated,
            ..Document::default()
        };
        let Some(shown) = self.reach.show(db, table, &mut self.code_tables)? else { return Ok(named) };
        let Shown { mut card, edits, notes, joins } = shown;
        for (target, join) in joins.iter().filter(|(_, join)| join.labels.is_some()) {
            if let Some(code_table) = self.code_tables.card(db, self.reach, *target)? {
                copy_labels(code_table, join, &mut card);
            }
        }
        let sets = card.columns.iter().filter_map(|column| column.values.codes.as_ref());
        let codes = sets.flat_map(|set| &set.values).flat_map(|code| code.label.iter().chain([&code.value]));
        let present =
            card.columns.iter().filter(|column| table.removed_columns().all(|gone| gone != column.name));
        let columns = present.map(|column| Column {
            name: column.name.clone(),
            description: described(&edits.column(&column.name).description, &column.meaning, &column.comment),
        });
        Ok(Document {
            description: described(&edits.description, &card.meaning, &card.comment),
            columns: columns.collect(),
            search_words: card.search_words,
            notes: notes.into_iter().map(|note| note.text).collect(),
            terms: self.terms.terms(&table.name),
            codes: codes.cloned().collect(),
            joins: joins.iter().filter_map(|(target, _)| self.reach.place(*target)).collect(),
            ..named
        })
    }
}

fn described(edit: &Option<String>, meaning: &Option<String>, comment: &Option<String>) -> String {
    format!(
        "{} {}",
        edit.as_ref().or(meaning.as_ref()).map_or("", String::as_str),
        comment.as_deref().unwrap_or_default()
    )
}
