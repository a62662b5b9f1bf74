//! What a role may get of the tables that it can use. The tools and publications both read cards through this.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use parking_lot::Mutex;
use tablekeep_domain::{Card, Edits, Join, Note, Result, Role, TableId, TableName, TableRecord};
use tablekeep_store::{Db, Organization};

use super::Reach;
use super::names::{OutsideNames, mention_test};
use super::readable_card;

type Tx<'a> = Db<'a, Organization>;

/// A role as of one revision of the store.
pub(crate) struct Audience {
    pub(crate) role: Role,
    boundary: OnceLock<[Vec<TableName>; 2]>,
    names: OnceLock<OutsideNames>,
    secured: Mutex<HashMap<TableId, bool>>,
}

/// A card, and what sits beside it, as one session gets them.
pub(crate) struct Shown {
    pub(crate) card: Card,
    pub(crate) edits: Edits,
    pub(crate) notes: Vec<Note>,
    /// Each with the id of its target, which is within reach.
    pub(crate) joins: Vec<(TableId, Join)>,
}

/// The cards that lend labels to others, each read once.
#[derive(Default)]
pub(crate) struct CodeTables(HashMap<TableId, Option<Card>>);

impl CodeTables {
    pub(crate) fn card(&mut self, db: &Tx<'_>, reach: &Reach, id: TableId) -> Result<Option<&Card>> {
        let card = match self.0.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(reach.table(id).map_or_else(|| db.card(id), |table| readable_card(db, table))?)
            }
        };
        Ok(card.as_ref())
    }
}

pub(super) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl Audience {
    pub(crate) fn new(role: Role) -> Self {
        Self { role, boundary: OnceLock::new(), names: OnceLock::new(), secured: Mutex::default() }
    }

    /// The tables of every connection that are inside the role, and those that are outside it.
    pub(crate) fn boundary(&self, db: &Tx<'_>) -> Result<&[Vec<TableName>; 2]> {
        once(&self.boundary, || {
            let (mut inside, mut outside) = (Vec::new(), Vec::new());
            for connection in db.connections()? {
                for TableRecord { name, .. } in db.tables(connection.id)? {
                    let allowed = self.role.allows(&connection.name, &name)
                        && connection.settings.options.includes(&name);
                    if allowed { inside.push(name) } else { outside.push(name) }
                }
            }
            for (connection, name) in tablekeep_team::followed_access(db)?.unpublished {
                if self.role.allows(&connection, &name) { inside.push(name) } else { outside.push(name) }
            }
            Ok([inside, outside])
        })
    }

    fn names(&self, db: &Tx<'_>) -> Result<&OutsideNames> {
        once(&self.names, || {
            self.boundary(db).and_then(|[inside, outside]| OutsideNames::new(inside, outside))
        })
    }

    /// Values were read with the administrator's account, which may see rows that the role's people do not.
    pub(crate) fn gets_no_values_of(&self, db: &Tx<'_>, table: TableId) -> Result<bool> {
        Ok(match self.secured.lock().entry(table) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => *unknown.insert(db.is_under_row_security(table)?),
        })
    }

    pub(crate) fn withhold_values(&self, card: &mut Card) {
        if card.row_security {
            card.withdraw_all_values();
        } else if !self.role.sample_rows {
            card.withdraw_samples();
        }
    }
}

impl Reach {
    pub(crate) fn place(&self, id: TableId) -> Option<usize> {
        self.places.get(&id).copied()
    }

    /// Whether the table itself is within reach is the caller's concern.
    pub(crate) fn show(
        &self,
        db: &Tx<'_>,
        table: &TableRecord,
        code_tables: &mut CodeTables,
    ) -> Result<Option<Shown>> {
        let Some(card) = readable_card(db, table)? else { return Ok(None) };
        let (edits, notes, joins) = (db.edits(table.id)?, db.notes(table.id)?, db.joins_from(table.id)?);
        let mut shown = Shown { card, edits, notes, joins };
        for (column, _) in shown.edits.columns.iter().filter(|(_, edit)| edit.marks_rows == Some(false)) {
            shown.card.row_facts.disregard(column);
        }
        if let Some(audience) = &self.audience {
            self.withhold_labels(db, &mut shown, code_tables)?;
            audience.withhold_values(&mut shown.card);
            shown.card.foreign_keys.clear();
            audience.names(db)?.redact_table(&mut shown);
        }
        shown.joins.retain(|(target, _)| self.table(*target).is_some());
        Ok(Some(shown))
    }

    /// Every table whose prose could lose one of these names, and some others.
    pub(crate) fn tables_mentioning<'a>(
        &self,
        db: &Tx<'_>,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<TableId>> {
        db.tables_with_text(self.connection.id, mention_test(names)?)
    }

    /// Labels and groups are a code table's values, so a role gets them only where it gets that table's own.
    fn withhold_labels(&self, db: &Tx<'_>, shown: &mut Shown, code_tables: &mut CodeTables) -> Result<()> {
        for (target, mut join) in std::mem::take(&mut shown.joins) {
            if let Some(labels) = join.labels.clone() {
                let Some(codes) = code_tables.card(db, self, target)? else { continue };
                let withheld =
                    self.table(target).is_none() || codes.row_security || codes.code_table.is_none();
                if withheld {
                    shown.card.forget_quotes(labels_and_groups(codes));
                    join.labels = None;
                }
                if labels.group.is_some() && (withheld || shown.card.row_security) {
                    continue;
                }
            }
            shown.joins.push((target, join));
        }
        Ok(())
    }

    /// Whether a join that starts from `source` may be told to one who reads its target's card.
    pub(crate) fn shows_join(
        &self,
        db: &Tx<'_>,
        source: TableId,
        join: &Join,
        target: &Card,
    ) -> Result<bool> {
        let is_grouped = join.labels.as_ref().is_some_and(|labels| labels.group.is_some());
        match self.audience.as_ref().filter(|_| is_grouped) {
            Some(audience) => Ok(target.code_table.is_some() && !audience.gets_no_values_of(db, source)?),
            None => Ok(true),
        }
    }

    /// Takes the names of outside tables out of a text. False if it drew on a table whose values are out of reach.
    pub(crate) fn shows_text(&self, db: &Tx<'_>, text: &mut String, drew_on: &[TableId]) -> Result<bool> {
        if let Some(audience) = &self.audience {
            audience.names(db)?.redact(text, &[]);
            for table in drew_on {
                if audience.gets_no_values_of(db, *table)? {
                    return Ok(false);
                }
            }
        }
        Ok(drew_on.iter().all(|table| self.table(*table).is_some()))
    }
}

fn labels_and_groups(code_table: &Card) -> Vec<String> {
    let sets = code_table.columns.iter().filter_map(|column| column.values.codes.as_ref());
    sets.flat_map(|set| &set.values).flat_map(|code| [&code.label, &code.group]).flatten().cloned().collect()
}
