//! A view that shows a withheld column, under any name, has it withheld too.

mod definitions;
mod lineage;
mod redefinition;
mod signals;

use std::collections::HashMap;

use tablekeep_cards::Pairs;
use tablekeep_domain::{
    Card, CardColumn, Connection, Edits, ListedTable, Result, TableName, TableRecord, Withheld,
};
use tablekeep_sources::Source;
use tablekeep_store::{Db, Organization};

pub(crate) use self::definitions::{Mentions, may_be_cut, names_in, with_view};
use self::lineage::Lineage;
pub(crate) use self::redefinition::redefinition;
pub(crate) use self::signals::{Underlying, ViewSignals};
use crate::Workspace;

/// What a view's columns take over from those that they are made of.
#[derive(Clone, Default)]
pub(crate) struct Inherited {
    personal: Vec<String>,
    /// Its personal columns that hold people's names and nothing else.
    pub(crate) names: Vec<String>,
    /// Columns whose values a card may not keep, though a query may show them, each with the reason.
    pub(crate) unkept: Vec<(String, &'static str)>,
    /// The key/value and audit tables whose values it shows beside their keys, under its own names.
    pub(crate) pairs: Vec<Pairs>,
}

impl Inherited {
    /// An administrator's word on a column stands.
    pub(crate) fn flag(&self, edits: &mut Edits) {
        for column in &self.personal {
            edits.columns.entry(column.clone()).or_default().personal.get_or_insert(true);
        }
    }

    pub(crate) fn withholds(&self, column: &str) -> bool {
        self.personal.iter().chain(self.unkept.iter().map(|(name, _)| name)).any(|name| name == column)
    }

    pub(crate) fn enforce(&self, card: &mut Card) {
        let mut flags = Edits::default();
        self.flag(&mut flags);
        card.enforce(&flags);
        for (name, reason) in &self.unkept {
            // Withheld values can be made into a document's keys.
            card.column_mut(name).into_iter().for_each(|column| column.values.json = None);
            let keeps_nothing = |column: &CardColumn| {
                column.withheld.is_some() || column.doubtful && column.values.frequent.is_empty()
            };
            if let Some(column) = card.column_mut(name).filter(|column| !keeps_nothing(column)) {
                column.doubtful = false;
                (column.withheld, column.shape) = (Some(Withheld::Derived), Some((*reason).to_owned()));
                card.withdraw_values(name);
            }
        }
    }
}

pub(crate) struct View {
    pub(crate) definition: Option<String>,
    pub(crate) inherited: Inherited,
}

pub(crate) type Views = HashMap<TableName, Result<View>>;

impl Workspace {
    /// The views among `wanted`, and those that they read. Whatever is not `listed` goes by its card.
    pub(crate) async fn read_views(
        &self,
        connection: &Connection,
        source: &dyn Source,
        listed: &[ListedTable],
        wanted: &[&ListedTable],
    ) -> Result<Views> {
        let wanted: Vec<_> =
            wanted.iter().filter(|table| table.kind.is_view()).map(|view| view.name.clone()).collect();
        if wanted.is_empty() {
            return Ok(Views::new());
        }
        let stored = self.organization.read(|db| db.tables(connection.id))?;
        let read = definitions::read(connection, source, &stored, listed, wanted).await;
        let definitions: Vec<_> = read
            .iter()
            .filter_map(|(name, definition)| Some((name.clone(), definition.clone().ok()?)))
            .collect();
        let mut inherited = self
            .organization
            .read(|db| Lineage { db, connection, stored: &stored, listed }.inherited(&definitions))?;
        let view = |(name, definition): (TableName, Result<_>)| {
            let inherited = inherited.remove(&name).unwrap_or_default();
            (name, definition.map(|definition| View { definition, inherited }))
        };
        Ok(read.into_iter().map(view).collect())
    }
}

/// The stored views whose cards keep values that they may not.
pub(crate) fn exposing_views(
    db: &Db<'_, Organization>,
    connection: &Connection,
) -> Result<Vec<(TableRecord, Inherited)>> {
    let definitions = db.view_definitions(connection.id)?;
    if definitions.is_empty() {
        return Ok(Vec::new());
    }
    let stored = db.tables(connection.id)?;
    let mut inherited = Lineage { db, connection, stored: &stored, listed: &[] }.inherited(&definitions)?;
    let mut exposing = Vec::new();
    for view in stored {
        if let Some(inherited) = inherited.remove(&view.name)
            && let Some(card) = db.card(view.id)?
        {
            let mut enforced = card.clone();
            inherited.enforce(&mut enforced);
            exposing.extend((enforced != card).then_some((view, inherited)));
        }
    }
    Ok(exposing)
}
