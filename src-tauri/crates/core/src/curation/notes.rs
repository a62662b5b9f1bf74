//! Going through the notes, which reach models without anyone's approval.

use tablekeep_domain::{ColumnEdit, Error, Result};

use crate::{Administrator, RecentNote, TableRef};

const MOST_LISTED: u32 = 200;

impl Administrator {
    pub fn recent_notes(&self) -> Result<Vec<RecentNote>> {
        self.organization.read(|db| db.recent_notes(MOST_LISTED))
    }

    pub fn delete_note(&self, id: &str) -> Result<()> {
        let RecentNote { connection, table_id, .. } = self.note_by_id(id)?;
        self.remove_note(&connection, &TableRef::Id(table_id), id)
    }

    /// Adds the note, or `text` in its place, to the description of its table or of a column. Then the note goes.
    pub async fn describe_with_note(&self, id: &str, column: Option<&str>, text: Option<&str>) -> Result<()> {
        let RecentNote { connection, table_id, note, .. } = self.note_by_id(id)?;
        let (table, text) = (TableRef::Id(table_id), text.unwrap_or(&note.text).trim());
        if text.is_empty() {
            return Err(Error::invalid("The description is empty.").remedy("Write it, or delete the note."));
        }
        let extended = |description: Option<String>| match description {
            Some(description) if description.lines().any(|line| line == text) => Some(description),
            Some(description) => Some(format!("{description}\n{text}")),
            None => Some(text.to_owned()),
        };
        if let Some(column) = column {
            let extend = |edit: &mut ColumnEdit| edit.description = extended(edit.description.take());
            self.edit_column(&connection, &table, column, extend).await?;
        } else {
            let description = self.organization.read(|db| db.edits(table_id))?.description;
            self.describe_table(&connection, &table, extended(description))?;
        }
        self.remove_note(&connection, &table, id)
    }

    fn note_by_id(&self, id: &str) -> Result<RecentNote> {
        self.organization.read(|db| db.note_by_id(id))?.ok_or_else(|| {
            Error::not_found(format!("There is no note {id}.")).remedy("Someone may have removed it.")
        })
    }
}
