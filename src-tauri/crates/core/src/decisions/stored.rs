//! Reading the decisions out of the places where each feature keeps its own.

use std::collections::BTreeMap;

use tablekeep_domain::{ColumnEdit, Edits, JoinDecision, Result};
use tablekeep_store::{Db, Organization};

use super::{About, ColumnDecision, Decision};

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
        for JoinDecision { path, declared } in db.join_decisions(connection.id)? {
            all.push(of(path.table.clone(), About::Join { path, declared }));
        }
    }
    Ok(all.into_iter().map(|decision| (decision.key(), decision)).collect())
}

fn parts_of(Edits { description, columns, deprecated, use_instead }: Edits) -> Vec<About> {
    // Those that came from dbt are stored as dbt had them.
    let trimmed = |text: Option<String>| Some(text?.trim().to_owned()).filter(|text| !text.is_empty());
    let mut parts = Vec::from_iter(trimmed(description).map(About::Description));
    parts.extend(deprecated.map(|deprecated| About::Deprecation { deprecated, use_instead }));
    for (name, ColumnEdit { description, personal, code }) in columns {
        let own = [
            trimmed(description).map(ColumnDecision::Description),
            personal.map(ColumnDecision::Personal),
            code.map(ColumnDecision::Code),
        ];
        parts.extend(own.into_iter().flatten().map(|decision| About::Column(name.clone(), decision)));
    }
    parts
}
