//! A term's file.

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, Result};
use tablekeep_glossary::{Entry, Link};

use super::OnLine;
use super::fields::{Text, checked, is_default, texts};
use crate::decisions::Decision;
use crate::files::yaml::{Mistake, line, placeless};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TermFile {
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
    pub(super) fn of(Entry { term, definition, formula, synonyms, misheard, links, owner }: Entry) -> Self {
        let definition = Some(definition).filter(|text| !text.is_empty());
        Self { term: placeless(term), definition, formula, synonyms, misheard, links: texts(&links), owner }
    }

    pub(super) fn decision(self) -> Result<OnLine, Mistake> {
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
