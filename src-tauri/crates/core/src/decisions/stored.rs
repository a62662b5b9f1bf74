//! Reading the decisions out of the places where each feature keeps its own.

use std::collections::BTreeMap;

use tablekeep_domain::{ColumnEdit, Connection, Edits, JoinDecision, Result, VerifiedQuestion};
use tablekeep_store::{Db, Organization};

use super::{About, ColumnDecision, Decision};
use crate::privacy::is_known_private;

/// By their keys. Those that wait for their connection are among them.
pub(crate) fn stored_decisions(db: &Db<'_, Organization>) -> Result<BTreeMap<String, Decision>> {
    let mut all: Vec<Decision> = db.waiting_decisions()?;
    all.extend(db.entries()?.into_iter().map(Decision::Term));
    all.extend(db.roles()?.into_iter().map(Decision::Role));
    for connection in db.connections()? {
        let of = |table, about| Decision::Table { connection: connection.name.clone(), table, about };
        for table in db.edited_tables(connection.id)? {
            let edits = db.edits_named(connection.id, &table)?;
            all.extend(parts_of(edits).into_iter().map(|about| of(table.clone(), about)));
        }
        all.extend(
            db.questions(connection.id)?.into_iter().filter_map(|question| approved(&connection, question)),
        );
        for JoinDecision { path, declared } in db.join_decisions(connection.id)? {
            all.push(of(path.table.clone(), About::Join { path, declared }));
        }
    }
    Ok(all.into_iter().map(|decision| (decision.key(), decision)).collect())
}

/// Of the questions that quote a personal value, which no file may hold.
pub(crate) fn private_keys(db: &Db<'_, Organization>) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    for connection in db.connections()? {
        for question in db.questions(connection.id)? {
            if is_known_private(db, connection.id, &question)? {
                keys.extend(approved(&connection, question).map(|decision| decision.key()));
            }
        }
    }
    Ok(keys)
}

fn approved(
    connection: &Connection,
    VerifiedQuestion { draft, approval, .. }: VerifiedQuestion,
) -> Option<Decision> {
    approval.is_some().then(|| Decision::Question { connection: connection.name.clone(), draft, approval })
}

fn parts_of(Edits { description, columns, deprecated, use_instead }: Edits) -> Vec<About> {
    // Those that came from dbt are stored as dbt had them.
    let trimmed = |text: Option<String>| Some(text?.trim().to_owned()).filter(|text| !text.is_empty());
    let mut parts = Vec::from_iter(trimmed(description).map(About::Description));
    parts.extend(deprecated.map(|deprecated| About::Deprecation { deprecated, use_instead }));
    for (name, ColumnEdit { description, personal, code, marks_rows }) in columns {
        let own = [
            trimmed(description).map(ColumnDecision::Description),
            personal.map(ColumnDecision::Personal),
            code.map(ColumnDecision::Code),
            marks_rows.map(ColumnDecision::MarksRows),
        ];
        parts.extend(own.into_iter().flatten().map(|decision| About::Column(name.clone(), decision)));
    }
    parts
}
