//! What the cards say of a query's tables and columns.

use tablekeep_cards::TextTime;
use tablekeep_domain::{Card, CardColumn, Cardinality, Join, KeyEvidence, TableName, TypeFamily, Withheld};
use tablekeep_sql::{ExprId, Kind, RelationId, ScopeId, Source};

use crate::Review;

/// A table as its asker may know it.
#[derive(Clone)]
pub struct TableFacts {
    pub name: TableName,
    /// Its codes carry their labels, and every column that is masked in results is withheld as personal.
    pub card: Card,
    /// From this table to others that the asker can use.
    pub joins: Vec<Join>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    /// To rule out a repeated row. Only these still hold after a load that ran twice.
    Declared,
    /// To tell what a query means. A warehouse declares none, and has only those that held at the analysis.
    AlsoFound,
}

impl TableFacts {
    pub(crate) fn keys(&self, which: Keys) -> impl Iterator<Item = &Vec<String>> {
        let declared = [&self.card.primary_key].into_iter().chain(&self.card.unique_keys);
        declared.filter(|key| !key.is_empty()).chain(self.found_key().filter(|_| which == Keys::AlsoFound))
    }

    fn found_key(&self) -> Option<&Vec<String>> {
        let key = self.card.row_facts.key.as_ref().filter(|key| key.evidence == KeyEvidence::AllRows)?;
        Some(&key.columns).filter(|columns| columns.iter().all(|name| self.card.column(name).is_some()))
    }

    pub(crate) fn rows(&self) -> Option<u64> {
        self.card.rows.map(|rows| rows.count)
    }
}

/// A column of a table.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub table: &'a TableFacts,
    pub column: &'a CardColumn,
}

impl Stored<'_> {
    pub fn is_personal(&self) -> bool {
        self.column.withheld == Some(Withheld::Personal)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.column.family, TypeFamily::Text | TypeFamily::Enum)
    }

    pub fn is_key(&self) -> bool {
        self.is_among(Keys::AlsoFound)
    }

    pub fn is_among(&self, keys: Keys) -> bool {
        self.table.keys(keys).any(|key| *key == [self.column.name.as_str()])
    }

    /// Whether it is what its table's rows are called.
    pub fn is_name(&self) -> bool {
        self.is_text() && tablekeep_cards::names_rows_of(&self.column.name, &self.table.name)
    }

    /// Whether the card's sample had a null.
    pub fn has_nulls(&self) -> bool {
        self.column.null_share.is_some_and(|share| share > 0.0)
    }

    /// The format of a date or a time that is kept as text or as digits, such as `YYYYMMDD`.
    pub fn time_format(&self) -> Option<&str> {
        match TextTime::of_shape(self.column.shape.as_deref()?)? {
            TextTime::Sorted(format) => Some(format),
            TextTime::Unsorted(_) => None,
        }
    }

    pub fn may_be_null(&self) -> bool {
        !self.column.not_null && !self.table.card.primary_key.contains(&self.column.name)
    }

    /// The join by which it alone refers to another table.
    pub fn reference(&self) -> Option<&Join> {
        let to_one = |join: &&Join| !join.cardinality.is_some_and(Cardinality::multiplies);
        self.table.joins.iter().filter(to_one).find(|join| join.columns == [self.column.name.as_str()])
    }

    /// Some of its values, as far as the card has any.
    pub fn known_values(&self) -> impl Iterator<Item = &str> {
        let values = &self.column.values;
        let codes = values.codes.iter().flat_map(|set| &set.values).map(|code| &code.value);
        let seen = values.frequent.iter().map(|(value, _)| value).chain(values.samples.iter().flatten());
        codes.chain(seen).map(String::as_str)
    }

    pub fn label(&self) -> String {
        format!("{}.{}", self.table.name.table, self.column.name)
    }
}

impl<'a> Review<'a> {
    pub(crate) fn facts(&self, table: &TableName) -> Option<&'a TableFacts> {
        self.tables.iter().find(|facts| facts.name == *table)
    }

    pub(crate) fn table_of(&self, relation: RelationId) -> Option<&'a TableFacts> {
        match &self.query[relation].source {
            Source::Table(table) => self.facts(table),
            _ => None,
        }
    }

    /// The column whose own value this is, through subqueries and CTEs.
    pub(crate) fn stored(&self, value: ExprId) -> Option<Stored<'a>> {
        let (table, column) = self.query.stored_column(self.plain(value))?;
        let table = self.facts(table)?;
        Some(Stored { table, column: table.card.column(column)? })
    }

    /// The same, only where it is read straight from its table.
    pub(crate) fn direct(&self, value: ExprId) -> Option<(RelationId, Stored<'a>)> {
        let relation = self.relation_of(value).filter(|relation| self.table_of(*relation).is_some())?;
        Some((relation, self.stored(value)?))
    }

    pub(crate) fn column_named(&self, relation: RelationId, name: &str) -> Option<ExprId> {
        let mut columns = self.query[relation].columns.iter().map(|field| field.value);
        columns.find(|column| matches!(&self.query[*column].kind, Kind::Column(_, own) if own == name))
    }

    /// A known join as SQL, between two relations of the query.
    pub(crate) fn join_sql(&self, join: &Join, child: RelationId, parent: RelationId) -> Option<String> {
        let sql = |relation, name: &str| self.column_named(relation, name).map(|column| self.sql(column));
        let is_there = join.path().pairs().all(|(own, key)| sql(child, own).and(sql(parent, key)).is_some());
        is_there.then(|| {
            join.condition(
                |own| sql(child, own).unwrap_or_default(),
                |key| sql(parent, key).unwrap_or_default(),
            )
        })
    }

    /// The columns of a table's primary key, or of the found key that stands for one.
    pub(crate) fn primary_key(&self, relation: RelationId, keys: Keys) -> Option<Vec<ExprId>> {
        let table = self.table_of(relation)?;
        let found = table.found_key().filter(|_| keys == Keys::AlsoFound);
        let key = Some(&table.card.primary_key).filter(|key| !key.is_empty()).or(found)?;
        key.iter().map(|name| self.column_named(relation, name)).collect()
    }

    /// Every table that a scope reads, in its subqueries and CTEs too.
    pub(crate) fn tables_under(&self, scope: ScopeId) -> Vec<&'a TableFacts> {
        let (mut scopes, mut tables, mut at) = (vec![scope], Vec::new(), 0);
        while let Some(&scope) = scopes.get(at) {
            let own = &self.query[scope];
            tables.extend(own.relations.iter().filter_map(|relation| self.table_of(*relation)));
            let subqueries = self.conditions(scope).into_iter().flat_map(|condition| self.parts(condition));
            let subqueries = subqueries.filter_map(|part| match self.query[part].kind {
                Kind::Subquery(inner) => Some(inner),
                _ => None,
            });
            let inner = own.relations.iter().filter_map(|relation| self.inner_scope(*relation));
            for inner in inner.chain(own.branches.iter().map(|(_, branch)| *branch)).chain(subqueries) {
                if !scopes.contains(&inner) {
                    scopes.push(inner);
                }
            }
            at += 1;
        }
        tables
    }
}
