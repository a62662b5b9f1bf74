//! What is known of the columns of a table or a view, and what a view adds to that.

use tablekeep_cards::{
    Pairs, holds_only_names, is_in_doubt, is_personal_unexplained, looks_like_a_name, looks_personal,
    withheld_before_reading,
};
use tablekeep_domain::{Edits, ListedTable, Result, TableId, TableName, Withheld};
use tablekeep_sql::Reach;

use super::Lineage;
use crate::views::Inherited;

#[derive(Default)]
pub(super) struct Known {
    /// Empty for a table that has no card and no edits, and is not listed.
    pub(super) columns: Vec<KnownColumn>,
    pub(super) edits: Edits,
    pub(super) pairs: Vec<Pairs>,
}

#[derive(Default)]
pub(super) struct KnownColumn {
    pub(super) name: String,
    pub(super) data_type: String,
    pub(super) personal: bool,
    /// Personal for more than people's names.
    pub(super) secret: bool,
    /// Personal, free or doubtful text, or made from one of those.
    pub(super) withheld: bool,
    /// Personal under some keys.
    pub(super) keyed: bool,
}

/// What a view's definition says of each of its columns.
pub(super) struct Followed {
    pub(super) personal: Vec<bool>,
    pub(super) secret: Vec<bool>,
    /// It has figures made of withheld values, or those values.
    pub(super) withheld: Vec<bool>,
    pub(super) pairs: Vec<Pairs>,
}

impl KnownColumn {
    pub(super) fn is_followed(&self, reach: Reach) -> bool {
        self.personal || self.withheld && reach == Reach::Figures
    }

    /// Where nothing tells which keys a view keeps to.
    pub(super) fn may_be_followed(&self, reach: Reach) -> bool {
        self.keyed || self.is_followed(reach)
    }
}

impl Lineage<'_> {
    pub(super) fn load(
        &self,
        table: &TableName,
        id: Option<TableId>,
        live: Option<&ListedTable>,
    ) -> Result<Known> {
        let card = id.map(|id| self.db.card(id)).transpose()?.flatten();
        let mut edits = self.db.edits_named(self.connection.id, table)?;
        let seen = if edits.columns.is_empty() { None } else { self.db.layout(self.connection.id, table)? };
        if let Some(live) = live {
            edits = edits.follow_renames(card.as_ref(), seen.as_ref(), &live.outline());
        }
        let pairs = match (&card, live) {
            (Some(card), _) => Pairs::of(table, card),
            (None, Some(live)) => {
                let columns: Vec<_> = live.columns.iter().map(|own| (&*own.name, own.family)).collect();
                Pairs::unread(table, &columns)
            }
            (None, None) => {
                let names: Vec<_> =
                    seen.iter().flat_map(|seen| &seen.columns).map(|own| &*own.name).collect();
                Pairs::guess(table, &names)
            }
        };
        let pairs = pairs.map(|pairs| pairs.unflagged(&edits));
        let is_view = card.as_ref().is_some_and(|card| card.kind.is_view());
        let column = |name: &String, data_type: &String, unread: Option<Withheld>| {
            let on_card = card.as_ref().and_then(|card| card.column(name));
            let withheld = on_card.map_or(unread, |column| column.withheld);
            let pairs = pairs.as_ref().filter(|pairs| pairs.values.contains(name));
            let is_doubtful = on_card.is_some_and(is_in_doubt) || pairs.is_some();
            let flag = edits.column(name).personal;
            let personal = flag.unwrap_or(withheld == Some(Withheld::Personal));
            let is_inherited = |column| is_view && flag.is_none() && is_personal_unexplained(column);
            let at_most_names = on_card.map_or_else(
                || looks_like_a_name(table, name),
                |column| holds_only_names(column) || is_inherited(column),
            );
            KnownColumn {
                name: name.clone(),
                data_type: data_type.clone(),
                personal,
                secret: personal && !at_most_names,
                withheld: matches!(withheld, Some(Withheld::FreeText | Withheld::Derived))
                    || is_doubtful && edits.column(name).personal != Some(false),
                keyed: pairs.is_some_and(|pairs| pairs.may_hold_personal),
            }
        };
        let columns = match live {
            Some(live) => (live.columns.iter().zip(withheld_before_reading(live)))
                .map(|(own, unread)| column(&own.name, &own.data_type, unread))
                .collect(),
            None if card.is_none() => (seen.iter().flat_map(|seen| &seen.columns))
                .map(|own| {
                    column(
                        &own.name,
                        &own.data_type,
                        looks_personal(table, &own.name).then_some(Withheld::Personal),
                    )
                })
                .collect(),
            None => card
                .iter()
                .flat_map(|card| &card.columns)
                .map(|own| column(&own.name, &own.data_type, None))
                .collect(),
        };
        Ok(Known { columns, edits, pairs: pairs.into_iter().collect() })
    }
}

impl Known {
    /// Also tells whether any of that was news.
    pub(super) fn inherit(&mut self, followed: Followed, reason: &'static str) -> (Inherited, bool) {
        let Followed { personal, secret, withheld, pairs } = followed;
        let (mut inherited, mut learned) = (Inherited::default(), false);
        for (at, column) in self.columns.iter_mut().enumerate() {
            let edit = self.edits.column(&column.name);
            if personal[at] && edit.personal != Some(false) {
                learned |= !std::mem::replace(&mut column.personal, true);
                learned |= secret[at] && !std::mem::replace(&mut column.secret, true);
                inherited.personal.push(column.name.clone());
            } else if withheld[at] && edit.personal != Some(false) && edit.code != Some(true) {
                learned |= !std::mem::replace(&mut column.withheld, true);
                inherited.unkept.push((column.name.clone(), reason));
            }
        }
        let names = self.columns.iter().filter(|column| column.personal && !column.secret);
        inherited.names = names.map(|column| column.name.clone()).collect();
        inherited.pairs = pairs.into_iter().map(|pairs| pairs.unflagged(&self.edits)).collect();
        for pairs in &inherited.pairs {
            if !self.pairs.contains(pairs) {
                let values = self.columns.iter_mut().filter(|column| pairs.values.contains(&column.name));
                values.for_each(|column| column.keyed |= pairs.may_hold_personal);
                self.pairs.push(pairs.clone());
                learned = true;
            }
        }
        (inherited, learned)
    }
}
