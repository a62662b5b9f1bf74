//! A query with every name resolved. Its parts sit in three lists, and refer to each other by place.

use std::collections::HashMap;
use std::ops::{Index, Range};

use sqlparser::ast;
use sqlparser::tokenizer::Location;
use tablekeep_domain::{Error, TableName};

use crate::Statement;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(pub(crate) usize);
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationId(pub(crate) usize);
/// Every mention of one column of one relation has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(pub(crate) usize);

pub struct Resolved<'s> {
    pub statement: &'s Statement,
    /// The scope whose outputs are the result.
    pub root: ScopeId,
    /// The known tables that it reads, in order of first mention.
    pub tables: Vec<TableName>,
    /// Those that the lookup does not know, each with what to tell the query's writer.
    pub unknown_tables: Vec<(TableName, Error)>,
    /// The first unknown column or other slip that shows once every table's columns are known.
    pub mistake: Option<Error>,
    /// Every type that it names, as written.
    pub types: Vec<String>,
    /// The columns that it names, or takes through `*`.
    pub mentioned: Vec<ExprId>,
    /// What each column's name stands for, by where it is written.
    pub(crate) names: HashMap<Location, ExprId>,
    pub(crate) database: String,
    /// Where each CTE is given its name.
    pub(crate) ctes: Vec<Range<usize>>,
    /// The calls of `unnest` that would give several columns for a struct.
    pub(crate) spreads: Vec<ExprId>,
    pub(crate) scopes: Vec<Scope<'s>>,
    pub(crate) relations: Vec<Relation<'s>>,
    pub(crate) exprs: Vec<Expr<'s>>,
}

/// One SELECT, set operation or VALUES list.
#[derive(Default)]
pub struct Scope<'s> {
    /// Set for a SELECT.
    pub select: Option<&'s ast::Select>,
    /// The CTEs in reach, outermost first, each with whether its WITH says RECURSIVE.
    pub ctes: Vec<(&'s ast::Cte, bool)>,
    /// The sides of a set operation, each but the first with its operator.
    pub branches: Vec<(Option<(ast::SetOperator, ast::SetQuantifier)>, ScopeId)>,
    pub outputs: Vec<Field>,
    pub relations: Vec<RelationId>,
    pub joins: Vec<Join>,
    pub filter: Option<ExprId>,
    pub groups: Vec<ExprId>,
    pub having: Option<ExprId>,
    pub qualify: Option<ExprId>,
    pub aggregates: Vec<ExprId>,
    /// The values of which only one row is kept: the outputs of DISTINCT, the list of DISTINCT ON, or the partition
    /// whose first row QUALIFY keeps.
    pub distinct: Option<Vec<ExprId>>,
    pub order: Vec<Sort>,
    /// `u64::MAX` where the limit is not a plain number, or comes with an offset or with ties.
    pub limit: Option<u64>,
    /// It reads a column of an enclosing scope, so it cannot run alone.
    pub correlated: bool,
}

/// A column of a relation or of a scope's result.
#[derive(Clone, Debug)]
pub struct Field {
    /// As [`Dialect::fold`](crate::Dialect::fold) spells it.
    pub name: Option<String>,
    /// The server derives the name from an expression, and may derive another.
    pub guessed: bool,
    pub value: ExprId,
}

/// One item of a FROM clause.
pub struct Relation<'s> {
    pub source: Source,
    pub scope: ScopeId,
    /// Its alias, or else its own name.
    pub name: Option<ast::Ident>,
    pub columns: Vec<Field>,
    pub syntax: &'s ast::TableFactor,
    /// Where a table's or a CTE's name is written, and whether an alias follows.
    pub(crate) written: Option<(Range<usize>, bool)>,
    /// All its columns are read at once, by `*` or as a row.
    pub(crate) read_whole: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Table(TableName),
    Unknown(TableName),
    Subquery(ScopeId),
    /// With the byte at which it is given its name. It has no scope yet where it reads itself too early.
    Cte(Option<ScopeId>, usize),
    /// A table function, or a join with an alias.
    Computed,
}

pub struct Join {
    pub kind: JoinKind,
    pub left: Vec<RelationId>,
    pub right: Vec<RelationId>,
    /// The ON clause, or the equalities that USING and NATURAL stand for.
    pub conditions: Vec<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    /// Written as CROSS JOIN. Tables parted by commas have no join.
    Cross,
}

#[derive(Clone, Copy)]
pub struct Sort {
    pub value: ExprId,
    pub descending: bool,
    pub nulls_first: Option<bool>,
}

