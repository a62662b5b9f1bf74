//! What a file holds: one term, one role, one question, or all that was decided about one table.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_saphyr::Spanned;
use tablekeep_domain::{Allowance, Approval, Error, JoinPath, QuestionDraft, Result, Role, TableName};
use tablekeep_glossary::{Entry, Link};

use super::yaml::{self, Mistake, line, placeless};
use crate::check_name;
use crate::curation::{check_join, check_replacement, tidy_description};
use crate::decisions::{About, ColumnDecision, Decision, digest};

type Text = Spanned<String>;

/// A decision with the line that it starts on.
pub(super) type OnLine = (u64, Decision);

#[derive(Clone, Copy)]
pub(super) enum Shelf {
    Terms,
    Roles,
    Tables,
    Questions,
}

impl Shelf {
    pub(super) const ALL: [Self; 4] = [Self::Terms, Self::Roles, Self::Tables, Self::Questions];

    pub(super) fn folder(self) -> &'static str {
        ["terms", "roles", "tables", "questions"][self as usize]
    }

    pub(super) fn read(self, text: &str) -> Result<Vec<OnLine>, Mistake> {
        match self {
            Self::Terms => yaml::read::<TermFile>(text)?.decision().map(|one| vec![one]),
            Self::Roles => yaml::read::<RoleFile>(text)?.decision().map(|one| vec![one]),
            Self::Tables => yaml::read::<TableFile>(text)?.decisions(),
            Self::Questions => yaml::read::<QuestionFile>(text)?.decision().map(|one| vec![one]),
        }
    }
}

/// The same for the decisions that share a file.
pub(super) fn document_of(decision: &Decision) -> String {
    match decision {
        Decision::Table { connection, table, .. } => digest(&(connection, table)),
        alone => alone.key(),
    }
}

/// The shelf of a decision's file, and what the file is named after.
pub(super) fn title_of(decision: &Decision) -> (Shelf, String) {
    match decision {
        Decision::Term(entry) => (Shelf::Terms, entry.term.clone()),
        Decision::Role(role) => (Shelf::Roles, role.name.clone()),
        Decision::Table { table, .. } => (Shelf::Tables, table.to_string()),
        Decision::Question { draft, .. } => (Shelf::Questions, draft.question.clone()),
    }
}

/// The file of one document's decisions, whatever their order.
pub(super) fn text_of(decisions: &[&Decision]) -> Result<String> {
    match decisions.first() {
        Some(Decision::Term(entry)) => yaml::write(&TermFile::of(entry.clone())),
        Some(Decision::Role(role)) => yaml::write(&RoleFile::of(role.clone())),
        Some(Decision::Table { connection, table, .. }) => {
            yaml::write(&TableFile::of(connection, table.clone(), decisions))
        }
        Some(Decision::Question { connection, draft, approval }) => {
            yaml::write(&QuestionFile::of(connection, draft.clone(), approval.clone()))
        }
        None => Ok(String::new()),
    }
}

fn checked<T, U>(value: &Spanned<T>, check: impl FnOnce(&T) -> Result<U>) -> Result<U, Mistake> {
    check(&value.value).map_err(|error| Mistake(line(value), error))
}

fn name(kind: &str, name: &Text) -> Result<String, Mistake> {
    checked(name, |name| check_name(kind, name).map(str::to_owned))
}

