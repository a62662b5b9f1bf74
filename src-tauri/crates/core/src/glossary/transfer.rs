//! Importing a glossary file, and exporting one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, ErrorCode, Result};
use tablekeep_glossary::{
    ColumnChoice, Entry, ExportFormat, Field, GlossaryScope, ImportFormat, ImportOptions, ImportRow,
    TableDescription, export, import_file, is_export, spelling_key,
};
use tablekeep_store::{CandidateSource, CandidateStatus, Db, Organization, SourceKind, Term};
use ts_rs::TS;

use super::Proposal;
use super::corrections::{corrected, differing_fields};
use super::editor::Editor;
use super::link_targets::LinkTargets;
use super::proposals::{came_from, is_corrected_by, source};
use crate::{Owner, Replace};

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ImportRequest {
    pub path: PathBuf,
    pub scope: GlossaryScope,
    pub options: ImportOptions,
    /// Where to look for tables that the file names without a connection. Otherwise, in all.
    pub connection: Option<String>,
    pub approve: bool,
    /// A row that differs from its term's entry corrects that entry.
    #[serde(default)]
    pub update: bool,
    /// Gives dbt's descriptions to the tables and columns that no administrator has described.
    pub fill_cards: bool,
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ImportOutcome {
    Approved,
    /// It corrected the entry of its term.
    Updated,
    Candidate,
    /// The glossary has the same entry, but for an owner that only one of them names.
    Unchanged,
    /// A reviewer rejected the same row of this file before.
    Rejected,
    Problem,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ImportedRow {
    pub number: usize,
    #[serde(flatten)]
    pub entry: Entry,
    pub outcome: ImportOutcome,
    pub problem: Option<Error>,
    /// The fields in which it differs from the entry of its term.
    pub differs: Vec<Field>,
    /// Tables that the row names, and that are in no connection or in several.
    pub unlinked: Vec<String>,
    /// Tables that it names with their connection, which does not list them. They are linked all the same.
    pub unlisted: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ImportReport {
    pub format: ImportFormat,
    pub headers: Vec<String>,
    pub mapping: Vec<ColumnChoice>,
    pub rows: Vec<ImportedRow>,
    pub retired: usize,
    /// How many tables got a description.
    pub cards_filled: usize,
    /// Several rows name tables and none is found, as in another database's dictionary. It is said once.
    pub no_table_found: bool,
}

impl Owner {
    /// All in one transaction. A dry run is the same work, with nothing written.
    pub fn import_glossary(&self, request: &ImportRequest) -> Result<ImportReport> {
        let only = request.connection.as_deref();
        only.map(|name| self.connection(name)).transpose()?;
        let (preview, targets) = (import_file(&request.path, &request.options)?, self.link_targets()?);
        let file = request.path.file_name().unwrap_or_default().to_string_lossy();
        let (via, mut rows, mut cards_filled) = (format!("import of {file}"), Vec::new(), 0);
        let path =
            std::path::absolute(&request.path).map_err(|error| Error::file("read", &request.path, error))?;
        let source = source(SourceKind::Import, &path.to_string_lossy(), "");
        editing!(self, request.scope, Some(&via), |editor| {
            for row in preview.rows {
                rows.push(editor.import(row, &preview.mapping, &source, &targets, request)?);
            }
            if let Some(db) = editor.organization().filter(|_| request.fill_cards) {
                for described in &preview.tables {
                    cards_filled += usize::from(self.fill_card(db, &targets, described, request)?);
                }
            }
            Ok(())
        })?;
        let (format, headers, mapping) = (preview.format, preview.headers, preview.mapping);
        let missing = rows.iter().filter(|row| !row.unlinked.is_empty() || !row.unlisted.is_empty());
        let no_table_found =
            missing.count() > 1 && rows.iter().all(|row| row.entry.links.len() == row.unlisted.len());
        Ok(ImportReport {
            format,
            headers,
            mapping,
            rows,
            retired: preview.retired,
            cards_filled,
            no_table_found,
        })
    }

    /// In the format that the path's extension names. Returns how many entries it wrote.
    pub fn export_glossary(&self, scope: GlossaryScope, path: &Path, replace: Replace) -> Result<usize> {
        let entries = reading!(self, scope, |db| db.entries())?;
        let bytes = export(&entries, ExportFormat::of_path(path)?)?;
        replace.allow(path, is_export)?;
        std::fs::write(path, bytes).map_err(|error| Error::file("write", path, error))?;
        Ok(entries.len())
    }

    fn fill_card(
        &self,
        db: &Db<'_, Organization>,
        targets: &LinkTargets,
        described: &TableDescription,
        request: &ImportRequest,
    ) -> Result<bool> {
        let name =
            tablekeep_domain::TableName::new(described.schema.as_deref(), &described.table).to_string();
        let link = targets.find(request.connection.as_deref(), &name);
        let Some(table) = link.and_then(|link| targets.table(&link)) else { return Ok(false) };
        let before = db.edits(table.record.id)?;
        let mut edits = before.clone();
        edits.description = edits.description.or(described.description.clone());
        let known = self.known_columns(table)?;
        for (column, description) in &described.columns {
            let same = |name: &&String| name.to_lowercase() == column.to_lowercase();
            if let Some(name) = known.map_or(Some(column), |known| known.iter().find(same)) {
                edits
                    .columns
                    .entry(name.clone())
                    .or_default()
                    .description
                    .get_or_insert_with(|| description.clone());
            }
        }
        if edits != before && !request.dry_run {
            db.put_edits(table.record.id, &edits)?;
        }
        Ok(edits != before)
    }
}

impl<S> Editor<'_, S> {
    fn import(
        &self,
        row: ImportRow,
        mapping: &[ColumnChoice],
        source: &CandidateSource,
        targets: &LinkTargets,
        request: &ImportRequest,
    ) -> Result<ImportedRow> {
        let ImportRow { number, mut entry, links, draft, problem } = row;
        let (mut unlinked, mut unlisted) = (Vec::new(), Vec::new());
        for raw in links {
            let found = match raw.connection {
                // Kept even where it names nothing yet: it becomes active with its table.
                Some(connection) => Some(targets.link(&connection, &raw.table).unwrap_or_else(|_| {
                    unlisted.push(format!("{connection}/{}", raw.table));
                    tablekeep_glossary::Link { connection, table: raw.table.clone() }
                })),
                None => targets.find(request.connection.as_deref(), &raw.table),
            };
            match found {
                Some(link) => entry.links.push(link),
                None => unlinked.push(raw.table),
            }
        }
        let mut differs = Vec::new();
        let imported = problem.map_or_else(|| entry.clone().tidied(), Err).and_then(|entry| {
            let old = self.db.term_spelled(&entry.term)?;
            let Some(old) = old.filter(|old| spelling_key(&old.entry.term) == spelling_key(&entry.term))
            else {
                return self.import_entry(entry, source, request.approve && !draft, request.dry_run);
            };
            let entry = corrected(&old.entry, entry, mapping, unlinked.is_empty()).tidied()?;
            differs = differing_fields(&old.entry, &entry);
            self.correct(&old, entry, &differs, draft, request)
        });
        let (outcome, problem) = match imported {
            Ok(outcome) => (outcome, None),
            Err(error) if error.code.is_of_workspace() => return Err(error),
            Err(error) => (ImportOutcome::Problem, Some(error)),
        };
        Ok(ImportedRow { number, entry, outcome, problem, differs, unlinked, unlisted })
    }

    fn correct(
        &self,
        old: &Term,
        entry: Entry,
        differs: &[Field],
        draft: bool,
        request: &ImportRequest,
    ) -> Result<ImportOutcome> {
        let only_names_owner = differs == [Field::Owner] && old.entry.owner.is_none();
        let may_change = !draft && (request.update || (only_names_owner && request.approve));
        if differs.is_empty() || (only_names_owner && !may_change) {
            return Ok(ImportOutcome::Unchanged);
        }
        if !may_change {
            let names: Vec<_> = differs.iter().map(|field| field.name()).collect();
            let message =
                format!("\"{}\" differs from the glossary's entry in: {}.", entry.term, names.join(", "));
            return Err(Error::new(ErrorCode::Conflict, message).remedy(match draft {
                true => "A draft changes no entry. Mark the row as approved.",
                false => "Add --update to take the row.",
            }));
        }
        if let Some((spelling, other)) = self.db.clash(Some(old.id), &entry)? {
            return Err(Entry::clash(spelling, &other.entry.term));
        }
        if !request.dry_run {
            self.save(Some(old), entry)?;
        }
        Ok(if request.update { ImportOutcome::Updated } else { ImportOutcome::Approved })
    }

    fn import_entry(
        &self,
        entry: Entry,
        source: &CandidateSource,
        approve: bool,
        dry_run: bool,
    ) -> Result<ImportOutcome> {
        if let Some((spelling, other)) = self.db.clash(None, &entry)? {
            return Err(Entry::clash(spelling, &other.entry.term));
        }
        let mut earlier = self.db.candidates_proposed_as(&entry.term)?;
        earlier.retain(|old| came_from(old, source, &entry) || is_corrected_by(old, source));
        let any = |status| earlier.iter().any(|old| old.status == status);
        if any(CandidateStatus::Rejected) {
            return Ok(ImportOutcome::Rejected);
        }
        let outcome = if approve { ImportOutcome::Approved } else { ImportOutcome::Candidate };
        if dry_run {
            return Ok(outcome);
        }
        if approve && !any(CandidateStatus::Pending) {
            self.save(None, entry)?;
        } else if let Proposal::Waiting(id) = self.propose(entry, source)?
            && approve
        {
            self.approve(self.pending(id)?)?;
        }
        Ok(outcome)
    }
}
