//! A card's joins, each as a condition that can be copied into a query.

use tablekeep_domain::{CardView, Cardinality, Join, TypeFamily};

use super::quoting::{identifier, literal, table};
use super::{MOST_LISTED, section};

pub fn joins(view: &CardView) -> Vec<String> {
    let line = |join: &Join, cardinality: Option<Cardinality>, rest: String| {
        let origin = if join.declared { "declared" } else { "inferred" };
        let cardinality = cardinality.map(|cardinality| format!(", {}", cardinality.label()));
        format!("- {} ({origin}{}{rest})", condition(view, join), cardinality.unwrap_or_default())
    };
    let outgoing = view.joins.iter().map(|join| {
        let unmatched = join.unmatched.map(|unmatched| format!(", {unmatched}"));
        let has_codes = |name: &String| view.card.column(name).is_none_or(|own| own.values.codes.is_some());
        let hint = join.labels.as_ref().filter(|_| join.columns.iter().any(has_codes)).map(|labels| {
            let label = identifier(view.engine, &labels.column);
            format!("; labels above are a hint, so join to read current ones from {label}")
        });
        line(join, join.cardinality, unmatched.into_iter().chain(hint).collect())
    });
    let incoming = view.referenced_by.iter().filter(|join| join.table != view.name);
    let incoming =
        incoming.map(|join| line(join, join.cardinality.map(Cardinality::reversed), String::new()));
    [
        section("Joins:", outgoing.collect(), 2 * MOST_LISTED),
        section("Referenced by:", incoming.collect(), MOST_LISTED),
    ]
    .concat()
}

fn condition(view: &CardView, join: &Join) -> String {
    // The card's own columns need no table, except at the far end of a join to itself.
    let is_outgoing = join.table == view.name;
    let column = |is_own: bool, name, column: &str| match is_own {
        true => identifier(view.engine, column),
        false => format!("{}.{}", table(view.engine, name), identifier(view.engine, column)),
    };
    let of_target = |name: &str| column(!is_outgoing, &join.target, name);
    let mut condition = join.condition(|name| column(is_outgoing, &join.table, name), of_target);
    if let Some((name, group)) = join.labels.as_ref().and_then(|labels| labels.group.as_ref()) {
        condition += &format!(" AND {} = {}", of_target(name), literal(group, TypeFamily::Text));
    }
    condition
}
