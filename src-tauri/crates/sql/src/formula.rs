//! A glossary formula as SQL: an expression, an expression with `WHERE`, or a query.

use std::collections::HashSet;
use std::ops::Range;

use sqlparser::ast::{self, SelectItem};
use sqlparser::dialect::{DuckDbDialect, GenericDialect};

use crate::{
    BareColumns, Behaviour, Columns, Dialect, ExprId, Extensions, Functions, Kind, Names, Resolved,
    SharedColumns, Statement, Text, Unaliased, has, resolve,
};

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
    /// Any parts before the qualifier.
    pub outer: Vec<String>,
}

impl FormulaColumn {
    fn of(mut path: Vec<String>) -> Option<Self> {
        Some(Self { name: path.pop()?, qualifier: path.pop(), outer: path })
    }
}

/// The place of the column in a dotted name, which is the last unless a struct's fields follow it.
pub fn column_in_path(
    path: &[&str],
    is_table: impl Fn(&str) -> bool,
    is_column: impl Fn(&str) -> bool,
) -> usize {
    let holds_next = |pair: &[&str]| is_column(pair[0]) && !(is_table(pair[0]) && is_column(pair[1]));
    path.windows(2).position(holds_next).unwrap_or(path.len().saturating_sub(1))
}

/// A column's name, at its place in a formula.
pub struct Reference {
    /// With its qualifier as it is written.
    pub column: FormulaColumn,
    /// Bytes of the formula's text.
    pub whole: Range<usize>,
    /// The part of them after the qualifier.
    pub last: Range<usize>,
    pub in_subquery: bool,
}

/// What is put before an expression, or before a bare WHERE, to make it a query.
const LEADS: [&str; 3] = ["", "SELECT ", "SELECT 1 "];

fn parse_after_lead(formula: &str, dialect: &'static Dialect) -> Option<(Statement, usize)> {
    let has_as = formula.split_whitespace().any(|word| word.eq_ignore_ascii_case("as"));
    // "gross sales" would otherwise read as the column gross under the alias sales.
    let is_prose = |statement: &Statement| {
        let mut items = statement.query.body.as_select().into_iter().flat_map(|select| &select.projection);
        !has_as && items.any(|item| matches!(item, SelectItem::ExprWithAlias { .. }))
    };
    LEADS.iter().find_map(|lead| {
        let statement = Statement::parse(&format!("{lead}{formula}"), dialect).ok()?;
        (lead.is_empty() || !is_prose(&statement)).then_some((statement, lead.len()))
    })
}

impl Statement {
    /// `None` means that the formula is prose.
    pub fn parse_formula(formula: &str, dialect: &'static Dialect) -> Option<Self> {
        parse_after_lead(formula, dialect).map(|(statement, _)| statement)
    }
}

/// Resolves a formula against no table, in `dialect` if it can be read in that. `ask` is also told how many bytes
/// were put before it.
pub fn with_formula<T>(
    formula: &str,
    dialect: Option<&'static Dialect>,
    ask: impl Fn(&Resolved, usize) -> T,
) -> Option<T> {
    let has_lambda = formula.contains("->") || formula.to_lowercase().contains("lambda ");
    dialect.into_iter().chain([&ANY_ENGINE]).chain(has_lambda.then_some(&WITH_LAMBDAS)).find_map(|dialect| {
        let (statement, lead) = parse_after_lead(formula, dialect)?;
        Some(ask(&resolve(&statement, "", &Vec::new()).ok()?, lead))
    })
}

/// The columns that a formula needs. `None` means that it is prose: it is kept and shown, and nothing is checked.
pub fn formula_columns(formula: &str, dialect: Option<&'static Dialect>) -> Option<Vec<FormulaColumn>> {
    with_formula(formula, dialect, |formula, _| {
        let mut seen = HashSet::new();
        let columns = formula.needed_columns().into_iter().map(|(_, column)| column);
        columns.filter(|column| seen.insert((column.qualifier.clone(), column.name.to_lowercase()))).collect()
    })
}

