//! Following withheld columns through one view's definition.

use std::collections::HashSet;

use tablekeep_cards::{Pairs, looks_like_a_name, looks_personal};
use tablekeep_domain::TableName;
use tablekeep_sql::{Allowed, Dialect, Kind, Origin, Reach, RelationId, Resolved, Source, Tables};

use super::Lineage;
use super::known::{Followed, Known, KnownColumn};
use crate::keyed::{Keyed, is_personal_key, is_secret_key};
use crate::views::definitions::{names_in, with_view};

/// The tables that one definition mentions.
pub(super) struct Read<'a> {
    pub(super) tables: Vec<(&'a TableName, &'a Known)>,
    pub(super) definition: &'a str,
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
    pub(super) fn follow(&self, columns: &[KnownColumn], read: &Read<'_>) -> Followed {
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
