//! Which columns of views come from withheld columns.

use std::collections::{BTreeSet, HashMap, HashSet};

use tablekeep_cards::{
    Pairs, holds_only_names, is_in_doubt, is_personal_unexplained, looks_like_a_name, looks_personal,
    withheld_before_reading,
};
use tablekeep_domain::{
    Connection, Edits, ListedTable, Result, TableId, TableKind, TableName, TableRecord, Withheld,
};
use tablekeep_sql::{Allowed, Dialect, Kind, Origin, Reach, RelationId, Resolved, Source, Tables};
use tablekeep_store::{Db, Organization};

use super::Inherited;
use super::definitions::{Mentions, names_in, with_view};
use crate::keyed::{Keyed, is_personal_key, is_secret_key};

const DERIVED: &str = "may reveal withheld values";
const UNSEEN: &str = "of unknown origin without SHOW VIEW";

pub(super) struct Lineage<'a> {
    pub(super) db: &'a Db<'a, Organization>,
    pub(super) connection: &'a Connection,
    pub(super) stored: &'a [TableRecord],
    pub(super) listed: &'a [ListedTable],
}

#[derive(Default)]
struct Known {
    /// Empty for a table that has no card and no edits, and is not listed.
    columns: Vec<KnownColumn>,
    edits: Edits,
    pairs: Vec<Pairs>,
}

#[derive(Default)]
struct KnownColumn {
    name: String,
    data_type: String,
    personal: bool,
    /// Personal for more than people's names.
    secret: bool,
    /// Personal, free or doubtful text, or made from one of those.
    withheld: bool,
    /// Personal under some keys.
    keyed: bool,
}

/// What a view's definition says of each of its columns.
struct Followed {
    personal: Vec<bool>,
    secret: Vec<bool>,
    /// It has figures made of withheld values, or those values.
    withheld: Vec<bool>,
    pairs: Vec<Pairs>,
}

impl KnownColumn {
    fn is_followed(&self, reach: Reach) -> bool {
        self.personal || self.withheld && reach == Reach::Figures
    }

    /// Where nothing tells which keys a view keeps to.
    fn may_be_followed(&self, reach: Reach) -> bool {
        self.keyed || self.is_followed(reach)
    }
}

/// The tables that one definition mentions.
struct Read<'a> {
    tables: Vec<(&'a TableName, &'a Known)>,
    definition: &'a str,
}

impl Tables for Read<'_> {
    fn named(&self, _: &str) -> Vec<TableName> {
        self.tables
            .iter()
            .filter(|(_, known)| !known.columns.is_empty())
            .map(|(name, _)| (*name).clone())
            .collect()
    }

    fn columns(&self, table: &TableName) -> Vec<String> {
        self.columns_of(table).map(|own| own.name.clone()).collect()
    }

    /// Any word of the definition may be a column of a table that the account cannot read.
    fn possible_columns(&self) -> Vec<String> {
        names_in(self.definition).into_iter().filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }
}

impl Read<'_> {
    fn columns_of(&self, table: &TableName) -> impl Iterator<Item = &KnownColumn> {
        self.tables.iter().filter(move |(name, _)| *name == table).flat_map(|(_, known)| &known.columns)
    }

    /// For a view past the resolver: if it may read a followed column, only the namesakes of ordinary ones are safe.
    fn guess(&self, columns: &[&str], reach: Reach, dialect: &Dialect) -> Vec<bool> {
        let text = self.definition.to_lowercase();
        let is_star = |after: &str| [",", "from"].iter().any(|next| after.trim_start().starts_with(next));
        let takes_any = dialect.extensions.picks_unnamed_columns
            || text.contains(".*")
            || text.split('*').skip(1).any(is_star);
        let in_order: Vec<_> = text
            .split(|c: char| c.is_whitespace() || "\"`[].,".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let is_alias = |name: &str| {
            let name = name.to_lowercase();
            in_order.windows(3).any(|three| {
                three[1] == "as" && three[2].trim_end_matches([')', ';']) == name && three[0] != name
            })
        };
        let words: HashSet<_> = names_in(self.definition).into_iter().map(str::to_lowercase).collect();
        let mentioned = (self.tables.iter().flat_map(|(_, known)| &known.columns))
            .filter(|column| takes_any || words.contains(&column.name.to_lowercase()));
        let (followed, ordinary): (Vec<_>, Vec<_>) =
            mentioned.partition(|column| column.may_be_followed(reach));
        let is_ordinary = |name: &str| ordinary.iter().any(|column| column.name.eq_ignore_ascii_case(name));
        columns.iter().map(|name| !followed.is_empty() && (is_alias(name) || !is_ordinary(name))).collect()
    }

    fn pairs_of(&self, view: &Resolved, relation: RelationId) -> Vec<Pairs> {
        match &view[relation].source {
            Source::Table(table) => {
                let tables = self.tables.iter().filter(|(name, _)| *name == table);
                tables.flat_map(|(_, known)| known.pairs.clone()).collect()
            }
            Source::Unknown(table) => {
                let own = view.mentioned.iter().filter_map(|column| match &view[*column].kind {
                    Kind::Column(of, name) if *of == relation => Some(name.as_str()),
                    _ => None,
                });
                Pairs::guess(table, &own.collect::<Vec<_>>()).into_iter().collect()
            }
            _ => Vec::new(),
        }
    }

    fn looks_personal(&self, table: &TableName, column: &str) -> bool {
        let mut namesakes =
            self.tables.iter().filter(|(name, _)| name.table.eq_ignore_ascii_case(&table.table));
        let flag = namesakes.find_map(|(_, known)| known.edits.column(column).personal);
        flag.unwrap_or_else(|| looks_personal(table, column))
    }
}