/// The formula's text without its comments, and each mention of a column in that, from left to right.
pub fn formula_references(formula: &str) -> Option<(String, Vec<Reference>)> {
    with_formula(formula, None, |formula, lead| {
        let reference = |(value, _): (ExprId, _)| {
            let path = match formula[value].syntax? {
                ast::Expr::Identifier(name) => std::slice::from_ref(name),
                ast::Expr::CompoundIdentifier(path) => path,
                _ => return None,
            };
            let [first, last] = [path.first()?, path.last()?].map(|part| formula.statement.range(part.span));
            Some(Reference {
                column: FormulaColumn::of(path.iter().map(|part| part.value.clone()).collect())?,
                whole: first.start - lead..last.end - lead,
                last: last.start - lead..last.end - lead,
                in_subquery: formula[value].scope != formula.root,
            })
        };
        let mut references: Vec<_> = formula.needed_columns().into_iter().filter_map(reference).collect();
        references.sort_by_key(|reference| reference.whole.start);
        (formula.statement.text()[lead..].to_owned(), references)
    })
}

impl Resolved<'_> {
    fn needed_columns(&self) -> Vec<(ExprId, FormulaColumn)> {
        let is_among = |words, value: ExprId| {
            matches!(self[value].syntax, Some(ast::Expr::Identifier(word))
                if word.quote_style.is_none() && (has(words, &word.value.to_lowercase()) || word.value.starts_with('@')))
        };
        let date_parts: HashSet<_> = (self.exprs.iter())
            .filter(|expr| matches!(&expr.kind, Kind::Call(call) if has(TAKE_DATE_PART, &call.name)))
            .filter_map(|call| call.operands.first().filter(|first| is_among(DATE_PARTS, **first)))
            .collect();
        let named = self.exprs().filter(|value| !date_parts.contains(value) && !is_among(BUILT_IN, *value));
        let column = |value: ExprId| match &self[value].kind {
            Kind::Keyword(name) => Some((value, FormulaColumn::of(vec![name.clone()])?)),
            Kind::UnknownColumn(path) => Some((value, FormulaColumn::of(path.clone())?)),
            _ => None,
        };
        named.filter_map(column).collect()
    }
}

/// For a formula that has no linked table yet, or that came from another kind of database. Nothing runs in it.
static ANY_ENGINE: Dialect = COMMON;

static WITH_LAMBDAS: Dialect = Dialect {
    grammar: &DuckDbDialect {},
    extensions: Extensions {
        nested_fields: true,
        take_lambdas: "list_transform list_apply list_filter list_reduce array_transform array_filter transform \
            apply filter reduce any_match all_match none_match map_filter transform_values zip_with",
        ..Extensions::NONE
    },
    ..COMMON
};

const COMMON: Dialect = Dialect {
    label: "SQL",
    grammar: &GenericDialect {},
    stand_in: |_| None,
    text: Text {
        name_quotes: &[('"', '"'), ('`', '`')],
        double_quotes_make_strings: false,
        backslash_escapes: false,
        prefixed_strings: false,
        charset_introducers: true,
        hash_starts_comment: false,
        dashes_need_a_space: false,
        return_ends_comment: true,
        comments_nest: false,
        executable_comments: &[],
        variable_marks: "",
        stray_symbols: "",
        underscores_in_numbers: true,
    },
    names: Names {
        unquoted_are_lowered: false,
        compared_as: str::to_lowercase,
        tables_match_exactly: false,
        default_schema: None,
        has_catalogs: true,
        of_database: str::to_owned,
        reserved: "",
        bare_keywords: "",
        dummy_table: None,
        ctes_see_each_other: false,
        tables_take_arguments: false,
        single_quoted_aliases: false,
    },
    columns: Columns {
        unaliased: Unaliased::ByFunction,
        of_values: |at| format!("column{}", at + 1),
        shared: SharedColumns::InPlace,
        whole_rows: false,
        row_ids: "",
        hidden: "",
    },
    functions: Functions {
        harmless: &[],
        harmless_in_from: &[],
        schema: None,
        quoted_may_be_stored: false,
        columns: |_| None,
        types: None,
    },
    behaviour: Behaviour {
        divides_integers_whole: false,
        rounds_decimal_quotients: false,
        nulls_sort_high: false,
        nulls_sort_last: false,
        bare_columns: BareColumns::Refused,
        subquery_takes_first_row: false,
        compares_text_with_number_as_number: false,
        compares_text_with_any_type: true,
        refuses_mixed_types: false,
        keeps_times_as_text: false,
        times_as_numbers: None,
        compares_text_exactly: false,
        month_of: str::to_owned,
    },
    extensions: Extensions { qualify: true, ..Extensions::NONE },
};
