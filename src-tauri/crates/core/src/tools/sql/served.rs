//! What a served role may not do through the connection's own account. Masking only prevents accidents, and that
//! account's rows are not the role's.

use std::collections::HashMap;

use tablekeep_domain::{DatabaseLocation, Error, ErrorCode, Result, TableName};
use tablekeep_sources::driver;
use tablekeep_sql::{ExprId, Kind, Origin, Reach, Resolved, Source};

use super::live::LiveColumn;
use super::masking::{keyed_values, live_column};
use super::run::Run;
use crate::keyed::{Keyed, is_personal_key};
use crate::usage::Refusal;

/// Who wrote a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Caller,
    /// A probe that limits a table's rows puts a subquery with all of its columns in the table's place.
    Review,
}

impl Run<'_> {
    /// Refuses what needs the role's own login, where a served caller's role has none.
    pub(super) fn require_own_login(&self, query: &Resolved, author: Author) -> Result<(), (Refusal, Error)> {
        if self.session.person.is_none() || self.reach.login.is_some() {
            return Ok(());
        }
        let mut read = self.live.iter().filter(|live| query.tables.contains(&live.table.name));
        if let Some(live) = read.find(|live| live.secured) {
            let cause = format!("{} is under row-level security", live.table.name);
            return Err((Refusal::RowSecurity, self.refusal(&cause, "Answer without that table.")));
        }
        let (cause, instead) = match self.personal_named(query, author) {
            Some(column) => {
                (format!("{column} is personal"), "Leave it out, and name the columns in place of *.")
            }
            None if let Some(column) = self.column_named(query, author, |column| column.unjudged) => (
                format!("{column} is new and may be personal"),
                "Leave it out until its table has been analyzed again.",
            ),
            None if keyed_values(query, &self.live).iter().any(Keyed::touches_personal) => (
                "Whether those values are personal depends on their key".to_owned(),
                "Keep to keys that are not personal, with = or IN.",
            ),
            None => return Ok(()),
        };
        Err((Refusal::PersonalColumn, self.refusal(&cause, instead)))
    }

    /// A personal column or JSON key that the query names anywhere, or takes through `*`.
    fn personal_named(&self, query: &Resolved, author: Author) -> Option<String> {
        let reads_personal_key =
            |origin: Origin| matches!(origin, Origin::JsonKey(key) if is_personal_key(key));
        if query.follow(Reach::Figures, reads_personal_key).anywhere() {
            return Some("A JSON key of this query".to_owned());
        }
        self.column_named(query, author, |column| column.personal)
    }

    fn column_named(
        &self,
        query: &Resolved,
        author: Author,
        test: fn(&LiveColumn) -> bool,
    ) -> Option<String> {
        let is_wanted =
            |table: &TableName, name: &str| live_column(&self.live, table, name).is_some_and(test);
        let wanted = query.follow(
            Reach::Figures,
            |origin| matches!(origin, Origin::Column(table, name) if is_wanted(table, name)),
        );
        let mut excused = if author == Author::Review { only_handed_on(query) } else { HashMap::new() };
        let mut is_excused = |value: &ExprId| {
            excused
                .get_mut(value)
                .is_some_and(|left| left.checked_sub(1).map(|fewer| *left = fewer).is_some())
        };
        let named = query.mentioned.iter().find(|value| wanted.by(**value) && !is_excused(value))?;
        let mut sources = query.source_columns(*named, Reach::Figures).into_iter();
        sources
            .find(|(table, name)| is_wanted(table, name))
            .map(|(table, name)| format!("{}.{name}", table.table))
    }

    fn refusal(&self, cause: &str, instead: &str) -> Error {
        let engine = driver(self.reach.connection.settings.address.engine).form;
        let way_out = match engine.location {
            DatabaseLocation::Server { .. } => {
                "An administrator can give the role one with `tablekeep role login`."
            }
            DatabaseLocation::File => {
                "A file has no logins, so only a column that is not flagged can be read."
            }
        };
        Error::new(ErrorCode::Refused, format!("{cause}, and your role has no database login of its own."))
            .remedy(format!("{instead} {way_out}"))
    }
}

/// How often each column is a bare output of a subquery in FROM that does nothing with its outputs.
fn only_handed_on(query: &Resolved) -> HashMap<ExprId, usize> {
    let mut outputs = HashMap::new();
    for relation in query.relations() {
        let Source::Subquery(scope) = query[relation].source else { continue };
        let scope = &query[scope];
        if scope.select.is_some()
            && scope.distinct.is_none()
            && scope.groups.is_empty()
            && scope.order.is_empty()
        {
            for field in
                scope.outputs.iter().filter(|field| matches!(query[field.value].kind, Kind::Column(..)))
            {
                *outputs.entry(field.value).or_default() += 1;
            }
        }
    }
    outputs
}
