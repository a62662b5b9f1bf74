//! The text that the server gets: the query's own, with names replaced in place. Printing the tree would respell
//! expressions, and some engines name result columns by their spelling.

use std::collections::BTreeMap;

use tablekeep_domain::TableName;

use crate::{Kind, Permitted, Relation, RelationId, Resolved, Source, Unaliased};

/// No table has this name, so a server that scopes CTEs in another way cannot take one for a hidden table.
fn cte_name(defined_at: usize) -> String {
    format!("tablekeep_cte_{defined_at}")
}

impl Resolved<'_> {
    pub(crate) fn schema_of<'a>(&'a self, table: &'a TableName) -> &'a str {
        table.schema.as_deref().or(self.statement.dialect.names.default_schema).unwrap_or(&self.database)
    }

    /// Quoted and qualified, so that no search path can swap the table.
    pub fn full_name(&self, table: &TableName) -> String {
        let qualified = TableName { schema: Some(self.schema_of(table).to_owned()), ..table.clone() };
        self.statement.dialect.quote_table(&qualified)
    }

    /// The statement, with these of its tables cut down to the rows that meet a condition.
    pub fn with_rows_limited(&self, tables: &[RelationId], condition: &str) -> String {
        let mut edits: Vec<_> = (tables.iter().map(|id| &self[*id]))
            .filter_map(|relation| {
                let (Source::Table(table), Some((name, aliased))) = (&relation.source, &relation.written)
                else {
                    return None;
                };
                let rows = format!("{} WHERE {condition}", self.known_columns(relation, table));
                Some((name, self.in_place_of(relation, *aliased, &format!("({rows})"))?))
            })
            .collect();
        edits.sort_by_key(|(name, _)| std::cmp::Reverse(name.start));
        edits.dedup();
        let mut sql = self.statement.text().to_owned();
        edits.into_iter().for_each(|(name, text)| sql.replace_range(name.clone(), &format!("{text} ")));
        sql
    }

    fn known_columns(&self, relation: &Relation, table: &TableName) -> String {
        let stored = relation.columns.iter().filter_map(|column| match &self[column.value].kind {
            Kind::Column(_, name) => Some(self.statement.dialect.quote(name)),
            _ => None,
        });
        format!("SELECT {} FROM {}", stored.collect::<Vec<_>>().join(", "), self.full_name(table))
    }

    /// Text that goes by the relation's name.
    fn in_place_of(&self, relation: &Relation, aliased: bool, text: &str) -> Option<String> {
        let (own, dialect) = (relation.name.as_ref()?, self.statement.dialect);
        let name = if dialect.names.unquoted_are_lowered { dialect.fold(own) } else { own.value.clone() };
        // The spaces keep it apart from a word before a quoted name, as in `FROM"x"`.
        Some(if aliased { format!(" {text} ") } else { format!(" {text} AS {}", dialect.quote(&name)) })
    }
}

impl Permitted<'_, '_> {
    /// No comments, and every table by its full name.
    pub fn sql(&self) -> String {
        self.rewrite(false)
    }

    /// The same, with `*` standing for the known columns only. An account that is granted some columns needs that.
    /// `None` if the query reads no table whole.
    pub fn sql_with_known_columns(&self) -> Option<String> {
        let is_whole_table =
            |relation: &Relation| relation.read_whole && matches!(relation.source, Source::Table(_));
        self.0.relations.iter().any(is_whole_table).then(|| self.rewrite(true))
    }

    fn replacement(&self, relation: &Relation, aliased: bool, narrow: bool) -> Option<String> {
        let query = self.0;
        let text = match &relation.source {
            Source::Table(table) if !(narrow && relation.read_whole) => return Some(query.full_name(table)),
            Source::Table(table) => format!("({})", query.known_columns(relation, table)),
            Source::Cte(_, defined_at) => cte_name(*defined_at),
            Source::Unknown(_) | Source::Subquery(_) | Source::Computed => return None,
        };
        query.in_place_of(relation, aliased, &text)
    }

    fn rewrite(&self, narrow: bool) -> String {
        let (statement, dialect) = (self.0.statement, self.0.statement.dialect);
        let text = statement.text();
        // By the byte where each starts: where it ends, and its new text.
        let mut edits: BTreeMap<usize, (usize, String)> = BTreeMap::new();
        edits.extend(
            self.0.ctes.iter().map(|name| (name.start, (name.end, format!(" {} ", cte_name(name.start))))),
        );
        for relation in &self.0.relations {
            let Some((name, aliased)) = &relation.written else { continue };
            edits.extend(
                self.replacement(relation, *aliased, narrow).map(|new| (name.start, (name.end, new))),
            );
        }
        edits.extend(self.0.single_column_edits());
        if let Unaliased::ByText { longest } = dialect.columns.unaliased
            && self.0.scopes.len() > 1
        {
            // Such a column keeps the name that it had before the edit.
            for item in statement.unaliased_items() {
                if edits.range(item.clone()).next().is_some() {
                    let name = &text[item.clone()];
                    let name = name[..name.floor_char_boundary(longest)].trim_end();
                    edits.insert(item.end, (item.end, format!(" AS {}", dialect.quote(name))));
                }
            }
        }
        let (mut sql, mut done) = (String::new(), 0);
        for (start, (end, replacement)) in edits {
            sql.extend([&text[done..start], &replacement]);
            if text[end..].starts_with(['"', '`']) {
                sql.push(' ');
            }
            done = end;
        }
        (sql + &text[done..]).trim_start().to_owned()
    }
}
