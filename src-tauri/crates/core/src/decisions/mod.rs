//! All that people decided for the organization, as one list of small items that can be compared and saved.

mod saving;
mod stored;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tablekeep_domain::{Approval, JoinPath, QuestionDraft, Role, TableName};
use tablekeep_glossary::{Entry, spelling_key};
use tablekeep_store::question_key;

pub(crate) use self::saving::Revision;
pub(crate) use self::stored::{private_keys, stored_decisions};

/// Each is as small as what one person edits, so that edits to different ones never conflict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Decision {
    Term(Entry),
    Role(Role),
    Question { connection: String, draft: QuestionDraft, approval: Option<Approval> },
    Table { connection: String, table: TableName, about: About },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum About {
    Description(String),
    Deprecation {
        deprecated: bool,
        use_instead: Option<TableName>,
    },
    Column(String, ColumnDecision),
    /// It starts from the decision's table.
    Join {
        path: JoinPath,
        declared: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ColumnDecision {
    Description(String),
    Personal(bool),
    Code(bool),
    MarksRows(bool),
}

/// 128 bits of SHA-256 over the value's JSON.
pub(crate) fn digest(value: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(serde_json::json!(value).to_string())[..16])
}

impl Decision {
    /// What it decides, whatever it says of that.
    pub(crate) fn key(&self) -> String {
        match self {
            Self::Term(entry) => digest(&("term", spelling_key(&entry.term))),
            Self::Role(role) => digest(&("role", &role.name)),
            Self::Question { connection, draft, .. } => {
                digest(&("question", connection, question_key(&draft.question)))
            }
            Self::Table { connection, about: About::Join { path, .. }, .. } => {
                digest(&("join", connection, path.equalities()))
            }
            Self::Table { connection, table, about } => {
                let column = if let About::Column(name, _) = about { Some(name) } else { None };
                digest(&(self.kind(), connection, table, column))
            }
        }
    }

    /// What it says.
    pub(crate) fn version(&self) -> String {
        digest(&self.fields())
    }

    /// No part of its version, since a file may leave it out.
    pub(crate) fn approval(&self) -> Option<&Approval> {
        if let Self::Question { approval, .. } = self { approval.as_ref() } else { None }
    }

    /// Whether `other` has a later approval, or another of the same moment.
    pub(crate) fn is_approved_anew_in(&self, other: &Self) -> bool {
        other.approval().is_some_and(|new| self.approval().is_none_or(|own| new != own && new.at >= own.at))
    }

    pub(crate) fn connection(&self) -> Option<&str> {
        match self {
            Self::Term(_) | Self::Role(_) => None,
            Self::Question { connection, .. } | Self::Table { connection, .. } => Some(connection),
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Term(_) => "term",
            Self::Role(_) => "role",
            Self::Question { .. } => "question",
            Self::Table { about, .. } => match about {
                About::Description(_) | About::Column(_, ColumnDecision::Description(_)) => "description",
                About::Column(_, ColumnDecision::Personal(_)) => "personal flag",
                About::Column(_, ColumnDecision::Code(_)) => "code flag",
                About::Column(_, ColumnDecision::MarksRows(_)) => "row flag",
                About::Deprecation { .. } => "deprecation",
                About::Join { .. } => "join",
            },
        }
    }

    pub(crate) fn subject(&self) -> String {
        match self {
            Self::Term(entry) => entry.term.clone(),
            Self::Role(role) => role.name.clone(),
            Self::Question { connection, draft, .. } => format!("{connection}/{}", draft.question),
            Self::Table { connection, table, about } => match about {
                About::Description(_) | About::Deprecation { .. } => format!("{connection}/{table}"),
                About::Column(column, _) => format!("{connection}/{table}.{column}"),
                About::Join { path, .. } => format!("{connection}/{path}"),
            },
        }
    }

    /// As text, with a line to each item of a list. Empty ones are left out, so a new field changes no version.
    pub(crate) fn fields(&self) -> Vec<(&'static str, String)> {
        fn lines(items: &[impl ToString]) -> String {
            items.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        }
        let if_set = |is_set: bool| if is_set { "true".to_owned() } else { String::new() };
        let mut fields = match self {
            Self::Term(Entry { term, definition, formula, synonyms, misheard, links, owner }) => vec![
                ("term", term.clone()),
                ("definition", definition.clone()),
                ("formula", formula.clone().unwrap_or_default()),
                ("synonyms", lines(synonyms)),
                ("misheard", lines(misheard)),
                ("links", lines(links)),
                ("owner", owner.clone().unwrap_or_default()),
            ],
            Self::Question { draft: QuestionDraft { question, sql, pinned }, .. } => {
                vec![("question", question.clone()), ("sql", sql.clone()), ("pinned", if_set(*pinned))]
            }
            Self::Role(Role { name: _, allow, sample_rows, show_names }) => {
                let show_names = show_names.map(|shown| shown.to_string()).unwrap_or_default();
                vec![
                    ("allow", lines(allow)),
                    ("sample_rows", if_set(*sample_rows)),
                    ("show_names", show_names),
                ]
            }
            Self::Table { about, .. } => match about {
                About::Description(text) | About::Column(_, ColumnDecision::Description(text)) => {
                    vec![("description", text.clone())]
                }
                About::Column(_, ColumnDecision::Personal(is)) => vec![("personal", is.to_string())],
                About::Column(_, ColumnDecision::Code(is)) => vec![("code", is.to_string())],
                About::Column(_, ColumnDecision::MarksRows(is)) => vec![("marks_rows", is.to_string())],
                About::Deprecation { deprecated, use_instead } => {
                    vec![
                        ("deprecated", deprecated.to_string()),
                        ("use_instead", lines(use_instead.as_slice())),
                    ]
                }
                About::Join { declared, .. } => {
                    vec![("join", if *declared { "declared" } else { "rejected" }.to_owned())]
                }
            },
        };
        fields.retain(|(_, text)| !text.is_empty());
        fields
    }
}
