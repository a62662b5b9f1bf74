//! What one term depends on: by its own formula, and under the views that it reads.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use tablekeep_domain::{Connection, Result, TableName};
use tablekeep_glossary::{Entry, spelling_key};
use tablekeep_review::{ColumnUse, Formula, Glossary, Reads, TableFacts, Term, terms_used};
use tablekeep_sql::{FormulaColumn, Statement, Tables, formula_columns, resolve};
use tablekeep_store::{Db, Organization};

use super::catalog::Catalog;
use crate::views::names_in;

pub(super) struct Dependence {
    pub(super) links: Vec<TableName>,
    pub(super) own: Reads,
    /// Each with the view in `own` that leads there.
    pub(super) under_views: Vec<(TableName, Reads)>,
    pub(super) writing: Writing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writing {
    Sql,
    Prose,
    NoFormula,
}

pub(super) struct Resolver<'a> {
    db: &'a Db<'a, Organization>,
    connection: &'a Connection,
    pub(super) catalog: Catalog<'a>,
    definitions: HashMap<TableName, String>,
    /// The views whose definitions name each table.
    readers: HashMap<&'a TableName, Vec<TableName>>,
    parsed: HashMap<TableName, Option<Statement>>,
}

/// All that one formula can name.
struct Surroundings<'a> {
    database: &'a str,
    tables: Vec<(TableName, Vec<String>)>,
    facts: Vec<Arc<TableFacts>>,
    /// The term itself comes first.
    terms: Vec<Term>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(
        db: &'a Db<'a, Organization>,
        connection: &'a Connection,
        catalog: Catalog<'a>,
    ) -> Result<Self> {
        let visible =
            db.view_definitions(connection.id)?.into_iter().filter_map(|(view, text)| Some((view, text?)));
        let (definitions, mut readers): (HashMap<_, _>, HashMap<_, Vec<_>>) =
            (visible.collect(), HashMap::new());
        for (view, definition) in &definitions {
            for table in catalog.mentions.within(definition) {
                readers.entry(table).or_default().push(view.clone());
            }
        }
        Ok(Self { db, connection, catalog, definitions, readers, parsed: HashMap::new() })
    }

    /// The views that may read a table, at any depth.
    pub(super) fn views_over(&self, table: &TableName) -> BTreeSet<&TableName> {
        let readers = |table: &TableName| self.readers.get(table).map_or(&[][..], Vec::as_slice);
        let (mut due, mut found): (Vec<_>, _) = (readers(table).iter().collect(), BTreeSet::new());
        while let Some(view) = due.pop() {
            if view != table && found.insert(view) {
                due.extend(readers(view));
            }
        }
        found
    }

    pub(super) fn dependence(&mut self, entry: &Entry) -> Result<Dependence> {
        let links: Vec<_> = self.links(entry).into_iter().cloned().collect();
        let around = self.surroundings(entry)?;
        let (term, dialect) =
            (&around.terms[0], tablekeep_sources::dialect(self.connection.settings.address.engine));
        let resolved = Formula::read(term.clone(), dialect, &around, &[]).ok().flatten();
        let (own, writing) = match (resolved.and_then(|formula| formula.reads(&around)), &entry.formula) {
            (Some(reads), _) => (reads, Writing::Sql),
            (None, Some(formula)) => match formula_columns(formula, Some(dialect)) {
                Some(columns) => (self.by_columns(formula, &columns, &around), Writing::Sql),
                None => (by_words(formula, &term.tables, &around.tables), Writing::Prose),
            },
            (None, None) => (by_words("", &term.tables, &[]), Writing::NoFormula),
        };
        let mut under_views = Vec::new();
        for top in &own.tables {
            let mut found = Vec::new();
            self.descend(&own, top, &mut Vec::new(), &mut found)?;
            under_views.extend(found.into_iter().map(|reads| (top.clone(), reads)));
        }
        Ok(Dependence { links, own, under_views, writing })
    }

    fn links(&self, entry: &Entry) -> Vec<&'a TableName> {
        let here = entry.links.iter().filter(|link| link.connection == self.connection.name);
        here.filter_map(|link| self.catalog.linked(&link.table)).collect()
    }

    fn surroundings(&mut self, entry: &Entry) -> Result<Surroundings<'a>> {
        let (mut entries, mut terms, mut tables) = (vec![entry.clone()], Vec::new(), BTreeSet::new());
        while let Some(entry) = entries.get(terms.len()).cloned() {
            let formula = entry.formula.as_deref().unwrap_or_default();
            for name in terms_used(formula) {
                let used = self.db.term_spelled(&name)?.map(|term| term.entry);
                entries.extend(used.filter(|used| entries.iter().all(|known| known.term != used.term)));
            }
            let links = self.links(&entry);
            tables.extend(links.iter().copied().chain(self.catalog.mentions.within(formula)));
            terms.push(Term {
                spellings: entry.spellings().cloned().collect(),
                tables: self.without_replaced(&links)?,
                lacks_tables: false,
                name: entry.term,
                formula: entry.formula,
            });
        }
        let mut facts = Vec::new();
        for table in &tables {
            facts.extend(self.catalog.columns(table)?.facts.clone());
        }
        let database = &self.connection.settings.address.database;
        Ok(Surroundings { database, tables: self.catalog.outlines(tables)?, facts, terms })
    }

    /// After a rename a term is linked to both names, and the new one stands for the old.
    fn without_replaced(&mut self, links: &[&'a TableName]) -> Result<Vec<TableName>> {
        let outlines = links.iter().map(|table| Ok((*table, self.catalog.columns(table)?)));
        let outlines = outlines.collect::<Result<Vec<_>>>()?;
        let kept = outlines.iter().filter(|(table, own)| {
            let mut others = outlines.iter().filter(|(other, _)| self.catalog.is_there(other));
            self.catalog.is_there(table)
                || !others.any(|(_, other)| own.present.iter().all(|name| other.has(name)))
        });
        Ok(kept.map(|(table, _)| (*table).clone()).collect())
    }

    /// For SQL that does not resolve, as when a table was cleaned up and its columns are no longer known.
    fn by_columns(&self, formula: &str, columns: &[FormulaColumn], around: &Surroundings<'_>) -> Reads {
        let (mut reads, same) = (Reads::default(), |a: &str, b: &str| a.to_lowercase() == b.to_lowercase());
        for FormulaColumn { qualifier, name, .. } in columns {
            let is_named =
                |table: &TableName| qualifier.as_deref().is_some_and(|named| same(named, &table.table));
            let any_named = around.tables.iter().any(|(table, _)| is_named(table));
            let searched = around.tables.iter().filter(|(table, _)| !any_named || is_named(table));
            let having = searched.clone().filter_map(|(table, own)| {
                Some((table.clone(), own.iter().find(|own| same(own, name))?.clone()))
            });
            let mut meanings: Vec<_> = having.collect();
            if meanings.is_empty() {
                let unknown = searched.filter(|(_, own)| own.is_empty());
                meanings.extend(unknown.map(|(table, _)| (table.clone(), name.clone())));
            }
            for meaning in &meanings {
                let namesakes = meanings.iter().filter(|other| *other != meaning).cloned().collect();
                reads.tables.insert(meaning.0.clone());
                reads.columns.insert(meaning.clone(), ColumnUse { namesakes, ..unparsed_use(formula) });
            }
        }
        if columns.is_empty() {
            reads.tables.extend(around.terms[0].tables.first().cloned());
        }
        reads
    }

    fn descend(
        &mut self,
        above: &Reads,
        view: &TableName,
        path: &mut Vec<TableName>,
        found: &mut Vec<Reads>,
    ) -> Result<()> {
        let Some(definition) = self.definitions.get(view).filter(|_| !path.contains(view)) else {
            return Ok(());
        };
        let address = &self.connection.settings.address;
        let tables = self.catalog.outlines(self.catalog.mentions.within(definition))?;
        let columns = self.catalog.columns(view)?;
        let parse = || Statement::parse_view(definition, tablekeep_sources::dialect(address.engine)).ok();
        let statement = self.parsed.entry(view.clone()).or_insert_with(parse);
        let reads = match statement.as_ref().and_then(|own| resolve(own, &address.database, &tables).ok()) {
            Some(resolved) => above.under_view(view, &columns.ever, &resolved),
            None => by_words(definition, tables.iter().map(|(table, _)| table), &tables),
        };
        path.push(view.clone());
        reads.tables.iter().try_for_each(|table| self.descend(&reads, table, path, found))?;
        path.pop();
        found.push(reads);
        Ok(())
    }
}

