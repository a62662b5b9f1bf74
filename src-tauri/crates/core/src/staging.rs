//! Comparing another database's structure with a connection's cards, before a release. Nothing is stored.

use std::collections::HashMap;

use tablekeep_domain::{
    Connection, ConnectionOptions, Coverage, Error, ListedTable, Listing, Observations, Result, TableDetails,
    TableName, TableRecord, Watch,
};
use tablekeep_sources::{Source, dialect, driver};
use tablekeep_store::{Db, Organization};

use crate::checks::{CheckOutcome, CheckReport, require_tables};
use crate::connections::{ConnectionForm, Draft};
use crate::views::redefinition;
use crate::{Administrator, SecretInput};

/// The other database's catalog.
struct Staged {
    listing: Listing,
    /// For each listed table.
    details: Vec<TableDetails>,
    definitions: HashMap<TableName, String>,
}

impl Administrator {
    /// The login is the URL's and `password`. Of the connection, only its options are used.
    pub async fn check_against(
        &self,
        name: &str,
        url: &str,
        password: Option<SecretInput>,
    ) -> Result<CheckReport> {
        let (connection, form) = (self.connection(name)?, ConnectionForm::from_url(url)?);
        let (own, other) = (connection.settings.address.engine, form.address.engine);
        if own != other {
            let message = format!(
                "The cards of \"{name}\" describe {}, and that URL is of {}.",
                own.label(),
                other.label()
            );
            return Err(Error::invalid(message).remedy("Compare them with a database of the same engine."));
        }
        let connect_timeout_seconds = form.options.connect_timeout_seconds;
        let options = ConnectionOptions { connect_timeout_seconds, ..connection.settings.options.clone() };
        let draft = Draft::new(
            ConnectionForm { options, password: password.unwrap_or(form.password), ..form },
            None,
        )?;
        let source = draft.open().await?;
        let staged = Staged::read(&*source, &connection.settings.options).await;
        source.close().await;
        let mut staged = match staged {
            Ok(staged) => staged,
            Err(reason) => return Ok(CheckReport::unverified(&reason)),
        };
        // With no schemas, a view's query qualifies its tables by the database, whose name is no difference.
        if !driver(own).abilities.has_schemas {
            let [theirs, ours] = [&draft.settings, &connection.settings]
                .map(|of| dialect(own).quote(&of.address.database) + ".");
            staged.definitions.values_mut().for_each(|text| *text = text.replace(&theirs, &ours));
        }
        self.organization.read(|db| {
            let tables = staged.records(db, &connection)?;
            let outcome = CheckOutcome { verified: true, ..CheckOutcome::default() };
            let mut report = CheckReport::new(db, &connection, &tables, outcome)?;
            // No row was read, so nothing is said of them.
            report.tables.iter_mut().for_each(|table| table.summary.coverage = None);
            Ok(report)
        })
    }
}

impl Staged {
    async fn read(source: &dyn Source, options: &ConnectionOptions) -> Result<Self> {
        let mut listing = source.list().await?;
        listing.tables.retain(|table| options.includes(&table.name));
        require_tables(&listing)?;
        // A pipeline must not pass on a table that nobody saw.
        listing.shortfall().map_or(Ok(()), Err)?;
        if let Some(table) = listing.undetermined.iter().find(|table| options.includes(table)) {
            let message = format!("{table} is locked, being altered or broken.");
            return Err(Error::new(crate::ErrorCode::Timeout, message).remedy("Try again when that is over."));
        }
        let details = source.describe(&listing.tables.iter().collect::<Vec<_>>()).await?;
        let views = listing.tables.iter().filter(|table| table.kind.is_view());
        let views: Vec<_> = views.map(|view| view.name.clone()).collect();
        let mut definitions = HashMap::new();
        for (view, definition) in views.iter().zip(source.definitions(&views).await) {
            definitions.extend(definition?.map(|text| (view.clone(), text)));
        }
        // Another database hands out the same ids to other tables, where they would seem to prove renames.
        listing.tables.iter_mut().for_each(|table| table.id = None);
        Ok(Self { listing, details, definitions })
    }

    /// The tables as a check would leave them if this were the connection's database.
    fn records(&self, db: &Db<'_, Organization>, connection: &Connection) -> Result<Vec<TableRecord>> {
        let listed = self.listing.tables.iter().zip(&self.details);
        let mut unseen: HashMap<_, _> = listed.map(|(live, details)| (&live.name, (live, details))).collect();
        let mut tables = db.tables(connection.id)?;
        tables.retain(|table| connection.settings.options.includes(&table.name));
        for table in &mut tables {
            let found = unseen.remove(&table.name);
            (table.available, table.watch.coverage) = (found.is_some(), Coverage::Whole);
            (table.changes, table.signals, table.failure, table.progress) = Default::default();
            let Some((live, details)) = found else { continue };
            (table.kind, table.column_count) = (live.kind, live.columns.len() as u32);
            if let (Some(baseline), Some(card)) = (db.baseline(table.id)?, db.card(table.id)?) {
                table.changes = baseline.changes(live, &Observations::new(), &[]);
                if let Some(now) = self.definitions.get(&live.name) {
                    table.changes.extend(redefinition(db, connection, &self.listing.tables, table.id, now)?);
                }
                table.changes.extend(card.detail_changes(live, details));
            }
        }
        tables.extend(unseen.into_values().map(|(live, _)| never_stored(live)));
        tables.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tables)
    }
}

/// No stored table has the id 0.
fn never_stored(live: &ListedTable) -> TableRecord {
    TableRecord {
        id: 0,
        name: live.name.clone(),
        kind: live.kind,
        column_count: live.columns.len() as u32,
        available: true,
        analyzed_at: None,
        card_version: 0,
        changes: Vec::new(),
        signals: Vec::new(),
        failure: None,
        progress: None,
        watch: Watch::default(),
        deprecated: false,
        use_instead: None,
    }
}
