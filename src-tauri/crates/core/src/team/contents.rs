//! What a role's publication holds. Everything that leaves the workspace is chosen here.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use tablekeep_domain::{
    Card, Change, Connection, ConnectionOptions, Coverage, Reading, Result, Role, TableName, TableRecord,
};
use tablekeep_glossary::{Entry, Link};
use tablekeep_review::Formula;
use tablekeep_store::{Db, Organization, RenameStatus};

use crate::glossary::{LinkTargets, WITHHELD_COLUMNS, WITHHELD_UNAVAILABLE};
use crate::impact::doubt_stands;
use crate::lookup::role_named;
use crate::question_screen::QuestionScreen;
use crate::reach::{Audience, CodeTables, Reach, Shown, WITHHELD};
use crate::summary::summary_for;
use crate::tables::reached;
use tablekeep_team::format::{
    ACCESS, CONNECTION, ENTRY, Item, PublishedAccess, PublishedConnection, PublishedEvent, PublishedQuestion,
    PublishedSummary, PublishedTable, QUESTION, SERVER, SUMMARY, held_back_key, key, table_key,
};
use tablekeep_team::{Exposure, hold_back_forgotten};

/// One connection as the role sees it.
struct Share {
    reach: Reach,
    stored: Vec<TableRecord>,
}

/// A server's publication is that of a role with every role's tables.
pub(super) fn published_role(db: &Db<'_, Organization>, name: &str) -> Result<Role> {
    if name != SERVER {
        return role_named(db, name);
    }
    let roles = db.roles()?;
    Ok(Role {
        name: SERVER.to_owned(),
        sample_rows: roles.iter().any(|role| role.sample_rows),
        allow: roles.into_iter().flat_map(|role| role.allow).collect(),
        show_names: None,
    })
}

fn access(db: &Db<'_, Organization>, role: &Role, shares: &[Share]) -> Result<Item> {
    let mut unpublished = Vec::new();
    for Share { reach, stored } in shares {
        let Connection { name, settings, .. } = &reach.connection;
        let left_out = stored.iter().filter(|table| reach.table(table.id).is_none()).map(|table| &table.name);
        let named = left_out.filter(|table| role.allows(name, table) && settings.options.includes(table));
        unpublished.extend(named.map(|table| (name.clone(), table.clone())));
    }
    Item::of(key(ACCESS, SERVER), &PublishedAccess { roles: db.roles()?, people: db.people()?, unpublished })
}

pub(super) fn contents(db: &Db<'_, Organization>, role: &Role) -> Result<Vec<Item>> {
    let (audience, mut shares) = (Arc::new(Audience::new(role.clone())), Vec::new());
    for connection in db.connections()? {
        let stored = db.tables(connection.id)?;
        if stored.iter().any(|table| role.allows(&connection.name, &table.name)) {
            shares.push(Share { reach: Reach::read(db, connection, Some(audience.clone()))?, stored });
        }
    }
    let mut items = Vec::new();
    for share in &shares {
        share.add_items(db, role, &mut items)?;
    }
    hold_back_forgotten(db, role, &mut items)?;
    if role.name == SERVER {
        items.push(access(db, role, &shares)?);
    }
    let targets = LinkTargets::read(db)?;
    for mut entry in db.entries()? {
        let all = entry.clone();
        let left_out: Vec<_> = entry
            .links
            .extract_if(.., |link| !shares.iter().any(|share| share.has(&targets, link)))
            .collect();
        let is_beside_kept = |link: &Link| entry.links.iter().any(|kept| kept.connection == link.connection);
        let mut is_misread = false;
        for link in left_out.iter().filter(|link| is_beside_kept(link)) {
            is_misread |= targets.is_misread_without(db, &all, link)?;
        }
        let is_gone = left_out.iter().any(|link| {
            let state = targets.state(&all, link);
            state.is_missed() && role.allows(&state.connection, &state.name)
        });
        let is_missed =
            !is_gone && left_out.iter().any(|link| is_beside_kept(link) && may_rest_on(&all, link));
        // These lead nowhere, so a follower's model is warned as the role's would be here, and they name nothing,
        // since a withdrawn table's name must leave the copy.
        let stand_ins = [
            (is_misread, WITHHELD_COLUMNS),
            (is_gone, WITHHELD_UNAVAILABLE),
            (is_missed && !is_misread, WITHHELD),
        ];
        for (_, table) in stand_ins.into_iter().filter(|(is_needed, _)| *is_needed) {
            entry.links.push(Link { connection: WITHHELD.into(), table: table.into() });
        }
        items.push(Item::of(key(ENTRY, &entry.term), &entry)?);
    }
    Ok(items)
}

