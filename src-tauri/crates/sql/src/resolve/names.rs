//! Finding the table, row or column that a name stands for.

use std::ops::Range;

use sqlparser::ast::Ident;
use tablekeep_domain::{Error, ErrorCode, Result, TableName, listed};

use super::{Resolver, dotted};
use crate::refusal::unreadable;
use crate::{ExprId, Field, Kind, RelationId, Source, Unaliased, has};

impl Resolver<'_, '_> {
    /// The bytes from one part of a name to another.
    pub(super) fn written(&self, first: &Ident, last: &Ident) -> Result<Range<usize>> {
        let (first, last) = (self.out.statement.range(first.span), self.out.statement.range(last.span));
        if first.is_empty() || last.is_empty() {
            return Err(unreadable("a table's name is not written as a name"));
        }
        Ok(first.start..last.end)
    }

    /// Whether the parts before a table's own name fit it.
    fn is_within(&self, table: &TableName, qualifier: &[Ident]) -> bool {
        let is = |typed, stored| self.dialect.fold(typed) == (self.dialect.names.compared_as)(stored);
        match qualifier {
            [] => true,
            [schema] => is(schema, self.out.schema_of(table)),
            [catalog, schema] if self.dialect.names.has_catalogs => {
                is(schema, self.out.schema_of(table))
                    && is(catalog, table.catalog.as_deref().unwrap_or(&self.out.database))
            }
            _ => false,
        }
    }

    pub(super) fn find_table(&self, qualifier: &[Ident], typed: &Ident) -> Result<TableName> {
        let path = dotted(&[qualifier, std::slice::from_ref(typed)].concat());
        let missing = Error::not_found(format!("There is no table named \"{path}\"."))
            .remedy("List or search the tables to find its name.");
        let mut alike = self.tables.named(&typed.value);
        alike.retain(|table| table.table.to_lowercase() == typed.value.to_lowercase());
        alike.sort();
        // Where names can differ in case alone, a guess could count the rows of the other table.
        let is_typed = |table: &TableName| match self.dialect.names.tables_match_exactly {
            true => table.table == typed.value,
            false => (self.dialect.names.compared_as)(&table.table) == self.dialect.fold(typed),
        };
        let found: Vec<_> =
            alike.iter().filter(|table| is_typed(table) && self.is_within(table, qualifier)).collect();
        let choices = || {
            let names: Vec<_> = alike.iter().map(|table| self.out.full_name(table)).collect();
            format!("Write one of: {}.", listed(&names, 20))
        };
        match found[..] {
            [only] => Ok(only.clone()),
            [] if alike.is_empty() => Err(missing),
            [] => Err(missing.remedy(choices())),
            _ => Err(Error::new(ErrorCode::Ambiguous, format!("\"{path}\" names more than one table."))
                .remedy(choices())),
        }
    }

    fn is_called(&self, relation: RelationId, qualifier: &[Ident]) -> bool {
        let Some((name, before)) = qualifier.split_last() else { return true };
        let relation = &self.out[relation];
        relation.name.as_ref().is_some_and(|own| self.dialect.fold(own) == self.dialect.fold(name))
            && match &relation.source {
                Source::Table(table) => self.is_within(table, before),
                Source::Unknown(_) => true,
                _ => before.is_empty(),
            }
    }

    fn in_reach(&self, qualifier: &[Ident]) -> impl Iterator<Item = &Field> {
        let relations = self.frames.iter().rev().flat_map(|frame| &frame.relations);
        let called = relations.filter(move |relation| self.is_called(**relation, qualifier));
        called.flat_map(|relation| &self.out[*relation].columns)
    }

    /// Every column that the name can mean, nearest first, since servers differ on which of two they take.
    pub(super) fn find_columns(&self, qualifier: &[Ident], column: &Ident) -> Vec<ExprId> {
        let name = Some(self.dialect.fold(column));
        let mut found: Vec<&Field> = Vec::new();
        for frame in self.frames.iter().rev() {
            let mut settled = false;
            for &relation in frame.relations.iter().filter(|relation| self.is_called(**relation, qualifier)) {
                let (relation, before) = (&self.out[relation], found.len());
                let is_named = |field: &&Field| {
                    field.name == name || self.second_names.get(&field.value) == name.as_ref()
                };
                found.extend(relation.columns.iter().filter(is_named));
                // Whether such aliases are case-sensitive depends on the server's file system.
                let certain = !self.dialect.names.tables_match_exactly
                    || qualifier.last().zip(relation.name.as_ref()).is_none_or(|(a, b)| a.value == b.value);
                settled |= certain && found[before..].iter().any(|field| !field.guessed);
            }
            if settled {
                break;
            }
            let outputs = &self.out[frame.scope].outputs;
            found.extend(outputs.iter().filter(|field| qualifier.is_empty() && field.name == name));
        }
        found.iter().map(|field| field.value).collect()
    }

    /// The nearest relation with this name.
    pub(super) fn find_relation(&self, qualifier: &[Ident]) -> Option<RelationId> {
        let spelled = qualifier.last().map(|name| &name.value);
        self.frames.iter().rev().find_map(|frame| {
            let called =
                frame.relations.iter().copied().filter(|relation| self.is_called(*relation, qualifier));
            called.min_by_key(|relation| self.out[*relation].name.as_ref().map(|name| &name.value) != spelled)
        })
    }

