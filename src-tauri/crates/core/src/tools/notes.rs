//! Facts about a table that anyone may add or change.

use tablekeep_domain::{Error, ErrorCode, Note, Result, TableId};

use crate::lookup::table_gone;
use crate::{Owner, Session, TableRef};

/// As many as a card shows of one note.
pub(crate) const NOTE_CHARS: usize = 1_000;
const MOST_NOTES: usize = 200;

fn no_note(id: &str) -> Error {
    Error::not_found(format!("That table has no note {id}.")).remedy("Someone may have removed it.")
}

impl Session {
    pub fn tool_note(&self, connection: &str, table: &str, text: &str) -> Result<Note> {
        self.save_note(super::resolve_as_written(&*self.reach(connection)?, table)?.id, None, text)
    }

    pub(super) fn save_note(&self, table: TableId, id: Option<&str>, text: &str) -> Result<Note> {
        let text = text.trim();
        if text.is_empty() {
            return Err(Error::invalid("The note is empty.").remedy("Write the fact in a sentence or two."));
        }
        if text.chars().count() > NOTE_CHARS {
            let message = format!("The note is longer than the limit of {NOTE_CHARS} characters.");
            return Err(Error::new(ErrorCode::TooLarge, message).remedy("Shorten it, or split it."));
        }
        // Its author's login may read what the other roles' may not.
        if self.person.is_some() && tablekeep_cards::mask_text(text).is_some() {
            return Err(Error::new(
                ErrorCode::Refused,
                "The note holds a personal value, and everyone would see it.",
            )
            .remedy("Say it without the value."));
        }
        self.organization.write(|db| {
            if !db.table(table)?.ok_or_else(table_gone)?.has_card() {
                return Err(Error::new(ErrorCode::Refused, "That table has no card to put a note on.")
                    .remedy("Analyze it first."));
            }
            let notes = db.notes(table)?;
            let id = match (id, notes.iter().find(|note| note.text == text)) {
                (Some(id), _) if notes.iter().all(|note| note.id != id) => return Err(no_note(id)),
                (Some(id), _) => id.to_owned(),
                (None, Some(same)) => return db.release_local_note(&same.id).map(|()| same.clone()),
                (None, None) if notes.len() >= MOST_NOTES => {
                    let message = format!("That table has {MOST_NOTES} notes, which is the limit.");
                    return Err(Error::new(ErrorCode::TooLarge, message).remedy("Remove some first."));
                }
                (None, None) => uuid::Uuid::new_v4().simple().to_string(),
            };
            let note = Note { id, text: text.to_owned(), author: self.who.to_string(), at: self.now() };
            db.release_local_note(&note.id)?;
            db.put_note(table, &note).map(|()| note)
        })
    }
}

impl Owner {
    /// Oldest first.
    pub fn notes(&self, connection: &str, table: &TableRef) -> Result<Vec<Note>> {
        let (tables, is_follower) = (self.stored_tables(connection)?.1, self.is_follower()?);
        match table.find(&tables)? {
            held_back if is_follower && !held_back.has_card() => Ok(Vec::new()),
            table => self.organization.read(|db| db.notes(table.id)),
        }
    }

    /// Changes the note `id`, or adds one.
    pub fn put_note(&self, connection: &str, table: &TableRef, id: Option<&str>, text: &str) -> Result<Note> {
        self.save_note(self.table_id(connection, table)?, id, text)
    }

    pub fn remove_note(&self, connection: &str, table: &TableRef, id: &str) -> Result<()> {
        let table = self.table_id(connection, table)?;
        self.organization.write(|db| match db.notes(table)?.iter().any(|note| note.id == id) {
            true => db.release_local_note(id).and_then(|()| db.delete_note(table, id)),
            false => Err(no_note(id)),
        })
    }

    fn table_id(&self, connection: &str, table: &TableRef) -> Result<TableId> {
        Ok(table.find(&self.stored_tables(connection)?.1)?.id)
    }
}
