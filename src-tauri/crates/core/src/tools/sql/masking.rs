//! What of a result, a server's warning or its error a model may not see.

use tablekeep_cards::{is_personal_value, mask_document_rows, mask_row, mask_text};
use tablekeep_domain::{Error, ErrorCode, TableName, shortened};
use tablekeep_review::{Finding, FindingKind};
use tablekeep_sources::QueryResult;
use tablekeep_sql::{Carried, Origin, Reach, RelationId, Resolved, Source};

use super::live::{LiveColumn, LiveTable};
use super::run::Recipient;
use super::{Rows, SqlResult};
use crate::keyed::{Keyed, is_personal_key, is_secret_key};

const WITHHELD_WARNING: &str = "The database warned about this query, and may have replaced a value that it could \
    not convert. Its message is withheld, because it could quote a personal value. Check the types and casts.";
const UNKEYED_VALUES: &str = "Those documents have personal keys, so their values are masked. Select each value's key too, or name the key.";
/// A server can quote a whole value in a message.
const MESSAGE_CHARS: usize = 1_000;

pub(super) struct Masking<'q, 's> {
    personal: Carried<'q, 's>,
    /// The same, had every column been personal that no administrator has ruled on.
    unvouched: Carried<'q, 's>,
    keyed: Vec<Keyed<'q, 's>>,
    /// The first two columns of each table function, which may be a document's keys and values.
    entries: Vec<[Carried<'q, 's>; 2]>,
    /// From documents that are known to have a personal key.
    among_personal: Carried<'q, 's>,
}

pub(super) fn live_column<'l>(
    live: &'l [LiveTable],
    table: &TableName,
    name: &str,
) -> Option<&'l LiveColumn> {
    live.iter().find(|live| live.table.name == *table)?.columns.iter().find(|column| column.name == name)
}

/// Where the values of such columns go, and those of personal JSON keys.
fn values_from<'q, 's>(
    query: &'q Resolved<'s>,
    live: &[LiveTable],
    is_followed: fn(&LiveColumn) -> bool,
) -> Carried<'q, 's> {
    query.follow(Reach::Values, |origin| match origin {
        Origin::Column(table, name) => live_column(live, table, name).is_some_and(is_followed),
        Origin::JsonKey(key) => is_personal_key(key),
        Origin::UnknownColumn(..) | Origin::Function(_) => false,
    })
}

pub(super) fn keyed_values<'q, 's>(query: &'q Resolved<'s>, live: &[LiveTable]) -> Vec<Keyed<'q, 's>> {
    Keyed::all(query, |relation| {
        let is_read = |live: &&LiveTable| matches!(&query[relation].source, Source::Table(table) if *table == live.table.name);
        live.iter().find(is_read).map(|live| live.pairs.clone()).unwrap_or_default()
    })
}

/// For each column of a result, whether people's names are the only personal values that can be in it.
pub(super) fn only_names(query: &Resolved, live: &[LiveTable], columns: &[String]) -> Vec<bool> {
    let (personal, keyed) = (values_from(query, live, |column| column.personal), keyed_values(query, live));
    let secret = query.follow(Reach::Values, |origin| match origin {
        Origin::Column(table, name) => {
            live_column(live, table, name).is_some_and(|own| own.personal && !own.is_name)
        }
        Origin::JsonKey(key) => is_secret_key(key),
        Origin::UnknownColumn(..) | Origin::Function(_) => false,
    });
    let graver: Vec<_> =
        keyed.iter().map(|keyed| keyed.in_result(columns)).chain([secret.in_result(columns)]).collect();
    let outputs = &query[query.root].outputs;
    let is_name = |at: usize| personal.by(outputs[at].value) && graver.iter().all(|graver| !graver[at]);
    (0..columns.len()).map(|at| outputs.len() == columns.len() && is_name(at)).collect()
}

impl<'q, 's> Masking<'q, 's> {
    pub(super) fn of(query: &'q Resolved<'s>, live: &'q [LiveTable]) -> Self {
        let entry = |relation: RelationId| match (&query[relation].source, &query[relation].columns[..]) {
            (Source::Computed, [key, value, ..]) => {
                Some([key, value].map(|own| query.follow_from(vec![own.value], Reach::Values, |_, _| true)))
            }
            _ => None,
        };
        Self {
            entries: query.relations().filter_map(entry).collect(),
            personal: values_from(query, live, |column| column.personal),
            unvouched: values_from(query, live, |column| column.personal || column.unflagged),
            keyed: keyed_values(query, live),
            among_personal: values_from(query, live, |column| column.has_personal_keys),
        }
    }

