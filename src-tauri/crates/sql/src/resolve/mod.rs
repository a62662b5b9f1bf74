//! Walks a query, allowing only the syntax that it knows, and works out what each name stands for.

mod call;
mod expr;
mod from;
mod names;
mod nested;
mod query;
mod select;
mod star;

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use sqlparser::ast::{self, Ident, ObjectName, visit_expressions};
use sqlparser::tokenizer::Location;
use tablekeep_domain::{Error, Result, TableName};

use self::query::Cte;
use crate::refusal::{too_large, unsupported};
use crate::{Dialect, Expr, ExprId, Kind, RelationId, Resolved, Scope, ScopeId, Statement, with_deep_stack};

/// `*` multiplies columns, so length alone does not bound the work.
const MAX_STEPS: usize = 500_000;

/// The tables that a query may name. The resolver learns of no others, so it cannot tell a hidden table from a
/// name that never existed.
pub trait Tables {
    /// Those with this name, in any schema and any letter case. Extra ones are ignored.
    fn named(&self, table: &str) -> Vec<TableName>;

    /// The columns of a table that `named` returned, in the order of `SELECT *`.
    fn columns(&self, table: &TableName) -> Vec<String>;

    /// The names that any other table's columns may have.
    fn possible_columns(&self) -> Vec<String> {
        Vec::new()
    }
}

impl Tables for Vec<(TableName, Vec<String>)> {
    fn named(&self, _: &str) -> Vec<TableName> {
        self.iter().map(|(name, _)| name.clone()).collect()
    }

    fn columns(&self, table: &TableName) -> Vec<String> {
        self.iter().find(|(name, _)| name == table).map(|(_, columns)| columns.clone()).unwrap_or_default()
    }
}

/// Fails only on syntax that it does not know. Unknown tables and columns are part of the result, since a view or a
/// formula may have them. `database` is the name of the one that holds the tables.
pub fn resolve<'s>(statement: &'s Statement, database: &str, tables: &dyn Tables) -> Result<Resolved<'s>> {
    let out = Resolved {
        statement,
        root: ScopeId(0),
        tables: Vec::new(),
        unknown_tables: Vec::new(),
        mistake: None,
        types: Vec::new(),
        mentioned: Vec::new(),
        names: HashMap::new(),
        database: (statement.dialect.names.of_database)(database),
        ctes: Vec::new(),
        spreads: Vec::new(),
        scopes: Vec::new(),
        relations: Vec::new(),
        exprs: Vec::new(),
    };
    let mut resolver = Resolver {
        dialect: statement.dialect,
        tables,
        out,
        frames: Vec::new(),
        ctes: Vec::new(),
        parameters: Vec::new(),
        second_names: HashMap::new(),
        selects: HashSet::new(),
        seen: HashSet::new(),
        steps: 0,
    };
    with_deep_stack(|| {
        resolver.out.root = resolver.query(&statement.query, None)?;
        resolver.require_everything_seen()
    })?;
    Ok(resolver.out)
}

struct Resolver<'s, 't> {
    dialect: &'static Dialect,
    tables: &'t dyn Tables,
    out: Resolved<'s>,
    /// The scopes whose names are in reach, outermost first.
    frames: Vec<Frame>,
    ctes: Vec<Cte<'s>>,
    /// Those of the lambdas that enclose the present expression, outermost first.
    parameters: Vec<(String, ExprId)>,
    /// For the columns that an engine's versions name in two ways.
    second_names: HashMap<ExprId, String>,
    selects: HashSet<Location>,
    seen: HashSet<*const ast::Expr>,
    steps: usize,
}

struct Frame {
    scope: ScopeId,
    relations: Vec<RelationId>,
    /// Its select list is done, so a name now only chooses, groups or sorts rows.
    is_listed: bool,
}

impl Frame {
    fn new(scope: ScopeId) -> Self {
        Self { scope, relations: Vec::new(), is_listed: false }
    }
}

fn parts(name: &ObjectName) -> Result<Vec<Ident>> {
    name.0.iter().map(|part| part.as_ident().cloned().ok_or_else(|| unsupported(name))).collect()
}

fn dotted(parts: &[Ident]) -> String {
    parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".")
}

/// Frames of a debug build are large, and a chain of operators or of CTEs is as deep as it is long.
fn descend<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}

impl<'s> Resolver<'s, '_> {
    /// The parser's own traversal reaches every expression, so none can be overlooked.
    fn require_everything_seen(&self) -> Result<()> {
        self.out.statement.require_seen(&self.selects)?;
        let overlooked = visit_expressions(&self.out.statement.query, |expr| {
            match self.seen.contains(&std::ptr::from_ref(expr)) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(unsupported(expr)),
            }
        });
        overlooked.break_value().map_or(Ok(()), Err)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps > MAX_STEPS { Err(too_large("is too complex to check")) } else { Ok(()) }
    }

    fn add(&mut self, kind: Kind, operands: Vec<ExprId>) -> ExprId {
        self.steps += 1 + operands.len() / 8;
        let scope = self.frame().scope;
        if let (Kind::Column(..) | Kind::Combined, [filling]) = (&kind, &operands[..])
            && let Some(name) = self.second_names.get(filling).cloned()
        {
            self.second_names.insert(ExprId(self.out.exprs.len()), name);
        }
        self.out.exprs.push(Expr { scope, kind, operands, controls: Vec::new(), syntax: None });
        ExprId(self.out.exprs.len() - 1)
    }

    fn add_scope(&mut self, scope: Scope<'s>) -> ScopeId {
        self.steps += self.ctes.len() / 8;
        let ctes = self.ctes.iter().map(|cte| (cte.syntax, cte.recursive)).collect();
        self.out.scopes.push(Scope { ctes, ..scope });
        ScopeId(self.out.scopes.len() - 1)
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a query is being resolved")
    }

    fn scope(&mut self) -> &mut Scope<'s> {
        let id = self.frame().scope;
        &mut self.out.scopes[id.0]
    }

    fn note_mistake(&mut self, mistake: impl FnOnce(&Self) -> Error) {
        if self.out.mistake.is_none() {
            self.out.mistake = Some(mistake(self));
        }
    }
}
