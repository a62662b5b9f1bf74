//! Columns' types as the catalog prints them, and how each is read.

use tablekeep_domain::{ListedColumn, TypeFamily};

use super::dialect::DIALECT;
use crate::CELL_CHARS;
use crate::read::comma_separated;

enum Type<'a> {
    Scalar(&'a str),
    /// An array or a map.
    Collection(&'a str, Vec<Type<'a>>),
    Row(Vec<(Option<String>, Type<'a>)>),
}

fn scalar_family(name: &str) -> TypeFamily {
    match name.split(['(', ' ']).next().unwrap_or_default() {
        "tinyint" | "smallint" | "integer" | "bigint" => TypeFamily::Integer,
        "real" | "double" | "decimal" => TypeFamily::Number,
        "boolean" => TypeFamily::Boolean,
        "varchar" | "char" => TypeFamily::Text,
        "date" => TypeFamily::Date,
        "timestamp" => TypeFamily::Timestamp,
        "time" => TypeFamily::Time,
        "uuid" => TypeFamily::Uuid,
        "json" => TypeFamily::Json,
        "ipaddress" | "interval" => TypeFamily::Other,
        _ => TypeFamily::Binary,
    }
}

/// Parts a list at the commas outside parentheses and quotes.
fn members(list: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_between = |c: char| {
        is_quoted ^= c == '"';
        depth += if is_quoted { 0 } else { i32::from(c == '(') - i32::from(c == ')') };
        c == ',' && depth == 0 && !is_quoted
    };
    list.split(is_between).map(str::trim).collect()
}

impl<'a> Type<'a> {
    fn of(text: &'a str) -> Self {
        match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some((kind @ ("array" | "map"), list)) => {
                Self::Collection(kind, members(list).into_iter().map(Self::of).collect())
            }
            Some(("row", list)) => Self::Row(members(list).into_iter().map(Self::field).collect()),
            _ => Self::Scalar(text),
        }
    }

    /// A name may have spaces and no quotes, so the type is the first rest that reads as one.
    fn field(text: &'a str) -> (Option<String>, Self) {
        let head = text.split('(').next().unwrap_or_default();
        let is_type = |rest: &str| {
            let rest = rest.split(' ').collect::<Vec<_>>();
            rest.len() == 1 || rest[0] == "interval" && rest.len() == 4
        };
        let space = head.match_indices(' ').map(|(at, _)| at).find(|at| is_type(&head[at + 1..]));
        match space {
            Some(at) => (Some(text[..at].trim_matches('"').to_owned()), Self::of(&text[at + 1..])),
            None => (None, Self::of(text)),
        }
    }

    /// The same shape with text for each value that has no JSON of its own. `None` if one has no text either.
    fn fit_for_json(&self) -> Option<String> {
        Some(match self {
            Self::Scalar(name) => match scalar_family(name) {
                TypeFamily::Binary => return None,
                // Fields' names come unquoted, so part of one could pass for the rest of a type.
                TypeFamily::Integer | TypeFamily::Number | TypeFamily::Boolean | TypeFamily::Json => {
                    let word = name.trim_end_matches(|c: char| c.is_ascii_digit() || "(,)".contains(c));
                    word.chars().all(|c| c.is_ascii_lowercase()).then_some(*name)?.into()
                }
                _ => "varchar".into(),
            },
            Self::Collection(kind, types) => {
                let types = types.iter().map(Self::fit_for_json).collect::<Option<Vec<_>>>()?;
                format!("{kind}({})", comma_separated(types))
            }
            Self::Row(fields) => {
                let field = |(name, own): &(Option<String>, Self)| {
                    Some(format!(
                        "{} {}",
                        name.as_deref().map(|name| DIALECT.quote(name)).unwrap_or_default(),
                        own.fit_for_json()?
                    ))
                };
                format!("row({})", comma_separated(fields.iter().map(field).collect::<Option<Vec<_>>>()?))
            }
        })
    }

    fn field_names(&self) -> Vec<String> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::Collection(_, types) => types.iter().flat_map(Self::field_names).collect(),
            Self::Row(fields) => fields
                .iter()
                .flat_map(|(name, own)| {
                    let outer = name.as_ref().map(|name| format!("{name}.")).unwrap_or_default();
                    let inner = own.field_names().into_iter().map(move |inner| format!("{outer}{inner}"));
                    name.clone().into_iter().chain(inner)
                })
                .collect(),
        }
    }
}

pub(super) fn column(name: &str, data_type: &str) -> ListedColumn {
    let family = match Type::of(data_type) {
        Type::Scalar(name) => scalar_family(name),
        nested if nested.fit_for_json().is_none() => TypeFamily::Binary,
        Type::Collection("array", _) => TypeFamily::Array,
        Type::Collection(..) => TypeFamily::Json,
        Type::Row(_) => TypeFamily::Other,
    };
    ListedColumn { name: name.into(), data_type: data_type.into(), family, id: None, declared_values: None }
}

/// At any depth.
pub(super) fn field_names(column: &ListedColumn) -> Vec<String> {
    Type::of(&column.data_type).field_names()
}

/// A short value is selected as it is, so that a connector can group it in its own database.
pub(super) fn text(column: &ListedColumn) -> String {
    let name = DIALECT.quote(&column.name);
    let whole = match (column.family, Type::of(&column.data_type)) {
        (TypeFamily::Binary, _) => return format!("IF({name} IS NULL, NULL, '')"),
        (TypeFamily::Json, Type::Scalar(_)) => format!("json_format({name})"),
        (TypeFamily::Text, _) if !is_short(&column.data_type) => name,
        (_, Type::Scalar(_)) => return name,
        (_, nested) => {
            format!(
                "json_format(CAST(CAST({name} AS {}) AS json))",
                nested.fit_for_json().unwrap_or_default()
            )
        }
    };
    format!("substr({whole}, 1, {CELL_CHARS})")
}

fn is_short(text_type: &str) -> bool {
    let length = text_type.split(['(', ')']).nth(1).and_then(|length| length.parse::<usize>().ok());
    length.is_some_and(|length| length <= CELL_CHARS)
}
