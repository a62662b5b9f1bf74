//! What a question loads, for one asker.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, Result, TableName};
use tablekeep_glossary::{
    BlockEntry, Entry, Glossaries, Glossary, GlossaryScope, Mention, Segment, glossary_block,
};
use tablekeep_review::terms_used;
use tablekeep_sql::formula_columns;
use tablekeep_store::{Schema, Store};
use ts_rs::TS;

use super::missing::MissingColumns;
use crate::reach::WITHHELD;
use crate::{Owner, Session};

const CAP_SETTING: &str = "glossary_cap";
const DEFAULT_CAP: usize = 10;
const LARGEST_CAP: usize = 100;
const LONGEST_QUESTION: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct GlossaryMatch {
    /// In order of first mention.
    pub entries: Vec<LoadedTerm>,
    /// How many more matched than the cap allows.
    pub dropped: usize,
    /// Terms whose words all occur in the question, in another order. They do not load.
    #[serde(default)]
    pub near: Vec<String>,
    /// The text that goes directly before the question. Empty when nothing loaded.
    pub block: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LoadedTerm {
    pub term: String,
    pub scope: GlossaryScope,
    pub definition: String,
    pub formula: Option<String>,
    #[serde(default)]
    pub owner: Option<String>,
    pub missing_columns: Vec<String>,
    /// The tables that lack them, where other linked tables have them.
    #[serde(default)]
    pub missing_only_from: Vec<UsableLink>,
    /// Whether a linked table inside the asker's role is inactive.
    #[serde(default)]
    pub table_unavailable: bool,
    /// What is wrong with its formula besides missing columns.
    #[serde(default)]
    pub problems: Vec<String>,
    /// Only those that the asker can use.
    pub links: Vec<UsableLink>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct UsableLink {
    pub connection: String,
    #[serde(flatten)]
    pub name: TableName,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct MatchPreview {
    pub segments: Vec<Segment>,
    pub loaded: GlossaryMatch,
}

/// Valid for one version of one glossary. The workspace has the organization's, and each session its own.
#[derive(Default)]
pub(crate) struct GlossaryCache(Mutex<Option<(Option<i64>, Arc<Glossary>)>>);

impl GlossaryCache {
    fn of<S: Schema>(&self, store: &Store<S>) -> Result<Arc<Glossary>> {
        let mut cache = self.0.lock();
        let version = store.read(|db| db.glossary_version())?;
        if let Some((_, glossary)) = cache.as_ref().filter(|(built, _)| *built == version) {
            return Ok(glossary.clone());
        }
        Ok(cache.insert((version, Glossary::new(store.read(|db| db.entries())?))).1.clone())
    }
}

impl Session {
    pub fn match_glossary(&self, question: &str) -> Result<GlossaryMatch> {
        check_length(question)?;
        // A role that is gone is refused even where nothing matches.
        self.own_role()?;
        let glossaries = self.glossaries()?;
        let cap = self.glossary_cap()?;
        let mut loaded = glossaries.load(question, cap);
        load_terms_used(&glossaries, &mut loaded.entries);
        if loaded.dropped > 0 {
            tracing::info!(dropped = loaded.dropped, "more glossary entries matched than the cap allows");
        }
        let (mut entries, mut in_block) = (Vec::new(), Vec::new());
        for mention in &loaded.entries {
            let term = self.loaded_term(mention.scope, mention.entry)?;
            let name = |link: &UsableLink| format!("{} (connection {})", link.name, link.connection);
            in_block.push(BlockEntry {
                entry: mention.entry,
                scope: mention.scope,
                usable_tables: term.links.iter().map(name).collect(),
                missing_columns: term.missing_columns.clone(),
                missing_only_from: term.missing_only_from.iter().map(name).collect(),
                table_unavailable: term.table_unavailable,
                is_sql: mention
                    .entry
                    .formula
                    .as_deref()
                    .is_some_and(|formula| formula_columns(formula, None).is_some()),
                problems: term.problems.clone(),
                start_of: glossaries.only_start_of(question, mention.entry),
            });
            entries.push(term);
        }
        let near = glossaries.near(question).map(|entry| entry.term.clone());
        let near: Vec<_> =
            near.filter(|near| entries.iter().all(|entry| entry.term != *near)).take(cap).collect();
        let block = glossary_block(&in_block, &near, loaded.dropped);
        Ok(GlossaryMatch { entries, dropped: loaded.dropped, near, block })
    }

    /// The entries that a question loads by name.
    pub(crate) fn entries_loaded(&self, question: &str) -> Result<Vec<Entry>> {
        check_length(question)?;
        let (glossaries, cap) = (self.glossaries()?, self.glossary_cap()?);
        let loaded = glossaries.load(question, cap).entries.into_iter().map(|mention| mention.entry);
        Ok(loaded.filter(|entry| glossaries.only_start_of(question, entry).is_none()).cloned().collect())
    }

    /// The terms that each line loads, and nothing else of them.
    pub fn match_lines<'a>(&self, lines: impl Iterator<Item = &'a str>) -> Result<Vec<Vec<String>>> {
        let (glossaries, cap) = (self.glossaries()?, self.glossary_cap()?);
        let terms =
            |line| glossaries.load(line, cap).entries.iter().map(|found| found.entry.term.clone()).collect();
        lines.map(|line| check_length(line).map(|()| terms(line))).collect()
    }

    pub fn preview_match(&self, question: &str) -> Result<MatchPreview> {
        let loaded = self.match_glossary(question)?;
        Ok(MatchPreview { segments: self.glossaries()?.segments(question), loaded })
    }

    /// How many entries one question can load.
    pub fn glossary_cap(&self) -> Result<usize> {
        Ok(self.personal.read(|db| db.setting(CAP_SETTING))?.unwrap_or(DEFAULT_CAP))
    }

    /// Also the linked tables that the role can use, and whether one inside the role is inactive.
    pub(super) fn missing_for(&self, entry: &Entry) -> Result<(MissingColumns, Vec<UsableLink>, bool)> {
        let targets = (!entry.links.is_empty()).then(|| self.link_targets()).transpose()?;
        let (role, mut tables, mut table_unavailable) = (self.own_role()?, Vec::new(), false);
        for (link, targets) in entry.links.iter().filter_map(|link| Some((link, targets.as_ref()?))) {
            let state = targets.state(entry, link);
            // On a server that follows, a withheld link may stand for a table of any role.
            let is_outside = role.as_ref().is_some_and(|role| !role.allows(&link.connection, &state.name));
            if is_outside && link.connection != WITHHELD {
                continue;
            }
            table_unavailable |= state.is_missed();
            let Some(table) = targets.table(link) else { continue };
            let usable = self.reach(&link.connection)?;
            if usable.table(table.record.id).is_some() {
                tables.push(table);
            }
        }
        Ok((
            self.missing_from(entry, &tables)?,
            tables.iter().map(|table| table.link()).collect(),
            table_unavailable,
        ))
    }

    fn loaded_term(&self, scope: GlossaryScope, entry: &Entry) -> Result<LoadedTerm> {
        let (missing, links, table_unavailable) = self.missing_for(entry)?;
        Ok(LoadedTerm {
            term: entry.term.clone(),
            scope,
            definition: entry.definition.clone(),
            formula: entry.formula.clone(),
            owner: entry.owner.clone(),
            missing_columns: missing.columns,
            missing_only_from: missing.only_from,
            table_unavailable,
            problems: self.formula_problems(entry)?,
            links,
        })
    }

    fn glossaries(&self) -> Result<Glossaries> {
        Ok(Glossaries {
            organization: self.organization_glossary.of(&self.organization)?,
            personal: self.glossary_cache.of(&self.personal)?,
        })
    }
}

/// Terms that a loaded formula uses load with it, past the cap.
fn load_terms_used<'a>(glossaries: &'a Glossaries, loaded: &mut Vec<Mention<'a>>) {
    let mut at = 0;
    while let Some(formula) =
        loaded.get(at).filter(|_| at < LARGEST_CAP).map(|mention| &mention.entry.formula)
    {
        for used in terms_used(formula.as_deref().unwrap_or_default())
            .iter()
            .filter_map(|name| glossaries.spelled(name))
        {
            if loaded.iter().all(|known| !std::ptr::eq(known.entry, used.entry)) {
                loaded.push(used);
            }
        }
        at += 1;
    }
}

fn check_length(question: &str) -> Result<()> {
    if question.len() > LONGEST_QUESTION && question.chars().count() > LONGEST_QUESTION {
        return Err(Error::new(ErrorCode::TooLarge, "That question is too long.")
            .remedy(format!("Keep it within {LONGEST_QUESTION} characters.")));
    }
    Ok(())
}

impl Owner {
    pub fn set_glossary_cap(&self, cap: usize) -> Result<()> {
        if !(1..=LARGEST_CAP).contains(&cap) {
            return Err(Error::invalid(format!("A question cannot load {cap} entries."))
                .remedy(format!("Choose a number from 1 to {LARGEST_CAP}.")));
        }
        self.personal.write(|db| db.put_setting(CAP_SETTING, &cap))
    }
}
