//! The columns that a formula needs.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use sqlparser::ast::{
    Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, Query, Select, SelectItem, SetExpr,
    Statement, TableAlias, TableFactor, Visit, Visitor, visit_expressions,
};
use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;
use tablekeep_domain::Engine;

use crate::limits;

const TAKE_DATE_PART: &str =
    "timestampdiff timestampadd dateadd datediff date_diff datepart date_part date_trunc get_format";
const DATE_PARTS: &str =
    "microsecond millisecond second minute hour day week month quarter year date time datetime";
const BUILT_IN: &str = "current_date current_time current_timestamp current_user current_role current_schema \
    localtime localtimestamp sysdate utc_date utc_time utc_timestamp rowid ctid";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FormulaColumn {
    /// The table before the dot, with an alias replaced by the table that it stands for.
    pub qualifier: Option<String>,
    pub name: String,
}

/// A linked table whose columns are known.
pub struct LinkedTable<'a> {
    pub engine: Engine,
    /// Without its schema.
    pub name: &'a str,
    pub columns: Vec<&'a str>,
}

/// The columns named by an expression, an expression with `WHERE`, or a query. `engine`'s dialect is tried first.
/// `None` means that the formula is prose: it is kept and shown to the model, and nothing is checked.
pub fn formula_columns(formula: &str, engine: Option<Engine>) -> Option<Vec<FormulaColumn>> {
    if formula.chars().count() > limits::FORMULA_CHARS {
        return None;
    }
    let mut engines = engine.into_iter().chain([Engine::Postgres, Engine::Mysql, Engine::Sqlite]);
    let query = engines.find_map(|engine| parse(formula, engine))?;
    let mut names = Names::default();
    let _ = query.visit(&mut names);
    let mut seen = HashSet::new();
    let columns = names.columns.into_iter().filter_map(|FormulaColumn { qualifier, name }| {
        let table = qualifier.as_ref().and_then(|alias| names.tables.get(&alias.to_lowercase()));
        let is_own = table.is_none() && names.defined.contains(&name.to_lowercase());
        let qualifier = table.cloned().or(qualifier);
        (!is_own && seen.insert((qualifier.clone(), name.to_lowercase())))
            .then_some(FormulaColumn { qualifier, name })
    });
    Some(columns.collect())
}

/// The formula's columns that no linked table has, in any letter case. A column qualified by a linked table must
/// be in that one. With no tables, or for prose, nothing is missing.
pub fn missing_columns(formula: &str, tables: &[LinkedTable]) -> Vec<String> {
    let same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
    let columns = tables.first().and_then(|table| formula_columns(formula, Some(table.engine)));
    let mut missing: Vec<String> = Vec::new();
    for FormulaColumn { qualifier, name } in columns.unwrap_or_default() {
        let is_named =
            |table: &LinkedTable| qualifier.as_deref().is_some_and(|named| same(named, table.name));
        let any_named = tables.iter().any(is_named);
        let searched = tables.iter().filter(|table| !any_named || is_named(table));
        if !searched.flat_map(|table| &table.columns).any(|column| same(column, &name))
            && !missing.iter().any(|listed| same(listed, &name))
        {
            missing.push(name);
        }
    }
    missing
}

fn parse(formula: &str, engine: Engine) -> Option<Box<Query>> {
    let dialect: &dyn Dialect = match engine {
        Engine::Postgres => &PostgreSqlDialect {},
        Engine::Mysql => &MySqlDialect {},
        Engine::Sqlite => &SQLiteDialect {},
    };
    let query = |sql: &str| match <[Statement; 1]>::try_from(Parser::parse_sql(dialect, sql).ok()?) {
        Ok([Statement::Query(query)]) => Some(query),
        _ => None,
    };
    let has_as = formula.split_whitespace().any(|word| word.eq_ignore_ascii_case("as"));
    // "gross sales" would otherwise read as the column gross under the alias sales.
    let is_prose = |query: &Query| {
        matches!(&*query.body, SetExpr::Select(select)
            if !has_as && select.projection.iter().any(|item| matches!(item, SelectItem::ExprWithAlias { .. })))
    };
    query(formula).or_else(|| {
        ["SELECT", "SELECT 1"]
            .iter()
            .find_map(|lead| query(&format!("{lead} {formula}")).filter(|query| !is_prose(query)))
    })
}

fn is_among(words: &str, ident: &Ident) -> bool {
    ident.quote_style.is_none() && words.split(' ').any(|word| ident.value.eq_ignore_ascii_case(word))
}

#[derive(Default)]
struct Names {
    columns: Vec<FormulaColumn>,
    /// Lower-case names that the formula gives to its own results.
    defined: HashSet<String>,
    /// Lower-case aliases of real tables.
    tables: HashMap<String, String>,
    ctes: HashSet<String>,
    date_parts: HashSet<*const Expr>,
}

impl Names {
    fn define(&mut self, alias: &TableAlias) {
        self.defined.extend(alias.columns.iter().map(|column| column.name.value.to_lowercase()));
    }
}

impl Visitor for Names {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            self.ctes.insert(cte.alias.name.value.to_lowercase());
            self.define(&cte.alias);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            let SelectItem::ExprWithAlias { expr, alias } = item else { continue };
            let alias = alias.value.to_lowercase();
            // SUM(amount) AS amount still needs the column.
            let reads_itself = visit_expressions(expr, |expr| match expr {
                Expr::Identifier(name) if name.value.to_lowercase() == alias => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            });
            if reads_itself.is_continue() {
                self.defined.insert(alias);
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<()> {
        match factor {
            TableFactor::Table { name, alias, args: None, .. } => {
                let table = name.0.last().and_then(|part| part.as_ident());
                if let Some(table) = table.filter(|table| !self.ctes.contains(&table.value.to_lowercase())) {
                    let alias = alias.as_ref().map_or(table, |alias| &alias.name);
                    self.tables.insert(alias.value.to_lowercase(), table.value.clone());
                }
            }
            TableFactor::Table { alias: Some(alias), .. }
            | TableFactor::Derived { alias: Some(alias), .. }
            | TableFactor::Function { alias: Some(alias), .. }
            | TableFactor::UNNEST { alias: Some(alias), .. } => {
                self.defined.insert(alias.name.value.to_lowercase());
                self.define(alias);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        match expr {
            Expr::Function(function) => {
                if let Some(name) = function.name.0.last().and_then(|part| part.as_ident())
                    && is_among(TAKE_DATE_PART, name)
                    && let FunctionArguments::List(list) = &function.args
                    && let Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(first))) = list.args.first()
                    && matches!(first, Expr::Identifier(part) if is_among(DATE_PARTS, part))
                {
                    self.date_parts.insert(first);
                }
            }
            Expr::Identifier(name)
                if !is_among(BUILT_IN, name)
                    && !name.value.starts_with('@')
                    && !self.date_parts.contains(&std::ptr::from_ref(expr)) =>
            {
                self.columns.push(FormulaColumn { qualifier: None, name: name.value.clone() });
            }
            Expr::CompoundIdentifier(parts) => {
                if let [.., table, name] = &parts[..] {
                    let qualifier = Some(table.value.clone());
                    self.columns.push(FormulaColumn { qualifier, name: name.value.clone() });
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
