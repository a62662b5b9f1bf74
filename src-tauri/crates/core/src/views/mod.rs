//! A view that shows a personal column, under any name, is personal there too.

mod lineage;

use std::collections::HashMap;

use tablekeep_domain::{
    Connection, Edits, ErrorCode, ListedTable, Result, TableId, TableKind, TableName, TableRecord, Withheld,
};
use tablekeep_sources::Source;
use tablekeep_store::{Db, Organization};

use self::lineage::{Lineage, Mentions};
use crate::App;

#[derive(Clone, Default)]
pub(crate) struct View {
    pub(crate) definition: Option<String>,
    personal: Vec<String>,
}

impl View {
    /// An administrator's word on a column stands.
    pub(crate) fn flag(&self, edits: &mut Edits) {
        for column in &self.personal {
            edits.columns.entry(column.clone()).or_default().personal.get_or_insert(true);
        }
    }
}

pub(crate) type Views = HashMap<TableName, Result<View>>;

pub(crate) fn is_view(table: &ListedTable) -> bool {
    matches!(table.kind, TableKind::View | TableKind::MaterializedView)
}

impl App {
    /// The views among `wanted`, and the listed views that those read.
    pub(crate) async fn read_views(
        &self,
        connection: &Connection,
        source: &dyn Source,
        listed: &[ListedTable],
        wanted: &[&ListedTable],
    ) -> Result<Views> {
        let mut next: Vec<_> = wanted.iter().copied().filter(|table| is_view(table)).collect();
        let mut views = Views::new();
        if next.is_empty() {
            return Ok(views);
        }
        let listed_views = Mentions::new(listed.iter().filter(|table| is_view(table)), |view| &view.name);
        while !next.is_empty() {
            let mut mentioned = HashMap::new();
            for (view, definition) in next.iter().zip(source.definitions(&next).await) {
                let definition = match definition {
                    Err(error) if error.code == ErrorCode::Unreachable => return Err(error),
                    definition => definition,
                };
                let inner = definition.iter().flatten().flat_map(|text| listed_views.within(text));
                mentioned.extend(inner.map(|inner| (&inner.name, *inner)));
                views.insert(
                    view.name.clone(),
                    definition.map(|definition| View { definition, personal: vec![] }),
                );
            }
            next = mentioned.into_values().filter(|view| !views.contains_key(&view.name)).collect();
        }
        let definitions: Vec<_> = (views.iter())
            .filter_map(|(name, view)| Some((name.clone(), view.as_ref().ok()?.definition.clone()?)))
            .collect();
        let inherited = self.organization.read(|db| {
            let stored = db.tables(connection.id)?;
            Lineage { db, connection, stored: &stored, listed, edited: None }.inherited(&definitions)
        })?;
        for (name, personal) in inherited {
            if let Some(Ok(view)) = views.get_mut(&name) {
                view.personal = personal;
            }
        }
        Ok(views)
    }
}

/// The stored views whose cards keep values that are personal, each with the flags that take them off. `edited`
/// is a table's flags as they are about to be stored.
pub(crate) fn exposing_views(
    db: &Db<'_, Organization>,
    connection: &Connection,
    edited: Option<(TableId, &Edits)>,
) -> Result<Vec<(TableRecord, Edits)>> {
    let definitions = db.view_definitions(connection.id)?;
    if definitions.is_empty() {
        return Ok(Vec::new());
    }
    let stored = db.tables(connection.id)?;
    let mut inherited =
        Lineage { db, connection, stored: &stored, listed: &[], edited }.inherited(&definitions)?;
    let mut exposing = Vec::new();
    for view in stored {
        let Some(personal) = inherited.remove(&view.name) else { continue };
        let is_exposed = |card: tablekeep_domain::Card| {
            let mut columns = personal.iter().filter_map(|name| card.column(name));
            columns.any(|column| column.withheld != Some(Withheld::Personal))
        };
        if db.card(view.id)?.is_some_and(is_exposed) {
            let mut edits = db.edits(view.id)?;
            personal
                .into_iter()
                .for_each(|name| edits.columns.entry(name).or_default().personal = Some(true));
            exposing.push((view, edits));
        }
    }
    Ok(exposing)
}
