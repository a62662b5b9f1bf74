use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use serde_json::Value;
use tablekeep_domain::{Error, Result};

use super::file::Open;
use crate::result::{Capped, CellKind, not_a_query, unprepared};
use crate::{Query, QueryResult};

/// SQLite runs in this process, so a query's largest value is our memory.
const LARGEST_VALUE: i32 = 128 << 20;

fn authorize(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Function { function_name: "load_extension" | "fts3_tokenizer" } => Authorization::Deny,
        // Full-text tables ask for this themselves.
        AuthAction::Pragma { pragma_name: "data_version", pragma_value: None } => Authorization::Allow,
        AuthAction::Pragma { .. } | AuthAction::Attach { .. } | AuthAction::Detach { .. } => {
            Authorization::Deny
        }
        AuthAction::Transaction { .. } | AuthAction::Savepoint { .. } => Authorization::Deny,
        // Virtual tables prepare writes that they never run. The read-only connection stops real ones.
        _ => Authorization::Allow,
    }
}

pub(super) fn run(open: &mut Open, query: &Query) -> Result<QueryResult> {
    open.limit(Some(query.timeout), None)?;
    let usual_limit =
        open.connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LARGEST_VALUE).map_err(Error::internal)?;
    open.connection.authorizer(Some(authorize)).map_err(Error::internal)?;
    let result = fetch(open, query);
    open.connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>).map_err(Error::internal)?;
    open.connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, usual_limit).map_err(Error::internal)?;
    result
}

fn fetch(open: &Open, query: &Query) -> Result<QueryResult> {
    let failed = |cause| open.error(&cause);
    let mut statement = open.connection.prepare(&query.sql).map_err(|cause| unprepared(failed(cause)))?;
    let names: Vec<_> = statement.column_names().map(str::to_owned).collect();
    if names.is_empty() || !statement.readonly() {
        return Err(not_a_query());
    }
    // A column counts as numeric when it holds numbers and nothing else.
    let mut numeric = vec![None; names.len()];
    let (mut capped, mut rows) =
        (Capped::new(query, names, Vec::new()), statement.query([]).map_err(failed)?);
    while let Some(row) = rows.next().map_err(failed)? {
        let values = numeric.iter_mut().enumerate().map(|(at, numeric)| {
            let (kind, text) = match row.get_ref_unwrap(at) {
                ValueRef::Null => return Value::Null,
                ValueRef::Integer(number) => (CellKind::Integer, number.to_string().into_bytes()),
                ValueRef::Real(number) => (CellKind::Float, number.to_string().into_bytes()),
                ValueRef::Text(bytes) => (CellKind::Text, bytes.to_vec()),
                ValueRef::Blob(bytes) => {
                    (CellKind::Bytes, bytes[..bytes.len().min(query.max_bytes)].to_vec())
                }
            };
            *numeric = Some(numeric.unwrap_or(true) && kind.is_number());
            kind.value(&text)
        });
        if !capped.push(values.collect()) {
            break;
        }
    }
    Ok(QueryResult {
        numeric: numeric.into_iter().map(|numeric| numeric == Some(true)).collect(),
        ..capped.result
    })
}
