//! Find terms with AI: a model reads documents and cards, and what it can quote goes to the review list.

use std::path::PathBuf;

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, Result, TableId};
use tablekeep_glossary::{Entry, Link, document_paths, document_text, passages, quotes_source};
use tablekeep_model::Model;
use tablekeep_store::SourceKind;
use ts_rs::TS;

use super::Proposal;
use super::finding_prompt::{FoundTerm, ask_for_terms};
use super::proposals::source;
use crate::reach::card_view;
use crate::{Administrator, CancellationToken, Owner};

const PASSAGE_CHARS: usize = 8_000;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct FindRequest {
    pub folders: Vec<PathBuf>,
    /// Their usable cards are read.
    pub connections: Vec<String>,
    pub encoding: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct FindProgress {
    /// Documents and cards.
    pub total: usize,
    pub done: usize,
    pub added: usize,
    /// Waiting already, defined already, or rejected before.
    pub repeated: usize,
    /// Invalid, or with a quote that is not in the source.
    pub discarded: usize,
    pub failures: Vec<String>,
    pub cancelled: bool,
}

/// The search that this process is running.
#[derive(Default)]
pub(crate) struct TermSearch(Mutex<Option<(FindProgress, CancellationToken)>>);

enum Source {
    Document(Result<PathBuf>),
    Card(String, TableId),
}

struct Reading {
    kind: SourceKind,
    name: String,
    text: String,
    own_link: Option<Link>,
    /// The card's table and those whose labels it shows, each with the version that was read.
    drew_on: Vec<(TableId, i64)>,
}

impl Owner {
    pub fn find_terms_progress(&self) -> Option<FindProgress> {
        self.with_search(|running| running.as_ref().map(|(progress, _)| progress.clone()))
    }

    pub fn cancel_find_terms(&self) {
        self.with_search(|running| running.iter().for_each(|(_, cancel)| cancel.cancel()));
    }

    fn with_search<T>(&self, act: impl FnOnce(&mut Option<(FindProgress, CancellationToken)>) -> T) -> T {
        act(&mut self.term_search.0.lock())
    }

    fn count(&self, count: impl FnOnce(&mut FindProgress)) {
        self.with_search(|running| running.as_mut().map(|(progress, _)| count(progress)));
    }

    fn term_sources(&self, request: &FindRequest) -> Result<Vec<Source>> {
        let mut sources = Vec::new();
        for folder in &request.folders {
            let folder = folder.canonicalize().map_err(|error| Error::file("read", folder, error))?;
            sources.extend(document_paths(&folder)?.into_iter().map(Source::Document));
        }
        for name in &request.connections {
            sources.extend(self.reach(name)?.tables.iter().map(|table| Source::Card(name.clone(), table.id)));
        }
        if sources.is_empty() {
            return Err(Error::invalid("There is nothing to read.").remedy(
                "Choose a folder with text, Markdown, HTML, docx or PDF files, or a connection with analyzed tables.",
            ));
        }
        Ok(sources)
    }

    /// `None` for a table that is no longer usable.
    async fn read_source(&self, source: Source, request: &FindRequest) -> Result<Option<Reading>> {
        match source {
            Source::Document(path) => {
                let (path, encoding) = (path?, request.encoding.clone());
                let name = path.display().to_string();
                let text = tokio::task::spawn_blocking(move || document_text(&path, encoding.as_deref()));
                let named = |error: Error| Error { message: format!("{name}: {}", error.message), ..error };
                let text = text.await.map_err(Error::internal)?.map_err(named)?;
                Ok(Some(Reading {
                    kind: SourceKind::Document,
                    name,
                    text,
                    own_link: None,
                    drew_on: Vec::new(),
                }))
            }
            Source::Card(connection, id) => {
                let reach = self.reach(&connection)?;
                let Some(table) = reach.table(id) else { return Ok(None) };
                let (view, joins) =
                    self.organization.read(|db| Ok((card_view(db, &reach, table)?, db.joins_from(id)?)))?;
                let labelling = joins.iter().filter(|(_, join)| join.labels.is_some());
                let tables = labelling.filter_map(|(target, _)| reach.table(*target)).chain([table]);
                let link = Link { connection, table: table.name.to_string() };
                Ok(view.map(|view| Reading {
                    kind: SourceKind::Card,
                    name: link.to_string(),
                    text: tablekeep_cards::card_text(&view),
                    own_link: Some(link),
                    drew_on: tables.map(|table| (table.id, table.card_version)).collect(),
                }))
            }
        }
    }
}

impl Administrator {
    /// Fails only for a cause that would fail every other source too.
    async fn search_source(&self, model: &dyn Model, source: Source, request: &FindRequest) -> Result<()> {
        let reading = match self.read_source(source, request).await {
            Ok(Some(reading)) => reading,
            Ok(None) => return Ok(()),
            Err(error) => {
                self.count(|progress| progress.failures.push(error.to_string()));
                return Ok(());
            }
        };
        for passage in passages(&reading.text, PASSAGE_CHARS) {
            match ask_for_terms(model, passage).await {
                Ok(found) => {
                    found.into_iter().try_for_each(|term| self.keep_found(term, passage, &reading))?
                }
                Err(error)
                    if matches!(
                        error.code,
                        ErrorCode::ModelRequest
                            | ErrorCode::ModelReply
                            | ErrorCode::Timeout
                            | ErrorCode::TooLarge
                    ) =>
                {
                    self.count(|progress| progress.failures.push(format!("{}: {error}", reading.name)));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn keep_found(&self, found: FoundTerm, passage: &str, reading: &Reading) -> Result<()> {
        let FoundTerm { term, definition, formula, synonyms, tables, quote } = found;
        let targets = self.link_targets()?;
        let connection = reading.own_link.as_ref().map(|link| link.connection.as_str());
        let is_usable = |link: &Link| {
            let reach = self.reach(&link.connection).ok();
            reach
                .zip(targets.table(link))
                .is_some_and(|(reach, table)| reach.table(table.record.id).is_some())
        };
        let named = tables.iter().filter_map(|table| targets.find(connection, table));
        let links = reading.own_link.clone().into_iter().chain(named).filter(is_usable).collect();
        let entry = Entry { term, definition, formula, synonyms, links, ..Entry::default() }.tidied();
        // The model saw `<` escaped.
        let quote =
            [quote.replace("&lt;", "<"), quote].into_iter().find(|quote| quotes_source(quote, passage));
        let (Ok(entry), Some(quote)) = (entry, quote) else {
            self.count(|progress| progress.discarded += 1);
            return Ok(());
        };
        let source = source(reading.kind, &reading.name, &quote);
        let proposal = self.organization.write(|db| {
            for &(table, version) in &reading.drew_on {
                // Its values may have been erased while the model was answering.
                if db.table(table)?.is_none_or(|now| now.card_version != version || !now.available) {
                    return Ok(None);
                }
            }
            let proposal = super::editor::Editor::of_organization(self, db, None).propose(entry, &source)?;
            if let Proposal::Added(id) | Proposal::Waiting(id) = proposal {
                reading.drew_on.iter().try_for_each(|&(table, _)| db.mark_drawing_on(id, table))?;
            }
            Ok(Some(proposal))
        })?;
        self.count(|progress| match proposal {
            Some(Proposal::Added(_)) => progress.added += 1,
            Some(_) => progress.repeated += 1,
            None => progress.discarded += 1,
        });
        Ok(())
    }

    /// What was found before a cancel or an error stays on the list.
    pub async fn find_terms(&self, request: &FindRequest) -> Result<FindProgress> {
        let (model, sources) = (self.required_model().await?, self.term_sources(request)?);
        let _lock = self.locks.try_take("find-terms")?.ok_or_else(|| {
            Error::new(ErrorCode::Conflict, "A search for terms is running already.")
                .remedy("Wait for it to end.")
        })?;
        let cancel = CancellationToken::new();
        let progress = FindProgress { total: sources.len(), ..FindProgress::default() };
        self.with_search(|running| *running = Some((progress, cancel.clone())));
        let search = async {
            let mut searches = stream::iter(sources)
                .map(|source| self.search_source(&*model.client, source, request))
                .buffer_unordered(model.settings.parallel as usize);
            while let Some(searched) = searches.next().await {
                searched?;
                self.count(|progress| progress.done += 1);
            }
            Ok(())
        };
        let ended: Option<Result<()>> = cancel.run_until_cancelled(search).await;
        let (progress, _) = self.with_search(Option::take).unwrap_or_default();
        Ok(FindProgress { cancelled: ended.transpose()?.is_none(), ..progress })
    }
}
