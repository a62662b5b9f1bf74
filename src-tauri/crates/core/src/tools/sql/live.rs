//! The tables of one query as they are this moment, beside what their cards know.

use std::collections::BTreeSet;

use tablekeep_cards::{Pairs, holds_only_names, looks_like_a_name, looks_personal};
use tablekeep_domain::{
    Ancestry, Card, CardColumn, Change, ColumnValues, Edits, Error, ErrorCode, Ingredients, Layout,
    ListedColumn, ListedTable, Observations, Result, TableName, TypeFamily, UsableTable, Withheld,
};
use tablekeep_review::TableFacts;
use tablekeep_sources::{Source, driver};

use crate::Session;
use crate::keyed::is_personal_key;
use crate::lookup::table_gone;
use crate::reach::{Reach, table_facts, unread_column};

pub(super) struct LiveTable<'a> {
    pub(super) table: &'a UsableTable,
    /// Those of the last check, and any to the columns since.
    pub(super) changes: Vec<Change>,
    pub(super) columns: Vec<LiveColumn>,
    /// What makes it a key/value or audit table. A view may show several.
    pub(super) pairs: Vec<Pairs>,
    /// It is under row-level security, or a view over such a table. Set only for a served caller.
    pub(super) secured: bool,
}

pub(super) struct LiveColumn {
    pub(super) name: String,
    pub(super) personal: bool,
    /// It is personal for holding people's names, and nothing else.
    pub(super) is_name: bool,
    /// No administrator has said whether it is personal.
    pub(super) unflagged: bool,
    /// It is new and can hold text, and neither an analysis nor an administrator has judged it.
    pub(super) unjudged: bool,
    /// Its card lists a personal key of its documents.
    pub(super) has_personal_keys: bool,
}

impl Session {
    pub(super) async fn live_tables<'a>(
        &self,
        reach: &'a Reach,
        names: &[TableName],
    ) -> Result<Vec<(LiveTable<'a>, TableFacts)>> {
        if !reach.connection.enabled {
            return Err(Error::new(ErrorCode::Refused, "The connection is off.").remedy("Turn it on first."));
        }
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let source = self.source_for(reach).await?;
        let listing = source.list_only(names).await?;
        // A view may have come to show a personal column since its card was made.
        let wanted: Vec<_> = listing.tables.iter().collect();
        let views = self.read_views(&reach.connection, &*source, &listing.tables, &wanted).await?;
        let secured = self.secured_now(reach, &*source, &listing.tables).await?;
        let compare = |name: &TableName| {
            let Some(live) = listing.tables.iter().find(|live| live.name == *name) else {
                return Err(match listing.undetermined.contains(name) {
                    true => Error::new(
                        ErrorCode::Timeout,
                        format!("The columns of {name} cannot be read just now."),
                    )
                    .remedy("Try again in a moment. If it lasts, the table may be broken."),
                    false if reach.login.is_some() => Error::new(
                        ErrorCode::PermissionDenied,
                        format!("Your role's database login cannot read {name}."),
                    )
                    .remedy("Answer without it, or ask an administrator for the grant."),
                    false => Error::not_found(format!("{name} was dropped or revoked since the last check."))
                        .remedy("Answer without it, or say that it is gone."),
                });
            };
            let table = reach.named(name).ok_or_else(table_gone)?;
            let (card, mut edits, seen) = self
                .organization
                .read(|db| Ok((db.card(table.id)?, db.edits(table.id)?, db.layout_of(table.id)?)))?;
            let view = views.get(name).map(|view| view.as_ref().map_err(Error::clone)).transpose()?;
            view.iter().for_each(|view| view.inherited.flag(&mut edits));
            let card = card.ok_or_else(table_gone)?;
            let mut now = LiveTable::new(table, &card, edits, seen.as_ref(), live);
            // A column that a role's login does not list may only be ungranted, which is for a check to tell.
            let is_unproved = |change: &Change| matches!(change, Change::ColumnRemoved { column, .. } if table.removed_columns().all(|gone| gone != column));
            now.changes.retain(|change| reach.login.is_none() || !is_unproved(change));
            now.secured = self.person.is_some() && card.row_security || secured.contains(&name);
            now.changes.retain(|change| !now.secured || !change.quotes_rows());
            now.pairs.extend(view.into_iter().flat_map(|view| view.inherited.pairs.clone()));
            if let Some(view) = view {
                for column in &mut now.columns {
                    column.is_name = column.personal && view.inherited.names.contains(&column.name);
                }
            }
            let facts = self.organization.read(|db| table_facts(db, reach, table, &now.changes))?;
            let mut facts = now.conform(facts, live);
            if now.secured {
                facts.card.withdraw_all_values();
            }
            Ok((now, facts))
        };
        names.iter().map(compare).collect()
    }

    /// Before a served caller gets codes or labels from the cards of these tables, which had no row-level security.
    pub(super) async fn require_still_open(&self, reach: &Reach, tables: &[&UsableTable]) -> Result<()> {
        let engine = driver(reach.connection.settings.address.engine);
        let open = Vec::from_iter(tables.iter().map(|table| table.name.clone()).collect::<BTreeSet<_>>());
        if self.person.is_none() || !engine.abilities.has_row_security || open.is_empty() {
            return Ok(());
        }
        let source = self.source_for(reach).await?;
        let listed = source.list_only(&open).await?.tables;
        if self.secured_now(reach, &*source, &listed).await?.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            ErrorCode::Conflict,
            "A table that this draws on has just come under row-level security.",
        )
        .remedy("Call again."))
    }

    /// For a served caller, row-level security counts from the moment that it is turned on, not from the next check.
    async fn secured_now<'l>(
        &self,
        reach: &Reach,
        source: &dyn Source,
        listed: &'l [ListedTable],
    ) -> Result<Vec<&'l TableName>> {
        let engine = driver(reach.connection.settings.address.engine);
        // A secured table has no write marker.
        let possible: Vec<_> =
            listed.iter().filter(|live| live.write_marker.is_none() || live.kind.is_view()).collect();
        if self.person.is_none() || !engine.abilities.has_row_security || possible.is_empty() {
            return Ok(Vec::new());
        }
        let details = source.describe(&possible).await?;
        let secured = possible.into_iter().zip(details).filter(|(_, details)| details.row_security);
        let secured: Vec<_> = secured.map(|(live, _)| &live.name).collect();
        for table in secured.iter().filter_map(|name| reach.named(name)) {
            if !self.organization.read(|db| db.is_under_row_security(table.id))? {
                self.organization.write(|db| self.mark_row_security(db, table.id))?;
            }
        }
        Ok(secured)
    }
}

