//! The administrator's side: what goes out, and what is taken in.

use tablekeep_domain::{Note, Result, TableName};
use tablekeep_sources::driver;
use tablekeep_team::format::Item;
use tablekeep_team::{Host, Message, PublicationRow, Published, Publisher};

use super::contents::{contents, published_role};
use crate::lookup::connection_named;
use crate::reach::WITHHELD;
use crate::tools::NOTE_CHARS;
use crate::{Administrator, Owner, SecretInput};

impl Owner {
    pub fn publications(&self) -> Result<Vec<PublicationRow>> {
        self.organization.read(tablekeep_team::publications)
    }
}

impl Administrator {
    pub fn publisher(&self) -> Publisher<'_> {
        Publisher {
            organization: &self.organization,
            locks: &self.locks,
            host: self,
            now: self.now(),
            stop: &self.stop,
        }
    }

    /// `replace` overwrites what another workspace or another program put there.
    pub async fn publish(
        &self,
        role: &str,
        to: &str,
        password: SecretInput,
        replace: bool,
    ) -> Result<Published> {
        let definition = self.organization.read(|db| published_role(db, role))?;
        // Where the source can be reached, this finds row-level security that was turned on since the last check.
        for connection in self.organization.read(|db| db.connections())? {
            if driver(connection.settings.address.engine).abilities.has_row_security
                && definition.reaches(&connection.name)
            {
                let _verified_or_not = self.unless_stopped(self.verify_list(&connection)).await?;
            }
        }
        self.publisher().publish(role, to, password, replace).await
    }

    /// A table that is out of reach just now still has its card, and takes the note.
    fn receive_note(
        &self,
        (role, sender): (&str, &str),
        (connection, table): (&str, &TableName),
        id: String,
        text: Option<String>,
    ) -> Result<()> {
        let is_allowed = self.organization.read(|db| published_role(db, role))?.allows(connection, table);
        let stored =
            self.organization.read(|db| db.table_named(connection_named(db, connection)?.id, table))?;
        let Some(table) = stored.filter(|stored| stored.has_card() && is_allowed) else { return Ok(()) };
        self.organization.write(|db| match text {
            None => db.delete_note(table.id, &id),
            Some(text) if text.chars().count().max(id.len()) > NOTE_CHARS => Ok(()),
            Some(text) => {
                // An edit made without seeing the whole note must not replace it.
                let id = if text.contains(WITHHELD) { format!("{id}-{role}") } else { id };
                db.put_note(table.id, &Note { id, text, author: sender.to_owned(), at: self.now() })
            }
        })
    }
}

impl Host for Administrator {
    fn contents(&self, role: &str) -> Result<Vec<Item>> {
        self.organization.read(|db| contents(db, &published_role(db, role)?))
    }

    fn receive(&self, role: &str, sender: &str, message: Message) -> Result<()> {
        match message {
            Message::Suggestion { entry } => self.suggest_from(entry, sender).map(drop),
            Message::Question { connection, draft } => {
                self.acting_as(Some(role))?.take_offer(&connection, &draft, sender)
            }
            Message::Usage { origin, counts } => self.receive_usage(sender, &origin, &counts),
            Message::Note { connection, table, id, text } => {
                self.receive_note((role, sender), (&connection, &table), id, text)
            }
        }
    }
}