impl Lineage<'_> {
    /// For each view, what its columns inherit, less those that an administrator cleared.
    pub(super) fn inherited(
        &self,
        views: &[(TableName, Option<String>)],
    ) -> Result<HashMap<TableName, Inherited>> {
        let mut places = HashMap::<&TableName, (Option<TableId>, Option<&ListedTable>)>::new();
        self.stored.iter().for_each(|table| places.entry(&table.name).or_default().0 = Some(table.id));
        self.listed.iter().for_each(|table| places.entry(&table.name).or_default().1 = Some(table));
        // A view can still show a flagged column of a table that was revoked and cleaned up.
        let edited = self.db.edited_tables(self.connection.id)?;
        let forgotten: Vec<_> = edited.iter().filter(|name| !places.contains_key(name)).collect();
        places.extend(forgotten.iter().map(|name| (*name, (None, None))));
        let mentions = Mentions::of(places.keys().copied().chain(views.iter().map(|(name, _)| name)));
        // A view whose definition is hidden may read any table.
        let kinds = (self.stored.iter().map(|table| (&table.name, table.kind)))
            .chain(self.listed.iter().map(|table| (&table.name, table.kind)))
            .chain(forgotten.iter().map(|name| (*name, TableKind::Table)));
        let any_hidden = views.iter().any(|(_, definition)| definition.is_none());
        let base_tables: BTreeSet<_> =
            kinds.filter(|(_, kind)| any_hidden && *kind != TableKind::View).map(|(name, _)| name).collect();
        let reads: Vec<_> = views
            .iter()
            .map(|(view, text)| {
                // `CREATE VIEW` names the view too, whose own columns would then pass for ordinary ones.
                text.iter()
                    .flat_map(|text| mentions.within(text))
                    .filter(|own| *own != view)
                    .collect::<Vec<_>>()
            })
            .collect();

        let mut known = HashMap::new();
        for &name in reads
            .iter()
            .flatten()
            .chain(&base_tables)
            .chain(&views.iter().map(|view| &view.0).collect::<Vec<_>>())
        {
            if !known.contains_key(name) {
                let (id, live) = places.get(name).copied().unwrap_or_default();
                known.insert(name, self.load(name, id, live)?);
            }
        }
        for (name, definition) in views {
            if let Some(view) = known.get_mut(name).filter(|view| view.columns.is_empty()) {
                // Nothing lists its columns, so they are among its words.
                let column = |word: &str| KnownColumn { name: word.into(), ..KnownColumn::default() };
                view.columns = definition.iter().flat_map(|text| names_in(text)).map(column).collect();
            }
        }
        let everywhere = Namesakes::among(base_tables.iter().flat_map(|name| &known[name].columns));

        let mut inherited = HashMap::new();
        let mut due: BTreeSet<usize> = (0..views.len()).collect();
        while let Some(at) = due.pop_first() {
            let (name, definition) = &views[at];
            let columns = &known[name].columns;
            let (followed, reason) = match definition {
                Some(text) => {
                    let tables = reads[at].iter().map(|name| (*name, &known[name])).collect();
                    (self.follow(columns, &Read { tables, definition: text }), DERIVED)
                }
                None => {
                    let (personal, withheld): (Vec<_>, _) =
                        columns.iter().map(|column| everywhere.judge(column)).unzip();
                    (Followed { secret: personal.clone(), personal, withheld, pairs: Vec::new() }, UNSEEN)
                }
            };
            let Some(view) = known.get_mut(name) else { continue };
            let (own, learned) = view.inherit(followed, reason);
            inherited.insert(name.clone(), own);
            // A view over views learns more each time that one of those does.
            due.extend((0..views.len()).filter(|other| learned && reads[*other].contains(&name)));
        }
        Ok(inherited)
    }

    fn load(&self, table: &TableName, id: Option<TableId>, live: Option<&ListedTable>) -> Result<Known> {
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

    fn follow(&self, columns: &[KnownColumn], read: &Read<'_>) -> Followed {
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let allowed = Allowed { functions: &self.connection.settings.options.allowed_functions, types: &[] };
        let follow = |view: &Resolved, reach| {
            let is_followed = |origin: Origin| match origin {
                Origin::Column(table, name) => {
                    read.columns_of(table).any(|own| own.name == name && own.is_followed(reach))
                }
                Origin::UnknownColumn(table, name) => read.looks_personal(table, name),
                Origin::JsonKey(key) => is_personal_key(key),
                Origin::Function(call) => reach == Reach::Figures && !allowed.has_function(call),
            };
            view.follow(reach, is_followed).in_view(&names)
        };
        let resolved = |view: &Resolved| {
            let (mut personal, mut withheld) = (follow(view, Reach::Values), follow(view, Reach::Figures));
            let is_secret = |origin: Origin| match origin {
                Origin::Column(table, name) => {
                    read.columns_of(table).any(|own| own.name == name && (own.secret || own.keyed))
                }
                Origin::UnknownColumn(table, name) => {
                    read.looks_personal(table, name) && !looks_like_a_name(table, name)
                }
                Origin::JsonKey(key) => is_secret_key(key),
                Origin::Function(_) => false,
            };
            let mut secret = view.follow(Reach::Values, is_secret).in_view(&names);
            let (keyed, mut unkeyed) =
                (Keyed::all(view, |relation| read.pairs_of(view, relation)), vec![false; names.len()]);
            let pairs: Vec<_> =
                keyed.iter().filter_map(|keyed| keyed.pass_to_view(&names, &mut unkeyed)).collect();
            for at in (0..names.len()).filter(|at| unkeyed[*at]) {
                (personal[at], secret[at]) = (true, true);
            }
            for (name, withheld) in names.iter().zip(&mut withheld) {
                *withheld |= pairs.iter().flat_map(|pairs| &pairs.values).any(|value| value == name);
            }
            Followed { personal, secret, withheld, pairs }
        };
        let dialect = tablekeep_sources::dialect(self.connection.settings.address.engine);
        with_view(self.connection, read.definition, read, resolved).unwrap_or_else(|_| Followed {
            personal: read.guess(&names, Reach::Values, dialect),
            secret: read.guess(&names, Reach::Values, dialect),
            withheld: read.guess(&names, Reach::Figures, dialect),
            pairs: Vec::new(),
        })
    }
}

impl Known {
    /// Also tells whether any of that was news.
    fn inherit(&mut self, followed: Followed, reason: &'static str) -> (Inherited, bool) {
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

/// All that can be said of a view whose definition is hidden. MySQL keeps the type of a column that it renames.
#[derive(Default)]
struct Namesakes {
    ordinary: HashSet<(String, String)>,
    personal_types: HashSet<String>,
    any_withheld: bool,
}

impl Namesakes {
    fn among<'a>(columns: impl Iterator<Item = &'a KnownColumn>) -> Self {
        let mut found = Self::default();
        for column in columns {
            if column.may_be_followed(Reach::Figures) {
                found.any_withheld = true;
                found
                    .personal_types
                    .extend(column.may_be_followed(Reach::Values).then(|| column.data_type.clone()));
            } else {
                found.ordinary.insert((column.name.to_lowercase(), column.data_type.clone()));
            }
        }
        found
    }

    /// Whether the column is taken for personal, and whether for withheld.
    fn judge(&self, column: &KnownColumn) -> (bool, bool) {
        let is_renamed = !self.ordinary.contains(&(column.name.to_lowercase(), column.data_type.clone()));
        (is_renamed && self.personal_types.contains(&column.data_type), is_renamed && self.any_withheld)
    }
}
