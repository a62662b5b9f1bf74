//! Following personal values through a view's definition. Nothing here is run, so nothing is refused.

use sqlparser::ast::Ident;
use tablekeep_domain::{Result, TableName};

use crate::query::{Purpose, Walk};
use crate::scope::{Field, Lineage, Relation, fold_stored};
use crate::statement::Statement;
use crate::{Guard, STACK_BYTES};

/// How far a value is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// As far as in a query's result.
    Values,
    /// Also into sums and averages, which may be of one row. An unknown function may return anything.
    Figures,
}

impl Guard<'_> {
    /// For each of a view's `columns`, whether it carries personal values. `definition` is its query, with or
    /// without `CREATE VIEW`. The columns of tables that the lookup does not know are judged by name.
    pub fn personal_in_view(&self, definition: &str, columns: &[&str], reach: Reach) -> Result<Vec<bool>> {
        let (fields, _) = self.follow(definition, reach)?;
        if fields.len() == columns.len() {
            return Ok(fields.iter().map(|(_, personal)| *personal).collect());
        }
        // The account is granted only some of the view's columns, or `*` stood for unknown ones.
        let by_name = |column: &&str| fields.contains(&(Some(fold_stored(self.engine, column)), true));
        Ok(columns.iter().map(by_name).collect())
    }

    /// The tables that a view reads and the lookup does not know.
    pub fn unknown_in_view(&self, definition: &str) -> Result<Vec<TableName>> {
        self.follow(definition, Reach::Values).map(|(_, unknown)| unknown)
    }

    fn follow(&self, definition: &str, reach: Reach) -> Result<(Vec<Output>, Vec<TableName>)> {
        stacker::grow(STACK_BYTES, || {
            let statement = Statement::parse_view(definition, self.engine)?;
            let mut walk = Walk::new(*self, &statement, Purpose::FollowView(reach));
            let fields = walk.query(&statement.query)?.into_iter();
            Ok((fields.map(|field| (field.name, field.lineage.personal)).collect(), walk.unknown))
        })
    }
}

/// A column's name, and whether it is personal.
type Output = (Option<String>, bool);

impl Walk<'_> {
    /// A table that a view reads and the account cannot. Any word of the definition may be one of its columns.
    pub fn unknown_table(&mut self, path: &[Ident]) -> Relation {
        let mut path = path.iter().rev();
        let (name, schema) = (path.next(), path.next().map(|schema| self.fold(schema)));
        let table = TableName::new(schema.as_deref(), name.map_or("", |name| &name.value));
        let field = |word: &str| {
            let personal = self.guard.tables.looks_personal(&table, word);
            Field::named(fold_stored(self.guard.engine, word), Lineage::computed(personal))
        };
        let fields = self.statement.words().into_iter().map(field).collect();
        self.unknown.push(table);
        Relation { schema, name: name.cloned(), fields }
    }
}
