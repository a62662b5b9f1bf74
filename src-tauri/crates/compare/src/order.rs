//! What an approved query says of the order of its rows.

use tablekeep_sql::ast::{
    Expr, GroupByExpr, LimitClause, OrderByExpr, OrderByKind, OrderBySort, Query, Select, SelectItem, SetExpr,
};
use tablekeep_sql::{Statement, with_deep_stack};

use crate::{Expected, Table};

/// How far past a `LIMIT` to look for rows that tie with the last one.
const SPARE_ROWS: usize = 1_000;

pub struct Order {
    width: usize,
    /// The columns that it sorts by. Those from `width` on are only in the wider query.
    keys: Vec<usize>,
    offset: usize,
    /// The same query with the values that it sorts by, and the rows around its limit.
    pub wider: Option<String>,
}

impl Order {
    /// `columns` and `rows` are what the statement gave.
    pub fn of(statement: &Statement, columns: &[String], rows: usize) -> Self {
        with_deep_stack(|| {
            let query = statement.query();
            let select = query.body.as_select();
            let outputs = Outputs { columns, select };
            let is_limited = query.limit_clause.is_some() || query.fetch.is_some();
            let (mut keys, mut hidden) = (Vec::new(), Vec::new());
            match query.order_by.as_ref().map(|order| &order.kind) {
                None => {}
                Some(OrderByKind::All(_)) => keys.extend(0..columns.len()),
                Some(OrderByKind::Expressions(sorts)) => {
                    let last = sorts.iter().rposition(|sort| is_limited || !outputs.only_tidies(sort));
                    for sort in &sorts[..last.map_or(0, |last| last + 1)] {
                        keys.push(outputs.place_of(&sort.expr).unwrap_or_else(|| {
                            hidden.push(&sort.expr);
                            columns.len() + hidden.len() - 1
                        }));
                    }
                }
            }
            let offset = offset(query);
            // Another column would change which rows are distinct.
            let takes_columns = select.is_some_and(|select| select.distinct.is_none());
            let can_widen = statement.prints_faithfully && (hidden.is_empty() || takes_columns);
            let wider = offset.filter(|_| can_widen && (is_limited || !hidden.is_empty())).map(|offset| {
                let limit =
                    if is_limited { format!(" LIMIT {}", offset + rows + SPARE_ROWS) } else { "".into() };
                format!("{}{limit}", unlimited(query, &hidden))
            });
            Self { width: columns.len(), keys, offset: offset.unwrap_or(0), wider }
        })
    }

    /// From the approved query's own result.
    pub fn expected<'a>(&'a self, table: Table<'a>) -> Expected<'a> {
        let shows_its_keys = self.keys.iter().all(|key| *key < self.width);
        Expected { sorted_by: shows_its_keys.then_some(&self.keys[..]), ..Expected::in_any_order(table) }
    }

    /// From the wider query's result, where the approved one gave so many rows.
    pub fn expected_with_ties<'a>(&'a self, wider: Table<'a>, rows: usize) -> Option<Expected<'a>> {
        let chosen = self.offset..self.offset + rows;
        let is_whole = chosen.end <= wider.rows.len()
            && self.width <= wider.width()
            && self.keys.iter().all(|key| *key < wider.width());
        is_whole.then_some(Expected { table: wider, width: self.width, chosen, sorted_by: Some(&self.keys) })
    }
}

/// `None` unless it is written as a number.
fn offset(query: &Query) -> Option<usize> {
    match &query.limit_clause {
        Some(LimitClause::LimitOffset { offset: Some(offset), .. }) => offset.value.to_string().parse().ok(),
        Some(LimitClause::OffsetCommaLimit { offset, .. }) => offset.to_string().parse().ok(),
        _ => Some(0),
    }
}

fn unlimited(query: &Query, more_columns: &[&Expr]) -> Query {
    let mut query = Query { limit_clause: None, fetch: None, ..query.clone() };
    if let SetExpr::Select(select) = &mut *query.body {
        select.projection.extend(more_columns.iter().map(|expr| SelectItem::UnnamedExpr((*expr).clone())));
    }
    query
}

struct Outputs<'a> {
    columns: &'a [String],
    select: Option<&'a Select>,
}

impl Outputs<'_> {
    /// The column of the result that a position, a name or a repeated expression means.
    fn place_of(&self, expr: &Expr) -> Option<usize> {
        let by_name = match expr {
            Expr::Value(position) => position.to_string().parse::<usize>().ok()?.checked_sub(1),
            Expr::Identifier(name) => {
                self.columns.iter().position(|column| column.eq_ignore_ascii_case(&name.value))
            }
            _ => None,
        };
        let repeated = || {
            let items = self.select?.projection.iter().map_while(|item| match item {
                SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
                _ => None,
            });
            items.into_iter().position(|item| item == expr)
        };
        by_name.filter(|place| *place < self.columns.len()).or_else(repeated)
    }

    /// Listing groups by their own names or dates ranks nothing.
    fn only_tidies(&self, sort: &OrderByExpr) -> bool {
        let Some(GroupByExpr::Expressions(groups, _)) = self.select.map(|select| &select.group_by) else {
            return false;
        };
        let place = self.place_of(&sort.expr);
        matches!(sort.options.sort, None | Some(OrderBySort::Asc))
            && groups
                .iter()
                .any(|group| *group == sort.expr || place.is_some() && self.place_of(group) == place)
    }
}