    /// A server quotes the value that it could not convert.
    fn may_quote(&self, message: &str) -> bool {
        self.personal.anywhere()
            || self.keyed.iter().any(Keyed::touches_personal)
            || self.unvouched.anywhere() && mask_text(message).is_some()
    }

    pub(super) fn fit_for_a_model(&self, error: Error) -> Error {
        match error.code {
            ErrorCode::Query if self.may_quote(&error.message) => Error::new(
                ErrorCode::Query,
                "The database rejected the query. Its message is withheld, because it could quote a personal value.",
            )
            .remedy("Check the types, casts and grouping, or run it without the personal columns to see the message."),
            _ => Error { message: shortened(&error.message, MESSAGE_CHARS), ..error },
        }
    }

    /// Also the real rows, where the result's are masked.
    pub(super) fn apply(&self, answer: QueryResult, recipient: Recipient) -> (SqlResult, Option<Rows>) {
        let QueryResult { columns, mut rows, numeric, truncated, warnings, server_warnings } = answer;
        let masks = recipient == Recipient::Model;
        // The columns whose text could hold a personal value that no flag covers.
        let suspected: Vec<_> = self
            .unvouched
            .in_result(&columns)
            .iter()
            .zip(&numeric)
            .map(|(derived, numeric)| *derived && !numeric)
            .collect();
        // Where most values are recognized, the rest are the same thing in another form.
        let mostly_personal = |column: usize| {
            let texts = rows.iter().filter_map(|row| row[column].as_str());
            texts.clone().filter(|text| is_personal_value(text)).count() * 2 > texts.count()
        };
        let known = self.personal.in_result(&columns).into_iter().enumerate();
        let mut personal: Vec<_> =
            known.map(|(column, known)| known || suspected[column] && mostly_personal(column)).collect();

        let mut findings: Vec<_> =
            warnings.into_iter().map(|text| Finding::warning(FindingKind::ValuesCut, text)).collect();
        findings.extend(server_warnings.iter().map(|text| {
            let message = match masks && self.may_quote(text) {
                true => WITHHELD_WARNING.to_owned(),
                false => {
                    format!("The database warned: {}.", shortened(text.trim_end_matches('.'), MESSAGE_CHARS))
                }
            };
            Finding::warning(FindingKind::ServerWarning, message)
        }));
        for keyed in &self.keyed {
            let advice = keyed.mark_unkeyed(&columns, &mut personal).filter(|_| masks);
            findings.extend(advice.map(|advice| Finding::warning(FindingKind::ValuesMasked, advice)));
        }
        for [keys, values] in &self.entries {
            let at_risk = values.in_result(&columns).into_iter().zip(self.among_personal.in_result(&columns));
            let lacks_keys = !keys.in_result(&columns).contains(&true);
            for (personal, (is_value, may_be_personal)) in personal.iter_mut().zip(at_risk) {
                if lacks_keys && is_value && may_be_personal && !std::mem::replace(personal, true) && masks {
                    findings.push(Finding::warning(FindingKind::ValuesMasked, UNKEYED_VALUES.to_owned()));
                }
            }
        }
        findings.dedup();

        let real = masks.then(|| rows.clone());
        if masks {
            // First, while the keys are still there to read.
            self.keyed.iter().for_each(|keyed| keyed.mask(&columns, &mut rows));
            let named =
                |names: &[&str]| columns.iter().map(|own| names.contains(&&**own)).collect::<Vec<_>>();
            mask_document_rows(&named(&["key"]), &named(&["value", "atom"]), &mut rows);
            for [keys, values] in &self.entries {
                mask_document_rows(&keys.in_result(&columns), &values.in_result(&columns), &mut rows);
            }
            rows.iter_mut().for_each(|row| mask_row(row, &personal, &suspected));
        }
        let real = real.filter(|real| personal.contains(&true) || *real != rows);
        let (warnings, definitions, masked) = (Vec::new(), Vec::new(), real.is_some());
        (
            SqlResult {
                columns,
                rows,
                truncated,
                warnings,
                findings,
                definitions,
                numeric,
                personal,
                masked,
                names_hint: None,
            },
            real,
        )
    }
}