fn texts(items: &[impl ToString]) -> Vec<Text> {
    items.iter().map(|item| placeless(item.to_string())).collect()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A flag with nothing after its colon is a mistake, and not the same as no flag.
fn given<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Spanned<bool>>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TermFile {
    term: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    definition: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    formula: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    synonyms: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    misheard: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    links: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    owner: Option<String>,
}

impl TermFile {
    fn of(Entry { term, definition, formula, synonyms, misheard, links, owner }: Entry) -> Self {
        let definition = Some(definition).filter(|text| !text.is_empty());
        Self { term: placeless(term), definition, formula, synonyms, misheard, links: texts(&links), owner }
    }

    fn decision(self) -> Result<OnLine, Mistake> {
        let Self { term, definition, formula, synonyms, misheard, links, owner } = self;
        let link = |text: &String| match text.split_once('/') {
            Some((connection, table)) => Ok(Link { connection: connection.into(), table: table.into() }),
            None => Err(Error::invalid(format!("The link \"{text}\" names no connection."))
                .remedy("Write it as CONNECTION/TABLE.")),
        };
        let links = links.iter().map(|text| checked(text, link)).collect::<Result<_, _>>()?;
        let definition = definition.unwrap_or_default();
        let entry = checked(&term, |term| {
            Entry { term: term.clone(), definition, formula, synonyms, misheard, links, owner }.tidied()
        })?;
        Ok((line(&term), Decision::Term(entry)))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RoleFile {
    role: Text,
    allow: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    sample_rows: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    show_names: Option<bool>,
}

impl RoleFile {
    fn of(Role { name, allow, sample_rows, show_names }: Role) -> Self {
        Self { role: placeless(name), allow: texts(&allow), sample_rows, show_names }
    }

    fn decision(self) -> Result<OnLine, Mistake> {
        let Self { role, allow, sample_rows, show_names } = self;
        let allow = allow
            .iter()
            .map(|text| checked(text, |text| text.parse::<Allowance>()))
            .collect::<Result<_, _>>()?;
        Ok((line(&role), Decision::Role(Role { name: name("role", &role)?, allow, sample_rows, show_names })))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct QuestionFile {
    connection: Text,
    question: Text,
    sql: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    pinned: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    approved_by: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    approved_at: Option<Text>,
}

impl QuestionFile {
    fn of(
        connection: &str,
        QuestionDraft { question, sql, pinned }: QuestionDraft,
        approval: Option<Approval>,
    ) -> Self {
        let (approved_by, approved_at) =
            approval.map(|Approval { by, at }| (placeless(by), placeless(at.to_string()))).unzip();
        let connection = placeless(connection.to_owned());
        Self {
            connection,
            question: placeless(question),
            sql: placeless(sql),
            pinned,
            approved_by,
            approved_at,
        }
    }

    /// It is on the line of its SQL, which is what is most often wrong.
    fn decision(self) -> Result<OnLine, Mistake> {
        let Self { connection, question, sql, pinned, approved_by, approved_at } = self;
        let draft = checked(&question, |question| {
            QuestionDraft { question: question.clone(), sql: sql.value.clone(), pinned }.tidied()
        })?;
        let time = |text: &String| {
            text.parse::<jiff::Timestamp>().map_err(|_| {
                Error::invalid("This is not a time.").remedy("Write it as in 2026-02-03T09:30:00Z.")
            })
        };
        let approval = match (approved_by, approved_at) {
            (Some(by), Some(at)) => Some(Approval { by: by.value, at: checked(&at, time)? }),
            (None, None) => None,
            (Some(half), None) | (None, Some(half)) => {
                let error = Error::invalid("\"approved_by\" and \"approved_at\" go together.")
                    .remedy("Give both, or neither.");
                return Err(Mistake(line(&half), error));
            }
        };
        Ok((line(&sql), Decision::Question { connection: name("connection", &connection)?, draft, approval }))
    }
}

/// A table's name is in parts, since any of them may hold a dot.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TableFile {
    connection: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    catalog: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    schema: Option<String>,
    table: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    deprecated: Option<Spanned<bool>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    use_instead: Option<NamePart>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    columns: BTreeMap<String, ColumnPart>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joins: Vec<JoinPart>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rejected_joins: Vec<JoinPart>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct NamePart {
    #[serde(default, skip_serializing_if = "is_default")]
    catalog: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    schema: Option<String>,
    table: Text,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ColumnPart {
    #[serde(default, skip_serializing_if = "is_default")]
    description: Option<Text>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    personal: Option<Spanned<bool>>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    code: Option<Spanned<bool>>,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "given")]
    marks_rows: Option<Spanned<bool>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JoinPart {
    columns: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    to_catalog: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    to_schema: Option<String>,
    to_table: Text,
    to_columns: Vec<String>,
}

fn table_name(catalog: Option<String>, schema: Option<String>, table: &Text) -> Result<TableName, Mistake> {
    checked(table, |table| {
        let name = TableName { catalog, schema, table: table.clone() };
        if name.parts().any(|part| part.is_empty() || part.contains('\0')) {
            return Err(Error::invalid("That cannot be the name of a table.")
                .remedy("Give the table, and its schema only where the database has schemas."));
        }
        Ok(name)
    })
}

impl TableFile {
    fn of(
        connection: &str,
        TableName { catalog, schema, table }: TableName,
        decisions: &[&Decision],
    ) -> Self {
        let mut file = Self {
            connection: placeless(connection.to_owned()),
            catalog,
            schema,
            table: placeless(table),
            description: None,
            deprecated: None,
            use_instead: None,
            columns: BTreeMap::new(),
            joins: Vec::new(),
            rejected_joins: Vec::new(),
        };
        let mut joins = BTreeMap::new();
        for decision in decisions {
            let Decision::Table { about, .. } = decision else { continue };
            match about.clone() {
                About::Description(text) => file.description = Some(placeless(text)),
                About::Deprecation { deprecated, use_instead } => {
                    file.deprecated = Some(placeless(deprecated));
                    file.use_instead = use_instead.map(|TableName { catalog, schema, table }| NamePart {
                        catalog,
                        schema,
                        table: placeless(table),
                    });
                }
                About::Column(name, decision) => {
                    let column = file.columns.entry(name).or_default();
                    match decision {
                        ColumnDecision::Description(text) => column.description = Some(placeless(text)),
                        ColumnDecision::Personal(is) => column.personal = Some(placeless(is)),
                        ColumnDecision::Code(is) => column.code = Some(placeless(is)),
                        ColumnDecision::MarksRows(is) => column.marks_rows = Some(placeless(is)),
                    }
                }
                About::Join { path, declared } => {
                    joins.insert((path.columns, path.target, path.target_columns), declared);
                }
            }
        }
        for ((columns, to, to_columns), declared) in joins {
            let (to_catalog, to_schema, to_table) = (to.catalog, to.schema, placeless(to.table));
            let list = if declared { &mut file.joins } else { &mut file.rejected_joins };
            list.push(JoinPart { columns, to_catalog, to_schema, to_table, to_columns });
        }
        file
    }

    fn decisions(self) -> Result<Vec<OnLine>, Mistake> {
        let connection = name("connection", &self.connection)?;
        let table = table_name(self.catalog, self.schema, &self.table)?;
        let described = |text: Option<Text>| match text {
            Some(text) => checked(&text, |own| tidy_description(Some(own.clone())))
                .map(|tidied| tidied.map(|tidied| (line(&text), tidied))),
            None => Ok(None),
        };
        let mut parts =
            Vec::from_iter(described(self.description)?.map(|(at, text)| (at, About::Description(text))));
        let mut use_instead = None;
        if let Some(NamePart { catalog, schema, table: other }) = self.use_instead {
            use_instead = Some(table_name(catalog, schema, &other)?);
            let deprecated = self.deprecated.as_ref().map(|is| is.value);
            checked(&other, |_| check_replacement(&table, deprecated, use_instead.as_ref()))?;
        }
        parts.extend(
            self.deprecated.map(|is| (line(&is), About::Deprecation { deprecated: is.value, use_instead })),
        );
        for (name, ColumnPart { description, personal, code, marks_rows }) in self.columns {
            let own = [
                described(description)?.map(|(at, text)| (at, ColumnDecision::Description(text))),
                personal.map(|is| (line(&is), ColumnDecision::Personal(is.value))),
                code.map(|is| (line(&is), ColumnDecision::Code(is.value))),
                marks_rows.map(|is| (line(&is), ColumnDecision::MarksRows(is.value))),
            ];
            parts.extend(own.into_iter().flatten().map(|(at, own)| (at, About::Column(name.clone(), own))));
        }
        for (declared, joins) in [(true, self.joins), (false, self.rejected_joins)] {
            for JoinPart { columns, to_catalog, to_schema, to_table, to_columns } in joins {
                let target = table_name(to_catalog, to_schema, &to_table)?;
                let path = JoinPath {
                    table: table.clone(),
                    columns,
                    target,
                    target_columns: to_columns,
                    group: None,
                };
                checked(&to_table, |_| check_join(&path))?;
                parts.push((line(&to_table), About::Join { path, declared }));
            }
        }
        let whole = |about| Decision::Table { connection: connection.clone(), table: table.clone(), about };
        Ok(parts.into_iter().map(|(at, about)| (at, whole(about))).collect())
    }
}