/// Whether the formula might take another table's rows without this link.
fn may_rest_on(entry: &Entry, link: &Link) -> bool {
    let is_first = entry.links.iter().find(|own| own.connection == link.connection) == Some(link);
    entry.formula.as_ref().is_some_and(|formula| Formula::may_rest_on_link(formula, is_first))
}

impl Share {
    /// Found among all tables, so that a link to `PERSONS` is not taken for one to the role's `persons`.
    fn has(&self, targets: &LinkTargets, link: &Link) -> bool {
        link.connection == self.reach.connection.name
            && targets.table(link).is_some_and(|table| self.reach.table(table.record.id).is_some())
    }

    /// By name alone, since a reason may name what the role cannot see.
    fn doubted_terms(&self, db: &Db<'_, Organization>) -> Result<Vec<String>> {
        let mut names = BTreeSet::new();
        for doubt in db.term_doubts(self.reach.connection.id)? {
            let Some(term) = db.term(doubt.term)? else { continue };
            // The table that changed may lie outside the role, behind one of its views.
            let is_linked = term.entry.links.iter().any(|link| {
                link.connection == self.reach.connection.name && self.reach.linked(&link.table).is_some()
            });
            if doubt_stands(&doubt, &term) && (is_linked || self.reach.table(doubt.table).is_some()) {
                names.insert(term.entry.term);
            }
        }
        Ok(names.into_iter().collect())
    }

