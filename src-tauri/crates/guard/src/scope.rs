//! What each name in a query stands for.

use std::rc::Rc;

use sqlparser::ast::{Ident, ObjectName};
use tablekeep_domain::{Engine, Error, Result, listed};

use crate::codes::Codes;
use crate::query::Walk;
use crate::refusal::unsupported;

const LONGEST_POSTGRES_NAME: usize = 63;

/// Where a value comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineage {
    pub personal: bool,
    /// Set while the value is a code column's own.
    pub codes: Option<Rc<Codes>>,
}

impl Lineage {
    pub fn computed(personal: bool) -> Self {
        Self { personal, codes: None }
    }

    pub fn or(self, other: Self) -> Self {
        let codes = self.codes.filter(|codes| other.codes.as_ref() == Some(codes));
        Self { personal: self.personal || other.personal, codes }
    }
}

/// A column of a table, a subquery or the result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    /// As `fold` spells it.
    pub name: Option<String>,
    /// The server derives the name from an expression, and may derive another.
    pub guessed: bool,
    pub lineage: Lineage,
}

impl Field {
    pub fn named(name: String, lineage: Lineage) -> Self {
        Self { name: Some(name), guessed: false, lineage }
    }

    pub fn is_personal(&self) -> bool {
        self.lineage.personal
    }
}

#[derive(Clone, Default)]
pub struct Relation {
    pub schema: Option<String>,
    pub name: Option<Ident>,
    pub fields: Vec<Field>,
}

/// The names that one SELECT brings.
#[derive(Default)]
pub struct Scope {
    pub relations: Vec<Relation>,
    pub outputs: Vec<Field>,
}

/// The spelling by which the engine compares a stored name.
pub fn fold_stored(engine: Engine, name: &str) -> String {
    match engine {
        Engine::Postgres => name[..name.floor_char_boundary(LONGEST_POSTGRES_NAME)].to_owned(),
        Engine::Mysql => name.to_lowercase(),
        Engine::Sqlite => name.to_ascii_lowercase(),
    }
}

pub fn parts(name: &ObjectName) -> Result<Vec<Ident>> {
    name.0.iter().map(|part| part.as_ident().cloned().ok_or_else(|| unsupported(name))).collect()
}

pub fn dotted(parts: &[Ident]) -> String {
    parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".")
}

fn merged<'a>(fields: impl Iterator<Item = &'a Field>) -> Option<Lineage> {
    fields.map(|field| field.lineage.clone()).reduce(Lineage::or)
}

impl Walk<'_> {
    pub fn fold(&self, name: &Ident) -> String {
        match (self.guard.engine, name.quote_style) {
            (Engine::Postgres, None) => fold_stored(Engine::Postgres, &name.value.to_ascii_lowercase()),
            (engine, _) => fold_stored(engine, &name.value),
        }
    }

    fn is_called(&self, relation: &Relation, qualifier: &[Ident]) -> bool {
        let named = |name| relation.name.as_ref().is_some_and(|own| self.fold(own) == self.fold(name));
        match qualifier {
            [] => true,
            [name] => named(name),
            [schema, name] => named(name) && relation.schema == Some(self.fold(schema)),
            _ => false,
        }
    }

    /// Where servers differ on which of two columns a name means, it takes the lineage of both.
    pub fn find_column(&self, qualifier: &[Ident], column: &Ident) -> Option<Lineage> {
        let name = Some(self.fold(column));
        let mut found = Vec::new();
        for scope in self.scopes.iter().rev() {
            let mut settled = false;
            for relation in scope.relations.iter().filter(|relation| self.is_called(relation, qualifier)) {
                let before = found.len();
                found.extend(relation.fields.iter().filter(|field| field.name == name));
                // Whether MySQL's aliases are case-sensitive depends on the server's file system.
                let certain = self.guard.engine != Engine::Mysql
                    || qualifier.last().zip(relation.name.as_ref()).is_none_or(|(a, b)| a.value == b.value);
                settled |= certain && found[before..].iter().any(|field| !field.guessed);
            }
            if settled {
                break;
            }
            found.extend(scope.outputs.iter().filter(|field| qualifier.is_empty() && field.name == name));
        }
        merged(found.into_iter())
    }

    /// The columns of the nearest table with this name.
    pub fn find_row(&self, qualifier: &[Ident]) -> Option<Vec<Field>> {
        self.scopes.iter().rev().find_map(|scope| {
            let spelled = qualifier.last().map(|name| &name.value);
            let candidates = scope.relations.iter().filter(|relation| self.is_called(relation, qualifier));
            let nearest =
                candidates.min_by_key(|relation| relation.name.as_ref().map(|n| &n.value) != spelled);
            nearest.map(|relation| relation.fields.clone())
        })
    }

    pub fn row(&mut self, qualifier: &[Ident]) -> Result<Vec<Field>> {
        let fields = self.find_row(qualifier).ok_or_else(|| {
            Error::not_found(format!("The FROM clause has no table or alias \"{}\".", dotted(qualifier)))
        })?;
        self.touches_personal |= fields.iter().any(Field::is_personal);
        Ok(fields)
    }

    /// An unknown name is refused: PostgreSQL would take `t.name` for a call of the function `name`.
    pub fn column(&mut self, path: &[Ident]) -> Result<Lineage> {
        let Some((column, qualifier)) = path.split_last() else { return Ok(Lineage::default()) };
        self.spend(self.scopes.iter().flat_map(|s| &s.relations).map(|r| 1 + r.fields.len() / 32).sum())?;
        let found = self.find_column(qualifier, column).or_else(|| self.implicit_column(qualifier, column));
        match found {
            Some(lineage) => {
                self.touches_personal |= lineage.personal;
                Ok(lineage)
            }
            None if !self.strict => Ok(Lineage::default()),
            None => {
                let names: Vec<_> = self.fields_in_reach(qualifier).filter_map(|f| f.name.as_ref()).collect();
                let error = Error::not_found(format!("There is no column named \"{}\".", dotted(path)));
                Err(error.remedy(match names[..] {
                    [] => "Check the tables and aliases of the FROM clause.".to_owned(),
                    _ => {
                        format!("The columns there are: {}. Text goes in single quotes.", listed(&names, 60))
                    }
                }))
            }
        }
    }

    fn fields_in_reach(&self, qualifier: &[Ident]) -> impl Iterator<Item = &Field> {
        let relations = self.scopes.iter().rev().flat_map(|scope| &scope.relations);
        relations.filter(move |relation| self.is_called(relation, qualifier)).flat_map(|r| &r.fields)
    }

    /// A whole row, SQLite's row id, or a subquery's column that is named by its expression's text.
    fn implicit_column(&self, qualifier: &[Ident], column: &Ident) -> Option<Lineage> {
        let fields = self.fields_in_reach(qualifier);
        let personal = match self.guard.engine {
            Engine::Postgres if qualifier.is_empty() => {
                self.find_row(std::slice::from_ref(column))?.iter().any(Field::is_personal)
            }
            Engine::Postgres => return None,
            Engine::Sqlite if self.fold(column) == "rowid" => merged(fields)?.personal,
            _ if column.quote_style.is_some() => {
                merged(fields.filter(|field| field.name.is_none()))?.personal
            }
            _ => return None,
        };
        Some(Lineage::computed(personal))
    }
}
