//! Small queries that confirm a suspicion, made from the parts of the query under review.

use async_trait::async_trait;
use tablekeep_sql::ast::{Ident, ObjectName, TableFactor, TableWithJoins};
use tablekeep_sql::{ExprId, Kind, RelationId, ScopeId, Test};

use crate::facts::Stored;
use crate::wording::rows;
use crate::{Finding, FindingKind, Review, Severity, TableFacts};

/// A probe of no more rows than this takes a few milliseconds.
const FEW_ROWS: u64 = 10_000;

pub enum Probed {
    /// Each cell as text. A masked one is `None`, like a null.
    Rows(Vec<Vec<Option<String>>>),
    TooCostly,
    /// The guard or the server would not have it.
    Failed,
}

#[async_trait]
pub trait Prober: Sync {
    /// Runs SQL as the query's asker: through the guard, the role, masking and the budget.
    async fn run(&self, sql: &str) -> Probed;
}

pub(crate) struct NoProbes;

#[async_trait]
impl Prober for NoProbes {
    async fn run(&self, _: &str) -> Probed {
        Probed::Failed
    }
}

/// How likely a suspicion is before its probe, and so what the probe may cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Suspicion {
    /// Most right queries raise it too, so it is probed only where nobody will notice the time.
    Faint,
    /// Probed within the scan budget, and reported as unconfirmed beyond it.
    Strong,
}

impl Suspicion {
    pub fn strong_if(is_likely: bool) -> Self {
        if is_likely { Self::Strong } else { Self::Faint }
    }
}

/// The first row of a probe's result.
pub(crate) struct Row(Vec<Option<String>>);

impl Row {
    pub fn text(&self, at: usize) -> Option<&str> {
        self.0.get(at)?.as_deref()
    }

    /// A null counts as zero, as for the sum of no rows.
    pub fn number(&self, at: usize) -> f64 {
        self.text(at).and_then(|text| text.parse().ok()).unwrap_or_default()
    }
}

pub(crate) enum Answer {
    Row(Row),
    NoRow,
    /// A strong suspicion whose probe would cost too much.
    Skipped,
    Unknown,
}

impl Answer {
    /// The finding that a row confirms, or else the bare suspicion if the probe was skipped.
    pub fn finding(
        self,
        confirmed: impl FnOnce(Row) -> Option<Finding>,
        suspected: impl FnOnce() -> Finding,
    ) -> Option<Finding> {
        match self {
            Self::Row(row) => confirmed(row),
            Self::Skipped => Some(suspected().unconfirmed()),
            Self::NoRow | Self::Unknown => None,
        }
    }

    /// For a probe that counts the rows that a mistake touches. `message` gets them in words, such as "3 rows".
    pub fn touched_rows(
        self,
        kind: FindingKind,
        severity: Severity,
        message: impl Fn(&str) -> String,
    ) -> Option<Finding> {
        self.finding(
            |row| (row.number(0) > 0.0).then(|| Finding::new(kind, severity, message(&rows(row.number(0))))),
            || Finding::note(kind, message("any rows")),
        )
    }

    pub fn row(self) -> Option<Row> {
        if let Self::Row(row) = self { Some(row) } else { None }
    }
}

/// `sum` of the rows that meet a condition.
pub(crate) fn count_if(condition: &str) -> String {
    format!("sum(CASE WHEN {condition} THEN 1 ELSE 0 END)")
}

/// ` WHERE …`, or nothing.
pub(crate) fn where_all(conditions: &[String]) -> String {
    let conditions: Vec<_> = conditions.iter().map(|condition| format!("({condition})")).collect();
    if conditions.is_empty() { String::new() } else { format!(" WHERE {}", conditions.join(" AND ")) }
}

/// ` GROUP BY …`, or nothing.
pub(crate) fn group_by(keys: &[String]) -> String {
    if keys.is_empty() { String::new() } else { format!(" GROUP BY {}", keys.join(", ")) }
}

fn replace_in(tables: &mut TableWithJoins, old: &TableFactor, new: &str) {
    for factor in
        [&mut tables.relation].into_iter().chain(tables.joins.iter_mut().map(|join| &mut join.relation))
    {
        if factor == old {
            // A name without quotes prints as it is.
            *factor = TableFactor::Table {
                name: ObjectName::from(vec![Ident::new(new)]),
                alias: None,
                args: None,
                with_hints: Vec::new(),
                version: None,
                with_ordinality: false,
                partitions: Vec::new(),
                json_path: None,
                sample: None,
                index_directives: Vec::new(),
                inheritance: None,
            };
        } else if let TableFactor::NestedJoin { table_with_joins, .. } = factor {
            replace_in(table_with_joins, old, new);
        }
    }
}