    /// The columns of `name.*`.
    pub(super) fn row(&mut self, qualifier: &[Ident]) -> Vec<Field> {
        let Some(relation) = self.find_relation(qualifier) else {
            let message = format!("The FROM clause has no table or alias \"{}\".", dotted(qualifier));
            self.note_mistake(|_| Error::not_found(message));
            return Vec::new();
        };
        self.out.relations[relation.0].read_whole = true;
        self.out[relation].columns.clone()
    }

    pub(super) fn whole_row(&mut self, qualifier: &[Ident]) -> ExprId {
        let columns: Vec<_> = self.row(qualifier).iter().map(|field| field.value).collect();
        columns.iter().for_each(|column| self.mention(*column));
        self.add(Kind::Other, columns)
    }

    pub(super) fn mention(&mut self, column: ExprId) {
        self.out.mentioned.push(column);
        let Kind::Column(relation, _) = self.out[column].kind else { return };
        let home = self.frames.iter().rposition(|frame| frame.relations.contains(&relation));
        for frame in home.map_or(&[][..], |home| &self.frames[home + 1..]) {
            self.out.scopes[frame.scope.0].correlated = true;
        }
    }

    /// An unknown name is a mistake: PostgreSQL would take `t.name` for a call of the function `name`.
    pub(super) fn column(&mut self, path: &[Ident]) -> Result<ExprId> {
        let (column, qualifier) = path.split_last().ok_or_else(|| unreadable("a name is empty"))?;
        let relations = self.frames.iter().flat_map(|frame| &frame.relations);
        self.spend(relations.map(|relation| 1 + self.out[*relation].columns.len() / 32).sum::<usize>() / 4)?;
        if let Some(parameter) = self.parameter(column).filter(|_| qualifier.is_empty()) {
            return Ok(parameter);
        }
        let mut found = self.find_columns(qualifier, column);
        found.iter().for_each(|column| self.mention(*column));
        if qualifier.is_empty() {
            if self.may_be_row(column, &found) {
                found.push(self.whole_row(path));
            }
        } else if self.dialect.extensions.nested_fields {
            self.spend(path.len())?;
            let fields = self.fields_in(path, &found);
            found.extend(fields);
        }
        let value = match found[..] {
            [only] => only,
            [_, ..] => self.add(Kind::Either, found),
            [] => self.unlisted_column(qualifier, column).unwrap_or_else(|| self.unknown_column(path)),
        };
        self.out.names.insert(column.span.start, value);
        Ok(value)
    }

    /// Whether a name that shows in a result may mean a table's row, though an alias or an outer column has it too.
    fn may_be_row(&self, name: &Ident, found: &[ExprId]) -> bool {
        let is_shown = self.frames.last().is_some_and(|frame| !frame.is_listed);
        if found.is_empty() || !is_shown || !self.dialect.columns.whole_rows {
            return false;
        }
        let Some(row) = self.find_relation(std::slice::from_ref(name)) else { return false };
        let home = self.frames.iter().rposition(|frame| frame.relations.contains(&row)).unwrap_or_default();
        let relations = self.frames[home..].iter().flat_map(|frame| &frame.relations);
        let name = Some(self.dialect.fold(name));
        !relations.flat_map(|relation| &self.out[*relation].columns).any(|field| field.name == name)
    }

    /// A keyword, a whole row, a column that no catalog lists, or a subquery's that is named by its text.
    fn unlisted_column(&mut self, qualifier: &[Ident], column: &Ident) -> Option<ExprId> {
        let (rules, name) = (&self.dialect.columns, self.dialect.fold(column));
        let is_bare = qualifier.is_empty() && column.quote_style.is_none();
        if is_bare && has(self.dialect.names.bare_keywords, &name) {
            return Some(self.add(Kind::Keyword(column.value.clone()), Vec::new()));
        }
        let own_name = std::slice::from_ref(column);
        if rules.whole_rows && qualifier.is_empty() && self.find_relation(own_name).is_some() {
            return Some(self.whole_row(own_name));
        }
        let in_reach: Vec<_> = self.in_reach(qualifier).collect();
        let is_text = column.quote_style.is_some() && rules.unaliased != Unaliased::ByFunction;
        let may_be = |field: &&&Field| has(rules.row_ids, &name) || is_text && field.name.is_none();
        let sources: Vec<_> = in_reach.iter().filter(may_be).map(|field| field.value).collect();
        let is_hidden = !in_reach.is_empty() && column.quote_style.is_none() && has(rules.hidden, &name);
        sources.iter().for_each(|source| self.mention(*source));
        (is_hidden || !sources.is_empty()).then(|| self.add(Kind::Other, sources))
    }

    fn unknown_column(&mut self, path: &[Ident]) -> ExprId {
        let qualifier = &path[..path.len() - 1];
        self.note_mistake(|resolver| {
            let names: Vec<_> =
                resolver.in_reach(qualifier).filter_map(|field| field.name.as_ref()).collect();
            let error = Error::not_found(format!("There is no column named \"{}\".", dotted(path)));
            error.remedy(match names[..] {
                [] => "Check the tables and aliases of the FROM clause.".to_owned(),
                _ => format!("The columns there are: {}. Text goes in single quotes.", listed(&names, 60)),
            })
        });
        let mut named: Vec<_> = path.iter().map(|part| part.value.clone()).collect();
        // A table's own name says more than its alias.
        if let Some(relation) = self.find_relation(qualifier).filter(|_| !qualifier.is_empty())
            && let Source::Table(table) | Source::Unknown(table) = &self.out[relation].source
        {
            named[qualifier.len() - 1].clone_from(&table.table);
        }
        // In a view, it may be a field that one of these has spread.
        self.add(Kind::UnknownColumn(named), self.out.spreads.clone())
    }
}
