//! A card between its sample and its scan.

use tablekeep_domain::{
    Card, CodeTable, Edits, Error, ErrorCode, ListedTable, Result, RowCount, RowFacts, TableDetails,
    TableKind,
};
use tablekeep_sources::{Cells, Sample, Sampled, SetRead, SetRequest, ValuesRead, ValuesRequest};

use super::CardRequest;
use crate::code_column::Keyed;
use crate::code_table::MOST_KEYS;
use crate::column::{Codes, ColumnInput};
use crate::names::Words;
use crate::policy::{Seen, Table, keep_harmless, names_are_peoples, survey};
use crate::rows::{KeySearch, Rows, settle_filters};
use crate::values::Profile;
use crate::{CatalogFacts, code_set};

pub struct Draft<'a> {
    table: &'a ListedTable,
    card: Card,
    whole: bool,
    sets: Vec<PendingSet>,
    edits: &'a Edits,
    judged: Table,
    seen: Vec<Seen>,
    facts: RowFacts,
    keys: KeySearch,
}

struct PendingSet {
    column: usize,
    /// None for a code table's own key.
    codes: Option<Codes>,
    request: SetRequest,
    sampled: SetRead,
}

impl<'a> Draft<'a> {
    pub fn new(catalog: &CatalogFacts, request: &CardRequest<'a>, sampled: &Sampled) -> Result<Self> {
        let table = request.table;
        let details = catalog
            .details(&table.name)
            .ok_or_else(|| Error::internal(format!("{} was not described before it was read", table.name)))?;
        let (sample, structure_only) = match sampled {
            Sampled::Rows(sample) => (sample, None),
            Sampled::StructureOnly(reason) => (&Sample::default(), Some(reason.clone())),
        };
        let no_cells = Cells::default();
        let cells = |at: usize| sample.columns.get(at).unwrap_or(&no_cells);
        let code_table = catalog.code_table(&table.name).filter(|_| structure_only.is_none());
        let subject = Words::subject(&table.name);
        let words: Vec<_> = table.columns.iter().map(|column| Words::of(&column.name)).collect();
        let among_people = names_are_peoples(&subject, &words);
        let profiles: Vec<_> = (0..table.columns.len()).map(|at| Profile::of(cells(at))).collect();
        let were_codes = request.previous.map(|previous| were_codes(previous, table)).unwrap_or_default();

        let described = table.columns.iter().enumerate().map(|(at, column)| {
            let input = ColumnInput {
                subject: &subject,
                column,
                words: &words[at],
                details: details.columns.get(at).cloned().unwrap_or_default(),
                profile: &profiles[at],
                edit: request.edits.column(&column.name),
                keyed: keyed(catalog, details, code_table, &column.name),
                was_code: were_codes.get(at) == Some(&true),
                lists_codes: code_table.is_some_and(|found| parts(found).any(|part| *part == column.name)),
                refers_to: details.foreign_keys.iter().find_map(|key| {
                    let at = key.columns.iter().position(|own| *own == column.name)?;
                    Some((&key.target, key.target_columns.get(at)?))
                }),
                among_people,
            };
            input.describe()
        });
        let (columns, codes): (Vec<_>, Vec<_>) = described.unzip();
        let code_table = code_table.filter(|found| {
            request.edits.column(&found.code).code != Some(false)
                && parts(found).all(|part| {
                    columns.iter().any(|column| column.name == *part && column.withheld.is_none())
                })
        });

        let pending = |column: usize, codes: Option<Codes>, names: Vec<String>, limit: usize| {
            let places =
                names.iter().filter_map(|name| table.columns.iter().position(|listed| listed.name == *name));
            let sampled = code_set::count_sample(&places.map(cells).collect::<Vec<_>>(), limit);
            PendingSet { column, codes, request: SetRequest { columns: names, limit }, sampled }
        };
        let mut sets = vec![];
        for (at, column) in table.columns.iter().enumerate() {
            if let Some(limit) = codes[at].limit() {
                sets.push(pending(at, Some(codes[at]), vec![column.name.clone()], limit));
            }
            // Last, so that it replaces the column's other set if the rows bear the key out.
            if let Some(found) = code_table.filter(|found| found.code == column.name) {
                sets.push(pending(at, None, parts(found).cloned().collect(), MOST_KEYS));
            }
        }

        let estimate = table.estimated_rows.map(|count| RowCount { count, estimated: true });
        let card = Card {
            kind: table.kind,
            id: table.id,
            comment: details.comment.clone(),
            meaning: None,
            search_words: vec![],
            rows: sample.table_rows.or(estimate),
            sampled_rows: cells(0).len() as u32,
            structure_only,
            row_security: details.row_security,
            primary_key: details.primary_key.clone(),
            unique_keys: details.unique_keys.clone(),
            foreign_keys: details.foreign_keys.clone(),
            code_table: code_table.cloned(),
            columns,
            screened: false,
            row_facts: RowFacts::default(),
            view_sql: None,
        };
        let (facts, keys) = Rows {
            card: &card,
            subject: &subject,
            words: &words,
            profiles: &profiles,
            whole: sample.whole,
            today: request.today,
        }
        .facts();
        let judged = Table::named(subject, words, &card, request.edits);
        let seen = survey(&judged, &card, &profiles);
        Ok(Self { table, card, whole: sample.whole, sets, edits: request.edits, judged, seen, facts, keys })
    }

