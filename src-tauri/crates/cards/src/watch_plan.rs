//! What each column is to the checks that watch a table's rows.

use tablekeep_domain::{Card, CardColumn, Edits, ListedTable, TypeFamily};
use tablekeep_signals::{Naming, Plan, PlannedColumn, Role};

use crate::names::{NameHint, Words, among, is_money};
use crate::values::Shape;

const MOST_COLUMNS: usize = 100;

/// Covers the columns that the card knows. `edits` are by their present names.
pub fn watch_plan(card: &Card, edits: &Edits, live: &ListedTable) -> Plan {
    let subject = Words::subject(&live.name);
    let pairs = card.outline().pair_with(&live.outline());
    let columns = live.columns.iter().zip(pairs).filter_map(|(column, pair)| {
        let known = &card.columns[pair.known.or(pair.likely)?];
        let is_withheld =
            known.withheld.is_some() || known.doubtful || edits.column(&column.name).personal == Some(true);
        let role = match column.family {
            TypeFamily::Binary => return None,
            _ if is_withheld => Role::Withheld,
            family => role(card, &subject, known, family),
        };
        // Only a table with sample rows is sure not to be of people, whose first and last dates are one person's.
        let has_range = known.values.range.is_some() && !known.values.samples.is_empty();
        Some(PlannedColumn {
            name: column.name.clone(),
            on_card: (known.name != column.name).then(|| known.name.clone()),
            id: column.id,
            data_type: column.data_type.clone(),
            family: column.family,
            role,
            shows_dates: has_range && role.is_date(),
        })
    });
    let naming = match subject.head() {
        word if among!(word, "queue outbox inbox spool buffer cache lock cart basket") => Naming::Queue,
        _ if subject.any(|word| among!(word, "queue queued tmp temp scratch pending")) => Naming::Queue,
        word if among!(word, "job task message session token notification") => Naming::MaybeQueue,
        _ => Naming::Plain,
    };
    Plan { table_id: live.id, naming, columns: columns.take(MOST_COLUMNS).collect() }
}

fn role(card: &Card, subject: &Words, column: &CardColumn, family: TypeFamily) -> Role {
    let (words, shape) =
        (Words::of(&column.name), column.shape.as_deref().filter(|_| family == column.family));
    let is_key = card.primary_key == [column.name.as_str()] || card.primary_key.is_empty() && words.is("id");
    let is_amount = match (NameHint::of(&words), family) {
        (NameHint::Measure | NameHint::Unknown, TypeFamily::Number) => true,
        (NameHint::Measure | NameHint::Unknown, TypeFamily::Integer) if words.any(is_money) => true,
        (NameHint::Measure, TypeFamily::Integer) => column.values.codes.is_none(),
        (NameHint::Measure, _) => shape == Some(Shape::Number.name()),
        _ => false,
    };
    match family {
        TypeFamily::Date | TypeFamily::Timestamp => date_role(subject, column, &words),
        _ if shape.is_some_and(Shape::names_plain_time) => date_role(subject, column, &words),
        TypeFamily::Integer if is_key => Role::Serial,
        _ if is_key && (family == TypeFamily::Uuid || shape == Some(Shape::Uuid.name())) => Role::Surrogate,
        TypeFamily::Integer | TypeFamily::Uuid if is_id_in_dated_key(card, subject, column, &words) => {
            Role::Surrogate
        }
        _ if is_amount => Role::Amount,
        _ => Role::Other,
    }
}

/// A partitioned table's key has to hold its date, as in `payment (payment_date, payment_id)`.
fn is_id_in_dated_key(card: &Card, subject: &Words, column: &CardColumn, words: &Words) -> bool {
    let is_date = |name: &String| {
        card.column(name).is_some_and(|own| matches!(own.family, TypeFamily::Date | TypeFamily::Timestamp))
    };
    words.head() == "id"
        && words.stem().iter().all(|word| word == subject.head())
        && card.primary_key.contains(&column.name)
        && card.primary_key.iter().all(|name| *name == column.name || is_date(name))
}

fn date_role(subject: &Words, column: &CardColumn, words: &Words) -> Role {
    let is_not_its_own = words.any(|word| {
        among!(
            word,
            "birth due expire expiry expiration end ended until to valid planned scheduled next deadline expected \
             estimated promised required deleted"
        )
    });
    let is_stamp = words.any(|word| {
        among!(
            word,
            "load loaded etl ingest ingested sync synced import imported inserted extracted refreshed update updated \
             upd modified modify mod changed edited last"
        )
    });
    // Rows that all came on one day were loaded together, whatever the column is called.
    let is_of_one_day = (column.values.range.as_ref()).is_some_and(|(low, high)| {
        low == high || column.family == TypeFamily::Timestamp && low.get(..10) == high.get(..10)
    });
    let is_of_arrival = words.any(|word| {
        subject.has(word)
            || among!(word, "created create creation occurred event placed ordered registered reg")
    });
    let comes_later = words.any(|word| {
        among!(
            word,
            "ship shipped delivered delivery closed completed finished return returned paid cancelled"
        )
    });
    if is_not_its_own || column.null_share > Some(0.05) {
        Role::OtherDate
    } else if is_stamp || is_of_one_day {
        Role::Stamp
    } else {
        Role::Date(if is_of_arrival { 0 } else { 1 + u8::from(comes_later) })
    }
}
