//! What a question's SQL rests on, by the cards. Nothing is run.

use std::collections::{BTreeSet, HashSet};

use tablekeep_cards::mask_text;
use tablekeep_domain::{Basis, Error, QuestionDraft, Result, TableName, TableUse, TermUse};
use tablekeep_review::{Expansion, Glossary, terms_used};
use tablekeep_sql::{Allowed, ExprId, Kind, Literal, QueryOutline, Resolved, Statement, Test, resolve};
use tablekeep_store::{Db, Organization};

use crate::Session;
use crate::glossary::Binding;
use crate::impact::{digest, meaning_digest};
use crate::reach::Reach;
use crate::views::names_in;

pub(super) struct Grounds {
    /// Its terms have no digests yet.
    pub(super) basis: Basis,
    /// Every column that it may read, which includes those under a `*`.
    pub(super) columns: BTreeSet<(TableName, String)>,
    /// The word by which its result depends on the present time.
    pub(super) clock: Option<String>,
    /// The word by which it may differ from one run to the next.
    pub(super) chance: Option<String>,
    /// What the cards find wrong with it, such as a column that they lack.
    pub(super) mistake: Option<Error>,
}

impl Session {
    pub(super) fn grounds(&self, reach: &Reach, draft: &QuestionDraft) -> Result<Grounds> {
        let (binding, written) =
            (Binding::new(self, reach, &[]), Statement::parse(&draft.sql, reach.dialect())?);
        let expansion = Expansion::of(&resolve(&written, binding.database(), &binding)?, &binding)?;
        let whole = expansion.as_ref().map_or(&written, |expansion| &expansion.statement);
        let query = resolve(whole, binding.database(), &binding)?;
        let functions = &reach.connection.settings.options.allowed_functions;
        query.require_known_names(Allowed { functions, types: &[] })?;

        let stored = query.mentioned.iter().filter_map(|value| query.stored_column(*value));
        let columns: BTreeSet<_> = stored.map(|(table, column)| (table.clone(), column.to_owned())).collect();
        let (lowered, compared) = (whole.text().to_lowercase(), compared_columns(&query));
        // A row id stands for any column, and needs none.
        let (needed, names) = (query.needed_stored_columns(), names_in(&lowered));
        let table = |name: &TableName| TableUse {
            name: name.clone(),
            columns: (needed.iter())
                .filter(|(table, column)| *table == name && names.contains(column.to_lowercase().as_str()))
                .map(|(_, column)| (*column).to_owned())
                .collect(),
            compared: compared
                .iter()
                .filter(|(table, _)| *table == name)
                .map(|(_, own)| (*own).into())
                .collect(),
            was_deprecated: reach.named(name).is_some_and(|table| table.deprecated),
        };
        let outline = written.outline()?;
        let called = outline.terms.iter().map(|name| (name.clone(), true));
        let mentioned = self.entries_loaded(&draft.question)?.into_iter().map(|entry| (entry.term, false));
        let basis = Basis {
            tables: query.tables.iter().map(table).collect(),
            terms: (called.chain(mentioned))
                .map(|(name, is_called)| TermUse { name, is_called, digest: String::new() })
                .collect(),
            shape: digest(&outline.shape),
            is_private: (outline.texts.iter().chain([&draft.question]).map(String::as_str))
                .chain(comments_and_quoted_names(&draft.sql))
                .any(|text| mask_text(text).is_some()),
            literals: outline.literals,
            plain_sql: (written.text() != draft.sql.trim_end_matches(';').trim_end())
                .then(|| written.text().trim().to_owned()),
        };
        let QueryOutline { clock, chance, .. } = whole.outline()?;
        Ok(Grounds { basis, columns, clock, chance, mistake: query.mistake.clone() })
    }
}

/// And a little more, where a string holds such marks.
fn comments_and_quoted_names(sql: &str) -> impl Iterator<Item = &str> {
    let lines = sql.lines().filter_map(|line| Some(line.split_once("--").or(line.split_once('#'))?.1));
    let blocks = sql.split("/*").skip(1).filter_map(|rest| rest.split("*/").next());
    lines.chain(blocks).chain(sql.split(['"', '`']).skip(1).step_by(2))
}

/// The organization's terms among these and those that they call, as they are in this transaction.
pub(super) fn terms_as_of(db: &Db<'_, Organization>, mut due: Vec<TermUse>) -> Result<Vec<TermUse>> {
    let mut found: Vec<TermUse> = Vec::new();
    // The called ones are taken first, so that a term which is both counts as called.
    due.sort_by_key(|used| used.is_called);
    while let Some(TermUse { name, is_called, .. }) = due.pop() {
        match db.term_spelled(&name)?.map(|term| term.entry) {
            None if is_called => {
                return Err(Error::not_found(format!("The organization's glossary has no term \"{name}\"."))
                    .remedy("A verified question cannot use a personal term. Add it there, or write its formula out."));
            }
            Some(entry) if found.iter().all(|known| known.name != name) => {
                let inner = terms_used(entry.formula.as_deref().unwrap_or_default()).into_iter();
                due.extend(inner.map(|name| TermUse { name, is_called, digest: String::new() }));
                found.push(TermUse { name, is_called, digest: meaning_digest(&entry) });
            }
            _ => {}
        }
    }
    Ok(found)
}

/// Those that a condition holds to a text or a number, which may then be one of their values. A range of numbers is none.
fn compared_columns<'q>(query: &'q Resolved<'_>) -> BTreeSet<(&'q TableName, &'q str)> {
    let mut compared = BTreeSet::new();
    for value in query.exprs() {
        let Kind::Test(test) = query[value].kind else { continue };
        if matches!(test, Test::And | Test::Or | Test::Not | Test::IsNull | Test::Exists) {
            continue;
        }
        let is_range =
            matches!(test, Test::Less | Test::AtMost | Test::Greater | Test::AtLeast | Test::Between);
        let parts = parts_of(query, value);
        let is_value = |part: &ExprId| match &query[*part].kind {
            Kind::Literal(Literal::Text(text)) => text.chars().any(char::is_alphanumeric),
            Kind::Literal(Literal::Number(_)) => !is_range,
            _ => false,
        };
        if parts.iter().any(is_value) {
            compared.extend(parts.iter().filter_map(|part| query.stored_column(*part)));
        }
    }
    compared
}

/// All that a value is made from. A count is made from no column's values.
fn parts_of(query: &Resolved<'_>, value: ExprId) -> HashSet<ExprId> {
    let (mut due, mut parts) = (vec![value], HashSet::new());
    while let Some(part) = due.pop() {
        if parts.insert(part) && !matches!(&query[part].kind, Kind::Call(call) if call.name == "count") {
            due.extend(&query[part].operands);
        }
    }
    parts
}