    /// The second read, if one is needed. A view is not evaluated again just to be counted.
    pub fn scan(&self) -> Option<ValuesRequest<'a>> {
        let counted =
            self.card.rows.is_some_and(|rows| !rows.estimated) || self.table.kind == TableKind::View;
        let needless = self.whole || self.card.structure_only.is_some() || counted && self.sets.is_empty();
        (!needless).then(|| ValuesRequest {
            table: self.table,
            sets: self.sets.iter().map(|set| set.request.clone()).collect(),
        })
    }

    /// Also the keys that are still to be tried on the table.
    pub fn finish(self, read: Option<Result<ValuesRead>>) -> Result<(Card, KeySearch)> {
        let Self { table, mut card, whole, sets, edits, judged, seen, facts, mut keys } = self;
        let (scanned_rows, answers) = match read {
            Some(Ok(ValuesRead::Whole { rows, sets })) => (Some(rows), sets),
            Some(Ok(ValuesRead::Partial(sets))) => (None, sets),
            Some(Err(error)) if error.code != ErrorCode::Timeout => return Err(error),
            // A scan that takes too long leaves a card from the sample, like one over the budget.
            Some(Ok(ValuesRead::Skipped(_)) | Err(_)) | None => (None, Vec::new()),
        };
        if let Some(count) = scanned_rows {
            card.rows = Some(RowCount { count, estimated: false });
        }
        let scanned = whole || scanned_rows.is_some();
        let has_sets = !sets.is_empty();
        let mut answers = answers.into_iter();
        for set in sets {
            let mut values = answers.next().unwrap_or_default();
            if scanned_rows.is_none() {
                values.values.extend(set.sampled.values);
                values.overflowed |= set.sampled.overflowed;
            }
            let listed = &table.columns[set.column];
            let codes = match (set.codes, &listed.declared_values) {
                (None, _) => {
                    let keys =
                        (scanned && !values.overflowed).then(|| code_set::table_keys(&values)).flatten();
                    card.code_table.take_if(|_| keys.is_none());
                    keys
                }
                (_, Some(declared)) => Some(code_set::declared(declared, &values, scanned)),
                (Some(Codes::Observed { .. }), _) if values.overflowed => None,
                _ => Some(code_set::observed(listed, &values, scanned)),
            };
            if codes.is_some() {
                card.columns[set.column].values.codes = codes;
            }
        }
        let judged = if has_sets { judged.again(&card, edits) } else { judged };
        keep_harmless(&judged, &mut card, &seen);
        card.row_facts = RowFacts { key: keys.found.take(), ..facts };
        settle_filters(&mut card);
        Ok((card, keys))
    }
}

/// Code, label, and group if there is one.
fn parts(code_table: &CodeTable) -> impl Iterator<Item = &String> {
    [&code_table.code, &code_table.label].into_iter().chain(&code_table.group)
}

fn keyed(catalog: &CatalogFacts, details: &TableDetails, own: Option<&CodeTable>, column: &String) -> Keyed {
    let mut references = details.foreign_keys.iter().filter(|key| key.columns.contains(column)).peekable();
    if own.is_some_and(|own| own.group.as_ref() == Some(column)) {
        Keyed::IntoCodes
    } else if details.unique_keys.iter().chain([&details.primary_key]).any(|key| *key == [column.as_str()]) {
        Keyed::Unique
    } else if references.peek().is_none() {
        Keyed::No
    } else if references.any(|key| catalog.leads_to_codes(key)) {
        Keyed::IntoCodes
    } else {
        Keyed::IntoThings
    }
}

/// For each live column, whether the previous card had it as a code column.
fn were_codes(previous: &Card, table: &ListedTable) -> Vec<bool> {
    let pairs = previous.outline().pair_with(&table.outline()).into_iter();
    pairs.map(|pair| pair.known.is_some_and(|old| previous.columns[old].values.codes.is_some())).collect()
}
