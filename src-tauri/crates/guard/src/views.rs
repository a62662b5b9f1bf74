//! Following personal values through a view's definition. Nothing here is run, so nothing is refused.

use sqlparser::ast::Ident;
use tablekeep_domain::{Result, TableName};

use crate::query::{Purpose, Walk};
use crate::scope::{Field, Lineage, Relation, fold_stored};
use crate::statement::Statement;
use crate::{Guard, STACK_BYTES};

impl Guard<'_> {
    /// For each of a view's `columns`, whether it carries personal values. `definition` is its query, with or
    /// without `CREATE VIEW`. `guess` judges the columns of tables that the lookup does not know.
    pub fn personal_in_view(
        &self,
        definition: &str,
        columns: &[&str],
        guess: &dyn Fn(&TableName, &str) -> bool,
    ) -> Result<Vec<bool>> {
        stacker::grow(STACK_BYTES, || {
            let statement = Statement::parse_view(definition, self.engine)?;
            let fields = Walk::new(*self, &statement, Purpose::FollowView(guess)).query(&statement.query)?;
            if fields.len() == columns.len() {
                return Ok(fields.iter().map(Field::is_personal).collect());
            }
            // The account is granted only some of the view's columns, or `*` stood for unknown ones.
            let by_name = |column: &&str| {
                let name = Some(fold_stored(self.engine, column));
                fields.iter().any(|field| field.name == name && field.is_personal())
            };
            Ok(columns.iter().map(by_name).collect())
        })
    }
}

impl Walk<'_> {
    /// A table that a view reads and the account cannot. Any word of the definition may be one of its columns.
    pub fn unknown_table(&self, path: &[Ident], guess: &dyn Fn(&TableName, &str) -> bool) -> Relation {
        let mut path = path.iter().rev();
        let (name, schema) = (path.next(), path.next());
        let table = TableName::new(None, name.map_or("", |name| &name.value));
        let field = |word: &str| {
            Field::named(fold_stored(self.guard.engine, word), Lineage::computed(guess(&table, word)))
        };
        Relation {
            schema: schema.map(|schema| self.fold(schema)),
            name: name.cloned(),
            fields: self.statement.words().into_iter().map(field).collect(),
        }
    }
}
