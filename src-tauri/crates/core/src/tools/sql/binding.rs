//! A stand-in in a query. Its name is put in only for the server, so the review, the findings and the history have
//! the stand-in.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_sources::QueryResult;
use tablekeep_sql::{ExprId, Kind, Literal, Permitted, Resolved, Statement, Test, ast};

use super::masking::live_column;
use super::names::own_columns;
use super::run::{Recipient, Run};
use crate::tools::{Naming, stand_ins_in, with_replaced};

const BY_KEY: &str = "or select the person's key beside the name and filter on that";

/// A query with names for its stand-ins.
pub(super) struct Bound<'s> {
    statement: Statement,
    written: &'s str,
    /// By stand-in.
    names: HashMap<String, String>,
}

fn refusal(message: String, remedy: impl Into<String>) -> Error {
    Error::new(ErrorCode::Refused, message).remedy(remedy.into())
}

/// In place of an error that could quote a name.
fn unbindable() -> Error {
    refusal("A name cannot be compared in this query.".into(), format!("Use fewer stand-ins, {BY_KEY}."))
}

fn in_quotes(name: &str) -> String {
    name.replace('\'', "''")
}

impl Run<'_> {
    /// `None` if the query has no stand-in.
    pub(super) fn bind<'s>(&self, query: &Resolved<'s>) -> Result<Option<Bound<'s>>> {
        let written = query.statement.text();
        let places: Vec<_> = stand_ins_in(written).collect();
        if places.is_empty() {
            return Ok(None);
        }
        let (comparisons, mut names) = (comparisons(query), HashMap::new());
        for (_, stand_in) in &places {
            let held = match &self.session.naming {
                Naming::StandIns(stand_ins) => stand_ins.name(stand_in),
                Naming::Masked | Naming::AsAllowed => None,
            };
            let name = held.ok_or_else(|| {
                let message =
                    format!("{stand_in} has expired: the name that it stood for is no longer held.");
                refusal(message, "Run the query that found the person again, for a new stand-in.")
            })?;
            // What a backslash means in a string depends on the server's settings.
            let Some((table, column)) = name.columns().next().filter(|_| !name.text.contains(['\\', '\0']))
            else {
                let message =
                    format!("{stand_in} is not a column's own value, so nothing can be compared with it.");
                return Err(refusal(message, format!("Select the name's columns as they are, {BY_KEY}.")));
            };
            let is_own = |subject: &ExprId| {
                own_columns(query, *subject).iter().any(|compared| {
                    name.columns().any(|own| own == compared)
                        && live_column(&self.live, &compared.0, &compared.1).is_some_and(|live| live.personal)
                })
            };
            let own = comparisons.iter().filter(|one| one.stand_in == *stand_in);
            let literals: HashSet<_> = own.clone().map(|one| std::ptr::from_ref(one.syntax)).collect();
            if literals.len() != places.iter().filter(|(_, other)| other == stand_in).count()
                || !own.map(|one| &one.subject).all(|subject| subject.as_ref().is_some_and(is_own))
            {
                let message =
                    format!("{stand_in} stands for a name, and can only be compared with its own column.");
                let remedy = format!(
                    "On {table}, write {column} = '{stand_in}' or {column} IN ('{stand_in}'), {BY_KEY}."
                );
                return Err(refusal(message, remedy));
            }
            names.insert(stand_in.clone(), name.text);
        }
        let sql = with_replaced(
            written,
            places.into_iter().map(|(at, stand_in)| (at, in_quotes(&names[&stand_in]))),
        );
        let statement = Statement::parse(&sql, query.statement.dialect).map_err(|_| unbindable())?;
        Ok(Some(Bound { statement, written, names }))
    }

    /// `written` is the same query with its stand-ins.
    pub(super) async fn send_bound(
        &self,
        bound: &Bound<'_>,
        written: &Permitted<'_, '_>,
        recipient: Recipient,
        timeout: Option<Duration>,
    ) -> Result<QueryResult> {
        use ErrorCode::{Cancelled, Query, Timeout, Unreachable};
        // The guard has its word on the very text that is sent.
        let query = self.resolve(&bound.statement).map_err(|_| unbindable())?;
        let permitted = self.permit(&query).map_err(|_| unbindable())?;
        match self.send_permitted(&permitted, recipient, timeout).await {
            Ok(answer) => Ok(bound.conceal_in(answer)),
            // Masking withholds the first of these, since the query reads a personal column. The rest quote nothing.
            Err(error) if matches!(error.code, Query | Timeout | Cancelled | Unreachable) => Err(error),
            // A syntax error quotes the text around it, so the server is asked to find it again without the names.
            Err(_) => {
                Err(self.send_permitted(written, recipient, timeout).await.err().unwrap_or_else(unbindable))
            }
        }
    }
}

/// One use of a string that is a stand-in and no more.
struct Comparison<'s> {
    stand_in: String,
    syntax: &'s ast::Expr,
    /// What `=` or `IN` compares it with. `None` for any other use.
    subject: Option<ExprId>,
}

fn comparisons<'s>(query: &Resolved<'s>) -> Vec<Comparison<'s>> {
    let used = |value: ExprId, subject: Option<ExprId>| {
        let (Kind::Literal(Literal::Text(text)), Some(syntax @ ast::Expr::Value(_))) =
            (&query[value].kind, query[value].syntax)
        else {
            return None;
        };
        let (_, stand_in) = stand_ins_in(text).find(|(place, _)| place.len() == text.len())?;
        Some(Comparison { stand_in, syntax, subject })
    };
    // An output can be compared under its alias, and would show the name too.
    let outputs = query.scopes().flat_map(|scope| &query[scope].outputs);
    let mut found: Vec<_> = outputs.filter_map(|field| used(field.value, None)).collect();
    for user in query.exprs().map(|user| &query[user]) {
        for (at, operand) in user.operands.iter().chain(&user.controls).enumerate() {
            let subject = match (&user.kind, &user.operands[..], at) {
                (Kind::Test(Test::Equal), [_, subject], 0)
                | (Kind::Test(Test::Equal | Test::In), [subject, ..], 1..) => Some(*subject),
                _ => None,
            };
            found.extend(used(*operand, subject));
        }
    }
    found
}

impl Bound<'_> {
    fn conceal(&self, text: &str) -> String {
        self.names.iter().fold(text.to_owned(), |text, (stand_in, name)| {
            text.replace(&format!("'{}'", in_quotes(name)), &format!("'{stand_in}'"))
        })
    }

    /// Some servers name a column by its expression, or by as much of that as fits.
    fn conceal_in(&self, mut answer: QueryResult) -> QueryResult {
        for (place, column) in
            answer.columns.iter_mut().enumerate().filter(|(_, column)| column.contains('\''))
        {
            let concealed =
                Some(self.conceal(column)).filter(|concealed| self.written.contains(concealed.as_str()));
            *column = concealed.unwrap_or_else(|| format!("column {}", place + 1));
        }
        answer
    }
}
