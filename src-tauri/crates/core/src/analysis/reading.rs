//! From a stored table to its new card, and what the model will be asked about it.

use jiff::Timestamp;
use tablekeep_cards::{CardRequest, CatalogFacts, read_cards, remember_codes};
use tablekeep_domain::{
    Card, CardColumn, Change, Connection, Edits, Ingredients, ListedTable, Result, TableRecord, Withheld,
};
use tablekeep_model::Description;
use tablekeep_sources::Source;
use tablekeep_store::{Db, Organization};

use super::first_reading::read_first;
use crate::Workspace;
use crate::checks::Listed;
use crate::tables::{Learned, Seen};
use crate::tenants::SharedAnswer;
use crate::views::Views;

/// A table about to be read.
pub(super) struct Subject {
    pub(super) table: TableRecord,
    pub(super) live: ListedTable,
    pub(super) definition: Option<String>,
    pub(super) edits: Edits,
    /// Set once it has taken the description of its fellow tenants.
    pub(super) shared: Option<SharedAnswer>,
    previous: Option<Card>,
    pub(super) has_habits: bool,
    pub(super) first_reading: Option<(Learned, Seen)>,
}

impl Subject {
    pub(super) fn load(db: &Db<'_, Organization>, table: TableRecord, live: ListedTable) -> Result<Self> {
        let previous = db.card(table.id)?;
        let edits = db.edits(table.id)?.follow_renames(
            previous.as_ref(),
            db.layout_of(table.id)?.as_ref(),
            &live.outline(),
        );
        let has_habits = db.habits::<serde::de::IgnoredAny>(table.id)?.is_some();
        Ok(Self {
            table,
            live,
            definition: None,
            shared: None,
            edits,
            previous,
            has_habits,
            first_reading: None,
        })
    }

    /// The old card and how the new one differs from it, unless the table starts afresh.
    fn earlier(&self, card: &Card, fresh: bool) -> Option<(&Card, Vec<Change>)> {
        let previous = self.previous.as_ref().filter(|_| !fresh)?;
        let changes =
            Ingredients::of(previous).changes(&self.live, &card.observations(), &self.table.changes);
        (!changes.is_empty()).then_some((previous, changes))
    }

    /// The columns that the new card withholds as personal, and whose values the old one kept.
    pub(super) fn newly_personal(&self, card: &Card) -> Vec<String> {
        let had_values = |name: &String| {
            let old = self.previous.as_ref().and_then(|previous| previous.column(name));
            old.is_some_and(|old| old.withheld.is_none())
        };
        let personal = card.columns.iter().filter(|column| column.withheld == Some(Withheld::Personal));
        personal.map(|column| column.name.clone()).filter(had_values).collect()
    }

    /// Meanings that were carried over may repeat values that the new card no longer keeps.
    pub(super) fn forget_withheld(&self, card: &mut Card) {
        let is_withheld =
            |name: &str| card.column(name).is_some_and(|now| now.withheld.is_some() || now.doubtful);
        let old = self.previous.iter().flat_map(|previous| &previous.columns);
        let lost = old.filter(|old| old.withheld.is_none() && !old.doubtful && is_withheld(&old.name));
        let values = lost.flat_map(|old| old.values.clone().into_texts()).collect();
        card.forget_quotes(values);
    }

    pub(super) fn description(&self, card: &Card, fresh: bool, language: &str) -> Description {
        let earlier = self.earlier(card, fresh);
        let earlier = earlier.as_ref().map(|(previous, changes)| (*previous, changes.as_slice()));
        Description::plan(&self.table.name, card, &self.edits, earlier, language)
    }

    /// Without a model, a table keeps what one once said of it and of its unchanged columns.
    pub(super) fn keep_meanings(&self, card: &mut Card, fresh: bool) {
        let Some(mut previous) = self.previous.clone().filter(|_| !fresh) else { return };
        let changes = self.earlier(card, fresh).map(|(_, changes)| changes).unwrap_or_default();
        // What was written with a column's values in view may quote them.
        let hides = |old: &CardColumn| {
            card.column(&old.name).is_none_or(|new| new.withheld.is_some() && old.withheld.is_none())
        };
        let hidden: Vec<_> =
            previous.columns.iter().filter(|old| hides(old)).map(|old| old.name.clone()).collect();
        hidden.iter().for_each(|name| previous.withdraw_values(name));
        if !changes.iter().any(Change::outdates_table) {
            card.meaning.clone_from(&previous.meaning);
        }
        card.search_words.clone_from(&previous.search_words);
        for column in card
            .columns
            .iter_mut()
            .filter(|column| !changes.iter().any(|change| change.outdates_column(&column.name)))
        {
            column.meaning = previous.column(&column.name).and_then(|old| old.meaning.clone());
        }
    }
}

/// Reads cards, with what an analysis learned from the catalog before it read any row.
pub(super) struct CardReader {
    catalog: CatalogFacts,
    views: Views,
    now: Timestamp,
}

impl CardReader {
    pub(super) async fn read(
        &self,
        source: &dyn Source,
        subjects: &mut [Subject],
        fresh: bool,
    ) -> Vec<Result<Card>> {
        for subject in subjects.iter_mut() {
            if let Some(Ok(view)) = self.views.get(&subject.live.name) {
                view.inherited.flag(&mut subject.edits);
                subject.definition.clone_from(&view.definition);
            }
        }
        let requests: Vec<CardRequest<'_>> = subjects
            .iter()
            .map(|subject| CardRequest {
                table: &subject.live,
                edits: &subject.edits,
                previous: subject.previous.as_ref().filter(|_| !fresh),
                today: jiff::tz::Offset::UTC.to_datetime(self.now).date(),
            })
            .collect();
        let (cards, samples) = read_cards(source, &self.catalog, &requests).await;
        // Without its definition, a view's card could keep personal values.
        let settle = |(card, subject): (Result<Card>, &Subject)| {
            let view =
                self.views.get(&subject.live.name).map(Result::as_ref).transpose().map_err(Clone::clone)?;
            let (mut card, Subject { table, edits, previous, .. }) = (card?, subject);
            if let Some(previous) = previous.as_ref().filter(|_| !fresh) {
                remember_codes(&table.name, &mut card, edits, previous, &table.changes);
            }
            view.iter().for_each(|view| view.inherited.enforce(&mut card));
            Ok(card)
        };
        let cards: Vec<_> = cards.into_iter().zip(subjects.iter()).map(settle).collect();
        read_first(source, subjects, &cards, samples, self.now).await;
        cards
    }
}

impl Workspace {
    pub(super) async fn card_reader(
        &self,
        connection: &Connection,
        listed: &Listed,
        wanted: &[&ListedTable],
    ) -> Result<CardReader> {
        let (source, listed) = (&*listed.source, &listed.tables);
        let code_tables = self.organization.read(|db| db.code_tables(connection.id))?;
        Ok(CardReader {
            catalog: CatalogFacts::load(source, listed, wanted, &code_tables).await?,
            views: self.read_views(connection, source, listed, wanted).await?,
            now: self.now(),
        })
    }
}