impl<'a> LiveTable<'a> {
    fn new(
        table: &'a UsableTable,
        card: &Card,
        mut edits: Edits,
        seen: Option<&Layout>,
        live: &ListedTable,
    ) -> Self {
        let changes = Ingredients::of(card).changes(live, &Observations::new(), &table.changes);
        let pairs = Pairs::of(&table.name, card).map(|pairs| pairs.unflagged(&edits)).into_iter().collect();
        for column in card.columns.iter().filter(|column| column.withheld == Some(Withheld::Personal)) {
            edits.columns.entry(column.name.clone()).or_default().personal.get_or_insert(true);
        }
        let now = live.outline();
        let flags = edits.follow_renames(Some(card), seen, &now);
        let describe = |(new, ancestry): (&ListedColumn, Ancestry)| {
            let old = ancestry.known.map(|place| &card.columns[place]);
            // A column that was dropped and added again keeps its flag, and nothing else.
            let old = old.filter(|old| card.id != live.id || old.id == new.id);
            let flag = flags.column(&new.name).personal;
            let renamed_or_new = old.is_none_or(|old| old.name != new.name);
            let personal = flag.unwrap_or_else(|| renamed_or_new && looks_personal(&live.name, &new.name));
            let is_name = personal
                && old.is_none_or(holds_only_names)
                && (!renamed_or_new || looks_like_a_name(&live.name, &new.name));
            let is_figure = new.family.is_numeric()
                || matches!(
                    new.family,
                    TypeFamily::Boolean | TypeFamily::Date | TypeFamily::Timestamp | TypeFamily::Time
                );
            let unjudged = old.is_none() && flag.is_none() && !is_figure;
            let paths = old.into_iter().flat_map(|old| &old.values.json).flat_map(|json| &json.keys);
            let mut keys = paths.flat_map(|key| key.path.split('.'));
            let has_personal_keys = flag.is_none() && keys.any(is_personal_key);
            LiveColumn {
                name: new.name.clone(),
                personal,
                is_name,
                unflagged: flag.is_none(),
                unjudged,
                has_personal_keys,
            }
        };
        let columns = live.columns.iter().zip(card.outline().pair_with(&now)).map(describe).collect();
        Self { table, columns, changes, pairs, secured: false }
    }

    /// Gives the facts the live columns and size, and no value of a column that results mask.
    fn conform(&self, mut facts: TableFacts, live: &ListedTable) -> TableFacts {
        let column = |(listed, own): (&ListedColumn, &LiveColumn)| {
            let known = facts
                .card
                .column(&listed.name)
                .cloned()
                .unwrap_or_else(|| unread_column(&listed.name, &listed.data_type));
            let known = CardColumn { family: listed.family, ..known };
            match own.personal {
                true => CardColumn {
                    withheld: Some(Withheld::Personal),
                    values: ColumnValues::default(),
                    ..known
                },
                false => known,
            }
        };
        facts.card.columns = live.columns.iter().zip(&self.columns).map(column).collect();
        if let Some((rows, estimate)) = facts.card.rows.as_mut().zip(live.estimated_rows) {
            rows.count = rows.count.max(estimate);
        }
        facts
    }
}