/// For text that cannot be parsed: it reads these tables, and those of their columns whose names it has.
fn by_words<'t>(
    text: &str,
    tables: impl IntoIterator<Item = &'t TableName>,
    outlines: &[(TableName, Vec<String>)],
) -> Reads {
    let mut reads = Reads { tables: tables.into_iter().cloned().collect(), ..Reads::default() };
    let lowered = text.to_lowercase();
    let words = names_in(&lowered);
    for (table, columns) in outlines.iter().filter(|(table, _)| reads.tables.contains(table)) {
        let named = columns.iter().filter(|column| words.contains(column.to_lowercase().as_str()));
        reads.columns.extend(named.map(|column| ((table.clone(), column.clone()), unparsed_use(text))));
    }
    reads
}

/// Any text in quotes may be a code that is picked from the column.
fn unparsed_use(text: &str) -> ColumnUse {
    let named: BTreeSet<_> = text.split('\'').skip(1).step_by(2).map(str::to_owned).collect();
    ColumnUse { counts: true, named: (!named.is_empty()).then_some(named), ..ColumnUse::default() }
}

impl Tables for Surroundings<'_> {
    fn named(&self, table: &str) -> Vec<TableName> {
        self.tables.named(table)
    }

    fn columns(&self, table: &TableName) -> Vec<String> {
        self.tables.columns(table)
    }
}

impl Glossary for Surroundings<'_> {
    fn database(&self) -> &str {
        self.database
    }

    fn term(&self, name: &str) -> Option<Term> {
        let is_spelled =
            |term: &&Term| term.spellings.iter().any(|own| spelling_key(own) == spelling_key(name));
        self.terms.iter().find(is_spelled).cloned()
    }

    fn facts(&self, table: &TableName) -> Option<Arc<TableFacts>> {
        self.facts.iter().find(|facts| facts.name == *table).cloned()
    }
}
