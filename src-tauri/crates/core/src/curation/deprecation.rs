//! Deprecating a table, by hand or on a suggestion.

use tablekeep_domain::{Connection, Edits, Error, Result, TableName, TableRecord, listed, replacements_of};
use tablekeep_store::{Db, Organization};

use super::copies::{LikelyCopy, likely_copies};
use crate::lookup::connection_named;
use crate::{Administrator, TableRef, Workspace};

impl Administrator {
    /// Saying no also ends the table's suggestion.
    pub fn deprecate(
        &self,
        connection: &str,
        table: &TableRef,
        deprecated: bool,
        use_instead: Option<&TableRef>,
    ) -> Result<()> {
        self.organization.write(|db| {
            let connection = connection_named(db, connection)?;
            let tables = db.tables(connection.id)?;
            let table = table.find(&tables)?;
            let other = use_instead.map(|other| other.find(&tables)).transpose()?;
            if let Some(gone) = other.filter(|other| !other.available) {
                return Err(Error::invalid(format!(
                    "{} is unavailable, so it can replace no table.",
                    gone.name
                )));
            }
            self.set_deprecation(
                db,
                &connection,
                &table.name,
                Some(deprecated),
                other.map(|other| &other.name),
                None,
            )
        })
    }

    pub fn deprecation_suggestions(&self, connection: &str) -> Result<Vec<LikelyCopy>> {
        self.organization.read(|db| {
            let connection = connection_named(db, connection)?;
            likely_copies(db, &connection, &db.tables(connection.id)?, self.now())
        })
    }

    /// Answers the suggestions for all of these tables, or for none.
    pub fn answer_deprecations(
        &self,
        connection: &str,
        chosen: &[TableRef],
        accept: bool,
    ) -> Result<Vec<LikelyCopy>> {
        self.organization.write(|db| {
            let connection = connection_named(db, connection)?;
            let tables = db.tables(connection.id)?;
            let suggested = likely_copies(db, &connection, &tables, self.now())?;
            let answer = |table: &TableRecord| {
                let copy = suggested.iter().find(|copy| copy.name == table.name).ok_or_else(|| {
                    Error::not_found(format!("{} is not suggested for deprecation.", table.name)).remedy(
                        "It may have been answered already. `tablekeep edit --deprecated` takes any table.",
                    )
                })?;
                let other = accept.then_some(&copy.use_instead);
                self.set_deprecation(db, &connection, &copy.name, Some(accept), other, None)
                    .map(|()| copy.clone())
            };
            TableRef::find_all(chosen, &tables)?.into_iter().map(answer).collect()
        })
    }
}

impl Workspace {
    /// Refuses a replacement that leads back to the table.
    pub(crate) fn set_deprecation(
        &self,
        db: &Db<'_, Organization>,
        connection: &Connection,
        table: &TableName,
        deprecated: Option<bool>,
        use_instead: Option<&TableName>,
        via: Option<String>,
    ) -> Result<()> {
        check_replacement(table, deprecated, use_instead)?;
        if let Some(other) = use_instead {
            let replacements = db.replacements(connection.id)?;
            let onward: Vec<_> = replacements_of(other, &replacements).collect();
            if let Some(place) = onward.iter().position(|next| *next == table) {
                let steps: Vec<_> = onward[..=place].iter().map(ToString::to_string).collect();
                let message =
                    format!("{other} is deprecated itself, and leads back by way of {}.", listed(&steps, 10));
                return Err(
                    Error::invalid(message).remedy(format!("Take back the deprecation of {other} first."))
                );
            }
        }
        let edits =
            Edits { deprecated, use_instead: use_instead.cloned(), ..db.edits_named(connection.id, table)? };
        db.update_edits(connection.id, table, &edits, &self.signature(via))
    }
}

pub(crate) fn check_replacement(
    table: &TableName,
    deprecated: Option<bool>,
    use_instead: Option<&TableName>,
) -> Result<()> {
    match use_instead {
        Some(_) if deprecated != Some(true) => {
            Err(Error::invalid("Only a deprecated table has another to use instead."))
        }
        Some(other) if other == table => Err(Error::invalid(format!("{table} cannot replace itself."))),
        _ => Ok(()),
    }
}