impl Review<'_> {
    /// Runs a query of these tables, if the suspicion is worth its cost.
    pub(crate) async fn probe(&self, suspicion: Suspicion, tables: &[&TableFacts], sql: &str) -> Probed {
        let rows = |table: &TableFacts| table.rows().unwrap_or(u64::MAX);
        let affordable = match suspicion {
            Suspicion::Strong => tables.iter().all(|table| {
                table.card.structure_only.is_none()
                    && table.rows().is_none_or(|rows| rows <= self.scan_budget)
            }),
            Suspicion::Faint => {
                let largest = self.tables.iter().filter_map(TableFacts::rows).max().unwrap_or_default();
                let scanned = tables.iter().map(|table| rows(table)).fold(0, u64::saturating_add);
                scanned <= FEW_ROWS.max(largest / 50).min(self.scan_budget)
            }
        };
        match affordable {
            true if self.query.statement.prints_faithfully => self.prober.run(sql).await,
            true => Probed::Failed,
            false => Probed::TooCostly,
        }
    }

    pub(crate) async fn ask(&self, suspicion: Suspicion, tables: &[&TableFacts], sql: String) -> Answer {
        match self.probe(suspicion, tables, &sql).await {
            Probed::Rows(rows) => rows.into_iter().next().map_or(Answer::NoRow, |row| Answer::Row(Row(row))),
            Probed::TooCostly if suspicion == Suspicion::Strong => Answer::Skipped,
            Probed::TooCostly | Probed::Failed => Answer::Unknown,
        }
    }

    /// Asks a query that may use the scope's CTEs and tables.
    pub(crate) async fn ask_in(&self, suspicion: Suspicion, scope: ScopeId, sql: String) -> Answer {
        self.ask(suspicion, &self.tables_under(scope), self.with_clause(scope, None) + &sql).await
    }

    /// Asks `SELECT {select} FROM table {rest}` of one column's table.
    pub(crate) async fn ask_table(
        &self,
        suspicion: Suspicion,
        stored: Stored<'_>,
        select: &str,
        rest: &str,
    ) -> Answer {
        let sql = format!("SELECT {select} FROM {} {rest}", self.query.full_name(&stored.table.name));
        self.ask(suspicion, &[stored.table], sql).await
    }

    pub(crate) fn spell(&self, name: &str) -> String {
        self.query.statement.dialect.spell(name)
    }

    /// The CTEs in force in a scope, less those that `outer` has already.
    pub(crate) fn with_clause(&self, scope: ScopeId, outer: Option<ScopeId>) -> String {
        let is_new = |cte| {
            outer.is_none_or(|outer| {
                !self.query[outer].ctes.iter().any(|(known, _)| std::ptr::eq(*known, cte))
            })
        };
        let new: Vec<_> = self.query[scope].ctes.iter().filter(|(cte, _)| is_new(*cte)).collect();
        let recursive = if new.iter().any(|(_, recursive)| *recursive) { "RECURSIVE " } else { "" };
        let ctes: Vec<_> = new.iter().map(|(cte, _)| cte.to_string()).collect();
        if ctes.is_empty() { String::new() } else { format!("WITH {recursive}{} ", ctes.join(", ")) }
    }

    /// The FROM clause without its keyword, with other text in place of some relations.
    pub(crate) fn tables_with(&self, scope: ScopeId, replaced: &[(RelationId, String)]) -> String {
        let from = self.query[scope].select.into_iter().flat_map(|select| &select.from).map(|tables| {
            let mut tables = tables.clone();
            replaced
                .iter()
                .for_each(|(relation, text)| replace_in(&mut tables, self.query[*relation].syntax, text));
            tables.to_string()
        });
        from.collect::<Vec<_>>().join(", ")
    }

    /// `FROM … WHERE …` of a scope, with more conditions.
    pub(crate) fn rows_of(&self, scope: ScopeId, more: &[String]) -> String {
        let conditions = [self.all_sql(self.query[scope].filter.as_slice()), more.to_vec()].concat();
        format!("FROM {}{}", self.tables_with(scope, &[]), where_all(&conditions))
    }

    /// The same, without the condition of WHERE that holds `part`.
    pub(crate) fn rows_without(&self, scope: ScopeId, part: ExprId, more: &[String]) -> String {
        let mut filters = self.filters(scope);
        filters.retain(|filter| !self.parts(*filter).contains(&part));
        let conditions = [self.all_sql(&filters), more.to_vec()].concat();
        format!("FROM {}{}", self.tables_with(scope, &[]), where_all(&conditions))
    }

    /// A scope's rows or groups, with these values as `k0`, `k1` and so on.
    pub(crate) fn select_from(&self, scope: ScopeId, values: &[ExprId]) -> String {
        let own = &self.query[scope];
        let named: Vec<_> =
            values.iter().enumerate().map(|(at, value)| format!("{} AS k{at}", self.sql(*value))).collect();
        let having = own.having.map(|having| format!(" HAVING {}", self.sql(having))).unwrap_or_default();
        let qualify = own.qualify.map(|test| format!(" QUALIFY {}", self.sql(test))).unwrap_or_default();
        let (rows, groups) = (self.rows_of(scope, &[]), group_by(&self.all_sql(&own.groups)));
        format!("SELECT {} {rows}{groups}{having}{qualify}", named.join(", "))
    }

    /// The name by which a relation's columns are qualified.
    pub(crate) fn alias(&self, relation: RelationId) -> Option<String> {
        self.query[relation].name.as_ref().map(ToString::to_string)
    }

    /// An expression as SQL that holds in its own scope.
    pub(crate) fn sql(&self, value: ExprId) -> String {
        let expr = &self.query[value];
        match (&expr.kind, expr.syntax, &expr.operands[..]) {
            (Kind::Column(relation, stored), ..) => {
                let field = self.query[*relation].columns.iter().find(|field| field.value == value);
                let folded = field.and_then(|field| field.name.as_ref()).unwrap_or(stored);
                let name =
                    self.spell(if folded.to_lowercase() == stored.to_lowercase() { stored } else { folded });
                self.alias(*relation).map_or(name.clone(), |alias| format!("{alias}.{name}"))
            }
            (_, Some(syntax), _) => syntax.to_string(),
            (Kind::Test(Test::Equal), _, [left, right]) => {
                format!("{} = {}", self.sql(*left), self.sql(*right))
            }
            (Kind::Either, _, [first, ..]) => self.sql(*first),
            _ => "…".to_owned(),
        }
    }

    pub(crate) fn all_sql(&self, values: &[ExprId]) -> Vec<String> {
        values.iter().map(|value| self.sql(*value)).collect()
    }
}
