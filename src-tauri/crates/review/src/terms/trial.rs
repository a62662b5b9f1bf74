//! The queries that show a formula's value: what `TERM` gives over the tables that it needs, and no others.

use tablekeep_domain::{Error, Result, TypeFamily};
use tablekeep_sql::{RelationId, Statement};

use super::expand::Use;
use super::fit::Fit;
use super::implied::Holds;
use super::lookup::is_catalog;
use super::meaning::Meaning;
use super::{Expansion, Formula, Glossary, facts_of};
use crate::Review;

/// How one of a formula's tables is reached from the one that it counts.
#[derive(Clone)]
struct Step {
    relation: RelationId,
    on: String,
    /// Each row before it has at most one of its rows.
    is_looked_up: bool,
}

impl Formula {
    /// The query for its value over all rows, and the one by month if a table has a date.
    pub fn trial_queries(&self, glossary: &dyn Glossary) -> Result<(Expansion, Option<Expansion>)> {
        let resolved = self.resolve(glossary)?;
        let tables = facts_of(&resolved.tables, glossary);
        let (formula, root) = (Review::on_cards(&resolved, &tables), resolved.root);
        let expansion = |sql: &str| {
            let used = Use {
                term: self.term.name.clone(),
                range: 0..usize::MAX,
                filters: Holds::Yes,
                approved: Vec::new(),
            };
            let uses = Vec::from_iter((formula.meaning() == Meaning::Measure).then_some(used));
            Statement::parse(sql, self.statement.dialect).map(|statement| Expansion { statement, uses })
        };
        let (Some(counted), false) = (formula.counted(&self.term), formula.meaning() == Meaning::WholeQuery)
        else {
            return Ok((expansion(self.statement.text())?, None));
        };
        let whole =
            Fit { term: &self.term, formula: &formula, query: &formula, scope: root, alias: None }.whole()?;
        let value = match formula.meaning() {
            Meaning::Measure => whole,
            Meaning::Condition => format!("count(CASE WHEN {whole} THEN 1 END)"),
            Meaning::RowValue | Meaning::WholeQuery => format!("sum({whole})"),
        };
        let (mut from, mut joined, paths) =
            (resolved[counted].syntax.to_string(), vec![counted], formula.paths_from(counted));
        if !resolved[root].joins.is_empty() {
            from = formula.tables_with(root, &[]);
            joined.extend(&resolved[root].relations);
        }
        for named in formula.relations_named() {
            if !joined.contains(&named) {
                let path = paths.iter().find(|path| end_of(path) == Some(named)).ok_or_else(|| {
                    Error::invalid("No single known join connects the formula's tables.")
                        .remedy("Link the tables between them, or write it as a query with its joins.")
                })?;
                from += &formula.join_along(path, "JOIN", &mut joined);
            }
        }
        // A date may come from another linked table, by a join that neither drops nor repeats a row.
        let keeps_rows =
            |path: &&Vec<Step>| path.iter().all(|step| step.is_looked_up || joined.contains(&step.relation));
        let further = paths.iter().filter(keeps_rows).filter_map(|path| Some((end_of(path)?, &path[..])));
        let dates = joined.iter().map(|own| (*own, &[][..])).chain(further);
        let dates = dates.filter_map(|(own, path)| Some((formula.month_of(own)?, own, path)));
        let date =
            dates.min_by_key(|(_, own, _)| *own != counted && formula.table_of(*own).is_some_and(is_catalog));
        let by_month = date.map(|((month, column), _, path)| {
            let more = formula.join_along(path, "LEFT JOIN", &mut joined.clone());
            let name = resolved.statement.dialect.quote(&format!("month of {column}"));
            format!(
                "SELECT {month} AS {name}, {value} AS value FROM {from}{more} GROUP BY {month} ORDER BY 1"
            )
        });
        Ok((
            expansion(&format!("SELECT {value} AS value FROM {from}"))?,
            by_month.as_deref().map(expansion).transpose()?,
        ))
    }
}

fn end_of(path: &[Step]) -> Option<RelationId> {
    path.last().map(|step| step.relation)
}

/// These take the query to be a formula's.
impl Review<'_> {
    /// The shortest way to each other table, by the formula's own equalities or else by known joins.
    fn paths_from(&self, start: RelationId) -> Vec<Vec<Step>> {
        let links = self.links(self.query.root);
        let step = |old: RelationId, relation: RelationId| {
            let joins_them = |(left, right): &&(_, _)| {
                let ends = [self.relation_of(*left), self.relation_of(*right)];
                ends.contains(&Some(old)) && ends.contains(&Some(relation))
            };
            let own = links
                .iter()
                .filter(joins_them)
                .map(|(left, right)| format!("{} = {}", self.sql(*left), self.sql(*right)));
            let (own, looked_up) = (own.collect::<Vec<_>>().join(" AND "), self.reference_to(relation, old));
            let is_looked_up = own.is_empty() && looked_up.is_some();
            let on = Some(own)
                .filter(|own| !own.is_empty())
                .or(looked_up)
                .or_else(|| self.reference_to(old, relation))?;
            Some(Step { relation, on, is_looked_up })
        };
        let (mut paths, mut at) = (vec![Vec::new()], 0);
        while let Some(path) = paths.get(at).cloned() {
            for &new in &self.query[self.query.root].relations {
                if new != start && paths.iter().all(|known| end_of(known) != Some(new)) {
                    let last = step(end_of(&path).unwrap_or(start), new);
                    paths.extend(last.map(|last| [path.clone(), vec![last]].concat()));
                }
            }
            at += 1;
        }
        paths
    }

    /// The joins for the steps that are not yet among `joined`, which gains them.
    fn join_along(&self, path: &[Step], keyword: &str, joined: &mut Vec<RelationId>) -> String {
        let new: Vec<_> = path.iter().filter(|step| !joined.contains(&step.relation)).collect();
        joined.extend(new.iter().map(|step| step.relation));
        let joins =
            new.iter().map(|step| format!(" {keyword} {} ON {}", self.query[step.relation].syntax, step.on));
        joins.collect::<Vec<_>>().concat()
    }

    /// SQL for the month of a table's first date, by preference one with no nulls, and that column's name.
    fn month_of(&self, relation: RelationId) -> Option<(String, String)> {
        let dates = self.query[relation].columns.iter().filter_map(|field| {
            let column = self.stored(field.value).filter(|stored| !stored.is_personal())?.column;
            let (name, shape) = (self.sql(field.value), column.shape.as_deref().unwrap_or_default());
            let month = match column.family {
                TypeFamily::Date | TypeFamily::Timestamp => {
                    (self.query.statement.dialect.behaviour.month_of)(&name)
                }
                TypeFamily::Text if shape.contains(" as YYYY-MM") => format!("substr({name}, 1, 7)"),
                TypeFamily::Text if shape.contains(" as YYYYMM") => format!("substr({name}, 1, 6)"),
                _ => return None,
            };
            Some((month, column))
        });
        let (month, column) =
            dates.min_by_key(|(_, column)| column.null_share.is_some_and(|share| share > 0.0))?;
        Some((month, column.name.clone()))
    }
}