pub struct Expr<'s> {
    pub scope: ScopeId,
    pub kind: Kind,
    /// What its value is made from.
    pub operands: Vec<ExprId>,
    /// What only chooses among those values: a CASE's conditions, a FILTER, a window.
    pub controls: Vec<ExprId>,
    pub syntax: Option<&'s ast::Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// With its name as stored. Outside a table, its operand is what fills it.
    Column(RelationId, String),
    /// A name that nothing in reach has, with its qualifier first.
    UnknownColumn(Vec<String>),
    /// A word such as `DAY`, which no column in reach has.
    Keyword(String),
    /// A name that can mean any of its operands, as a column that USING merged does.
    Either,
    /// A column of a set operation or a VALUES list.
    Combined,
    Literal(Literal),
    /// Its operands are the scope's outputs.
    Subquery(ScopeId),
    Call(Call),
    /// A part of a JSON document, a struct, a list or a map, with the keys and paths that pick it.
    JsonField(Vec<String>),
    /// Its operands are the results, the last being ELSE if there is one more than there are controls.
    Case,
    Cast(String),
    Operator(ast::BinaryOperator),
    /// True or false, and so none of its operands' values.
    Test(Test),
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Text(String),
    Number(String),
    Boolean(bool),
    Null,
}

/// A negated test, such as NOT IN, is `Not` over the plain one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    And,
    Or,
    Not,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// The value, then the list or the subquery.
    In,
    Between,
    Like,
    IsNull,
    Exists,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// Without its schema, and folded.
    pub name: String,
    pub written: String,
    /// The dialect knows it to be harmless.
    pub built_in: bool,
    pub distinct: bool,
    /// It makes one value of a group's rows. With OVER it does not.
    pub aggregates: bool,
    pub windowed: bool,
    /// Its FILTER clause.
    pub filter: Option<ExprId>,
}

macro_rules! index {
    ($($id:ty => $list:ident: $part:ident),*) => {$(
        impl<'s> Index<$id> for Resolved<'s> {
            type Output = $part<'s>;

            fn index(&self, id: $id) -> &$part<'s> {
                &self.$list[id.0]
            }
        }
    )*};
}
index!(ScopeId => scopes: Scope, RelationId => relations: Relation, ExprId => exprs: Expr);

impl Resolved<'_> {
    pub fn scopes(&self) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self.scopes.len()).map(ScopeId)
    }

    pub fn relations(&self) -> impl Iterator<Item = RelationId> + use<> {
        (0..self.relations.len()).map(RelationId)
    }

    pub fn exprs(&self) -> impl Iterator<Item = ExprId> + use<> {
        (0..self.exprs.len()).map(ExprId)
    }

    /// What a column's own name, as written in the statement, stands for.
    pub fn named_by(&self, name: &ast::Ident) -> Option<ExprId> {
        self.names.get(&name.span.start).copied()
    }

    /// The conditions that must all hold for this one to.
    pub fn conjuncts(&self, condition: ExprId) -> Vec<ExprId> {
        let (mut due, mut found) = (vec![condition], Vec::new());
        while let Some(condition) = due.pop() {
            match self[condition].kind {
                Kind::Test(Test::And) => due.extend(self[condition].operands.iter().rev()),
                _ => found.push(condition),
            }
        }
        found
    }

    /// The keys of a window function's PARTITION BY.
    pub fn partition(&self, value: ExprId) -> Option<&[ExprId]> {
        let ast::Expr::Function(function) = self[value].syntax? else { return None };
        let Some(ast::WindowType::WindowSpec(window)) = &function.over else { return None };
        let first = usize::from(function.filter.is_some());
        self[value]
            .controls
            .get(first..first + window.partition_by.len())
            .filter(|_| window.window_name.is_none())
    }

    /// A value before the subqueries and CTEs that only hand it on.
    pub fn handed_on_from(&self, mut value: ExprId) -> ExprId {
        while let (Kind::Column(relation, _), [filling]) = (&self[value].kind, &self[value].operands[..])
            && matches!(self[*relation].source, Source::Subquery(_) | Source::Cte(..))
        {
            value = *filling;
        }
        value
    }

    /// The table and column whose own value this is.
    pub fn stored_column(&self, value: ExprId) -> Option<(&TableName, &str)> {
        let Kind::Column(relation, name) = &self[self.handed_on_from(value)].kind else { return None };
        let Source::Table(table) = &self[*relation].source else { return None };
        Some((table, name))
    }
}
