//! What a role's publication holds. Everything that leaves the workspace is chosen here.

use std::collections::{HashMap, HashSet};

use tablekeep_domain::{
    Card, Change, Connection, ConnectionOptions, Result, Role, TableId, TableName, TableRecord, UsableTable,
    resolve_table, usable,
};
use tablekeep_glossary::Link;
use tablekeep_store::{Db, Organization};

use super::names::OutsideNames;
use crate::tables::readable_card;
use crate::team::format::{
    CONNECTION, ENTRY, Item, PublishedConnection, PublishedEvent, PublishedSummary, PublishedTable, SUMMARY,
    key, table_key,
};

/// One connection as the role sees it.
struct Share {
    connection: Connection,
    stored: Vec<TableRecord>,
    usable: HashMap<TableId, UsableTable>,
    by_name: HashMap<String, TableId>,
}

pub(super) fn contents(db: &Db<'_, Organization>, role: &Role) -> Result<Vec<Item>> {
    let (mut shares, mut inside, mut outside) = (Vec::new(), Vec::new(), Vec::new());
    for connection in db.connections()? {
        let stored = db.tables(connection.id)?;
        let known = inside.len();
        for name in stored.iter().map(|table| &table.name) {
            let allowed = role.allows(&connection.name, name) && connection.settings.options.includes(name);
            let side = if allowed { &mut inside } else { &mut outside };
            side.push(name.clone());
        }
        if inside.len() > known {
            let usable = stored.iter().filter_map(|table| usable(table.clone(), &connection, Some(role)));
            let usable = usable.map(|table| (table.id, table)).collect();
            let by_name = stored.iter().map(|table| (table.name.to_string(), table.id)).collect();
            shares.push(Share { connection, stored, usable, by_name });
        }
    }
    let names = OutsideNames::new(&inside, &outside)?;
    let mut items = Vec::new();
    for share in &shares {
        share.add_items(db, role, &names, &mut items)?;
    }
    for mut entry in db.entries()? {
        entry.links.retain(|link| shares.iter().any(|share| share.has(link)));
        items.push(Item::of(key(ENTRY, &entry.term), &entry)?);
    }
    Ok(items)
}

impl Share {
    /// Resolved among all tables, so that a link to `PERSONS` is not taken for one to the role's `persons`.
    fn has(&self, link: &Link) -> bool {
        let resolved = || Some(resolve_table(&link.table, &self.stored, |table| &table.name).ok()?.id);
        link.connection == self.connection.name
            && self
                .by_name
                .get(&link.table)
                .copied()
                .or_else(resolved)
                .is_some_and(|id| self.usable.contains_key(&id))
    }

    fn add_items(
        &self,
        db: &Db<'_, Organization>,
        role: &Role,
        names: &OutsideNames,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let Connection { id, name, settings, .. } = &self.connection;
        let mut history: HashMap<TableName, Vec<PublishedEvent>> = HashMap::new();
        for entry in db.history(*id)? {
            let event =
                PublishedEvent { id: entry.id, at: entry.at, state: entry.state, changes: entry.changes };
            history.entry(entry.name).or_default().push(event);
        }
        let (mut secured, mut code_tables) = (HashSet::new(), HashMap::new());
        for table in self.stored.iter().filter_map(|table| self.usable.get(&table.id)) {
            let (Some(analyzed_at), Some(card)) = (table.analyzed_at, readable_card(db, table)?) else {
                continue;
            };
            secured.extend(card.row_security.then_some(table.id));
            let mut published = PublishedTable {
                connection: name.clone(),
                name: table.name.clone(),
                column_count: table.column_count,
                analyzed_at,
                failed: table.failure.is_some(),
                values_not_checked: table.watch.values_not_checked.is_some(),
                changes: table.changes.clone(),
                card,
                edits: db.edits(table.id)?,
                joins: Vec::new(),
                notes: db.notes(table.id)?,
                history: history.remove(&table.name).unwrap_or_default(),
            };
            self.add_joins(db, table, &mut published, &mut code_tables)?;
            withhold_values(&mut published, role);
            names.redact_table(&mut published);
            items.push(Item::of(table_key(name, &table.name), &published)?);
        }
        let mut summary_stale = false;
        if let Some(mut summary) = db.summary(*id)?.filter(|summary| !summary.text.is_empty()) {
            let shared =
                |id: &TableId| Some(self.usable.get(id).filter(|_| !secured.contains(id))?.name.clone());
            if let Some(drew_on) = summary.drew_on.iter().map(shared).collect() {
                summary_stale = summary.analyses != db.analyses(*id)?;
                names.redact(&mut summary.text, &[]);
                let (connection, text, built_at) = (name.clone(), summary.text, summary.built_at);
                items.push(Item::of(
                    key(SUMMARY, name),
                    &PublishedSummary { connection, text, built_at, drew_on },
                )?);
            }
        }
        let connection = PublishedConnection {
            name: name.clone(),
            address: settings.address.without_login(),
            // The patterns name tables, and have been applied already.
            options: ConnectionOptions {
                include: Vec::new(),
                exclude: Vec::new(),
                ..settings.options.clone()
            },
            enabled: self.connection.enabled,
            server: self.connection.server.clone(),
            verified_at: self.connection.verified_at,
            checked_at: self.connection.checked_at,
            summary_stale,
        };
        items.push(Item::of(key(CONNECTION, name), &connection)?);
        Ok(())
    }

    /// Labels and groups are a code table's values, so they go out only where that table's own do.
    fn add_joins(
        &self,
        db: &Db<'_, Organization>,
        table: &UsableTable,
        published: &mut PublishedTable,
        code_tables: &mut HashMap<TableId, Option<Card>>,
    ) -> Result<()> {
        published.card.foreign_keys.clear();
        for (target, mut join) in db.joins_from(table.id)? {
            let shared = self.usable.get(&target);
            if let Some(labels) = join.labels.clone() {
                if let std::collections::hash_map::Entry::Vacant(entry) = code_tables.entry(target) {
                    entry.insert(shared.map_or_else(|| db.card(target), |target| readable_card(db, target))?);
                }
                let Some(codes) = &code_tables[&target] else { continue };
                let withheld = shared.is_none() || codes.row_security || codes.code_table.is_none();
                if withheld {
                    published.card.forget_quotes(labels_and_groups(codes));
                    join.labels = None;
                }
                if labels.group.is_some() && (withheld || published.card.row_security) {
                    continue;
                }
            }
            published.joins.extend(shared.map(|_| join));
        }
        Ok(())
    }
}

fn labels_and_groups(code_table: &Card) -> Vec<String> {
    let sets = code_table.columns.iter().filter_map(|column| column.values.codes.as_ref());
    sets.flat_map(|set| &set.values).flat_map(|code| [&code.label, &code.group]).flatten().cloned().collect()
}

/// They were read with the administrator's account, which may see more than the role's people do.
fn withhold_values(table: &mut PublishedTable, role: &Role) {
    if table.card.row_security {
        table.card.withdraw_all_values();
    } else if !role.sample_rows {
        table.card.withdraw_samples();
    }
    let coded = table.card.columns.iter().filter(|column| column.values.codes.is_some());
    let mut coded: HashSet<String> = coded.map(|column| column.name.clone()).collect();
    for change in table.all_changes() {
        if let Change::ColumnRenamed { column, from } = change
            && (coded.contains(column) || coded.contains(from))
        {
            coded.extend([column.clone(), from.clone()]);
        }
    }
    table.retain_changes(|change| change.values().is_none_or(|values| coded.contains(&values.column)));
}