    fn add_items(&self, db: &Db<'_, Organization>, role: &Role, items: &mut Vec<Item>) -> Result<()> {
        let Connection { id, name, settings, .. } = &self.reach.connection;
        let mut history: HashMap<TableName, Vec<PublishedEvent>> = HashMap::new();
        for mut entry in db.history(*id)? {
            self.reach.screen_changes(db, &mut entry.changes)?;
            let event =
                PublishedEvent { id: entry.id, at: entry.at, state: entry.state, changes: entry.changes };
            history.entry(entry.name).or_default().push(event);
        }
        let mut renames = db.renames(*id)?;
        renames.retain(|rename| rename.status == RenameStatus::Confirmed);
        let backwards: Vec<_> = renames.iter().map(|rename| (&rename.to, &rename.from)).collect();
        let mut code_tables = CodeTables::default();
        for table in self.stored.iter().filter(|table| role.allows(name, &table.name)) {
            let (Some(analyzed_at), Some(shown)) =
                (table.analyzed_at, self.reach.show(db, table, &mut code_tables)?)
            else {
                continue;
            };
            let (Shown { mut card, mut edits, notes, joins }, key) = (shown, table_key(name, &table.name));
            self.reach.screen_replacement(table.id, &mut edits);
            let Some(table) = self.reach.table(table.id) else {
                items.push(Item::of(held_back_key(&key), &Exposure::of(&key, &card, role.sample_rows))?);
                continue;
            };
            let formerly =
                reached(&table.name, &backwards).into_iter().filter(|from| role.allows(name, from));
            let (dated_by, readings) = shared_readings(db, table, &mut card)?;
            card.view_sql = self.reach.view_sql(db, table, &card)?;
            let mut published = PublishedTable {
                connection: name.clone(),
                name: table.name.clone(),
                column_count: table.column_count,
                analyzed_at,
                failed: table.failure.is_some(),
                values_not_checked: table.watch.coverage.why_unread().is_some(),
                partly_checked: table.watch.coverage == Coverage::Partial,
                sample_rows: role.sample_rows,
                changes: table.changes.clone(),
                signals: self.reach.signals(db, table)?,
                readings,
                dated_by,
                card,
                edits,
                joins: joins.into_iter().map(|(_, join)| join).collect(),
                notes,
                formerly: formerly.cloned().collect(),
                history: history.remove(&table.name).unwrap_or_default(),
            };
            withhold_value_changes(&mut published);
            items.push(Item::of(key, &published)?);
        }
        let (summary, mut summary_stale) = (summary_for(db, &self.reach)?, false);
        if let Some(stored) = db.summary(*id)?.filter(|_| !summary.withheld && !summary.text.is_empty()) {
            let drew_on =
                stored.drew_on.iter().filter_map(|id| Some(self.reach.table(*id)?.name.clone())).collect();
            let (connection, text, built_at) = (name.clone(), summary.text, stored.built_at);
            summary_stale = summary.stale;
            items.push(Item::of(
                key(SUMMARY, name),
                &PublishedSummary { connection, text, built_at, drew_on },
            )?);
        }
        let mut screen = QuestionScreen::new(db, &self.reach);
        for question in db.questions(*id)? {
            if let Some(question) = screen.show(question)? {
                let key = key(QUESTION, &question.id.to_string());
                items.push(Item::of(key, &PublishedQuestion { connection: name.clone(), question })?);
            }
        }
        let connection = PublishedConnection {
            name: name.clone(),
            address: settings.address.without_login(),
            // The patterns name tables, and have been applied already.
            options: ConnectionOptions {
                include: Vec::new(),
                exclude: Vec::new(),
                show_names: self.reach.shows_names(),
                ..settings.options.clone()
            },
            enabled: self.reach.connection.enabled,
            server: self.reach.connection.server.clone(),
            verified_at: self.reach.connection.verified_at,
            checked_at: self.reach.connection.checked_at,
            summary_stale,
            check_failed: self.reach.connection.unverified.is_some(),
            doubted_terms: self.doubted_terms(db)?,
        };
        items.push(Item::of(key(CONNECTION, name), &connection)?);
        Ok(())
    }
}

/// Puts the card's figures back to those that were last shared, so that a busy table is not sent at every check.
fn shared_readings(
    db: &Db<'_, Organization>,
    table: &TableRecord,
    card: &mut Card,
) -> Result<(Option<String>, Vec<Reading>)> {
    const MOST_READINGS: u32 = 60;
    if card.row_security {
        return Ok((None, Vec::new()));
    }
    let (mut figures, readings) = db.shared_readings(table.id, MOST_READINGS)?;
    let dated_by = figures.dated_by.take();
    if let Some(rows) = figures.rows.as_mut().filter(|rows| card.rows != Some(**rows)) {
        rows.estimated = true;
    }
    card.follow(figures);
    Ok((dated_by, readings))
}

/// Past changes tell values only of columns whose codes go out on the card, and labels only where it has some.
fn withhold_value_changes(table: &mut PublishedTable) {
    let coded = table.card.columns.iter().filter(|column| column.values.codes.is_some());
    let mut coded: HashSet<String> = coded.map(|column| column.name.clone()).collect();
    for change in table.all_changes() {
        if let Change::ColumnRenamed { column, from } = change
            && (coded.contains(column) || coded.contains(from))
        {
            coded.extend([column.clone(), from.clone()]);
        }
    }
    let sets = table.card.columns.iter().filter_map(|column| column.values.codes.as_ref());
    let has_labels = sets.flat_map(|set| &set.values).any(|code| code.label.is_some());
    table.retain_changes(|change| match change {
        Change::LabelChanged(_) => has_labels,
        _ => change.values().is_none_or(|values| coded.contains(&values.column)),
    });
}
