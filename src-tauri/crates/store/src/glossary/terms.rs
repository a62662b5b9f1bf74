use rusqlite::{Row, params};
use tablekeep_domain::{Result, TableName};
use tablekeep_glossary::{Entry, Link, spelling_key};

use crate::Db;
use crate::columns::{Columns, Json};

pub type TermId = i64;

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub id: TermId,
    pub entry: Entry,
}

fn read(row: &Row<'_>) -> rusqlite::Result<Term> {
    Ok(Term { id: row.get(0)?, entry: row.json(1)? })
}

impl<S> Db<'_, S> {
    /// Differs after any change to the terms.
    pub fn glossary_version(&self) -> Result<Option<i64>> {
        self.row("SELECT token FROM glossary_version", [], |row| row.get(0))
    }

    /// Oldest first.
    pub fn terms(&self) -> Result<Vec<Term>> {
        self.rows("SELECT id, entry FROM terms ORDER BY id", [], read)
    }

    pub fn entries(&self) -> Result<Vec<Entry>> {
        Ok(self.terms()?.into_iter().map(|term| term.entry).collect())
    }

    pub fn term(&self, id: TermId) -> Result<Option<Term>> {
        self.row("SELECT id, entry FROM terms WHERE id = ?", [id], read)
    }

    /// The entry that has this spelling as its term or as a synonym.
    pub fn term_spelled(&self, spelling: &str) -> Result<Option<Term>> {
        let sql = "SELECT id, entry FROM spellings JOIN terms ON id = term_id WHERE key = ?";
        self.row(sql, [spelling_key(spelling)], read)
    }

    pub fn terms_linked_to_connection(&self, connection: &str) -> Result<Vec<Term>> {
        let sql =
            "SELECT id, entry FROM terms WHERE id IN (SELECT term_id FROM term_links WHERE connection = ?)";
        self.rows(sql, [connection], read)
    }

    pub fn entries_linked_to(&self, connection: &str, table: &TableName) -> Result<Vec<Entry>> {
        self.rows(
            "SELECT entry FROM terms WHERE id IN (SELECT term_id FROM term_links WHERE connection = ? AND name IN (?, ?))",
            params![connection, table.to_string(), table.table],
            |row| row.json(0),
        )
    }

    /// Links the entries of one table to another too, and gives each before and after.
    pub fn copy_links(
        &self,
        connection: &str,
        from: &TableName,
        to: &TableName,
    ) -> Result<Vec<(Entry, Entry)>> {
        let (mut changed, linked) = (Vec::new(), self.entries_linked_to(connection, to)?);
        for before in
            self.entries_linked_to(connection, from)?.into_iter().filter(|entry| !linked.contains(entry))
        {
            let mut after = before.clone();
            after.links.push(Link { connection: connection.to_owned(), table: to.to_string() });
            // An entry that has as many links as it may keeps those.
            if let (Some(term), Ok(after)) = (self.term_spelled(&before.term)?, after.tidied()) {
                self.put_term(Some(term.id), &after)?;
                changed.push((before, after));
            }
        }
        Ok(changed)
    }

    /// Adds a tidied entry, or replaces the one with this id. Its spellings must be free.
    pub fn put_term(&self, id: Option<TermId>, entry: &Entry) -> Result<TermId> {
        if let Some(id) = id {
            self.delete_term(id)?;
        }
        let id = self.insert("INSERT INTO terms VALUES (?, ?)", params![id, Json(entry)])?;
        for spelling in entry.spellings() {
            self.execute("INSERT INTO spellings VALUES (?, ?)", params![spelling_key(spelling), id])?;
        }
        for link in &entry.links {
            self.execute(
                "INSERT INTO term_links VALUES (?, ?, ?)",
                params![link.connection, link.table, id],
            )?;
        }
        Ok(id)
    }

    pub fn delete_term(&self, id: TermId) -> Result<()> {
        self.execute("DELETE FROM terms WHERE id = ?", [id]).map(drop)
    }

    /// Makes this glossary a copy of another, which has its own audit log.
    pub fn replace_entries(&self, entries: &[Entry]) -> Result<()> {
        if self.entries()? == entries {
            return Ok(());
        }
        self.execute("DELETE FROM terms", [])?;
        entries.iter().try_for_each(|entry| {
            let entry = entry.clone().tidied()?;
            match self.clash(None, &entry)? {
                Some((spelling, other)) => Err(Entry::clash(spelling, &other.entry.term)),
                None => self.put_term(None, &entry).map(drop),
            }
        })
    }

    /// The first spelling of `entry` that a term other than `own` has, and that term.
    pub fn clash<'e>(&self, own: Option<TermId>, entry: &'e Entry) -> Result<Option<(&'e str, Term)>> {
        for spelling in entry.spellings() {
            if let Some(other) = self.term_spelled(spelling)?.filter(|other| Some(other.id) != own) {
                return Ok(Some((spelling, other)));
            }
        }
        Ok(None)
    }
}
