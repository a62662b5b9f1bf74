//! Reading a folder of files within limits. A file's name means nothing: its shelf and its content say what it is.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;
use tablekeep_domain::{Error, ErrorCode, Result, counted, thousands};
use tablekeep_glossary::limits::MEGABYTE;
use tablekeep_glossary::read_text;
use walkdir::{DirEntry, WalkDir};

use super::documents::{OnLine, Shelf};
use super::yaml::{self, MARK, Mistake, line, placeless};

pub(super) const MANIFEST: &str = "tablekeep.yaml";
const FORMAT: u32 = 1;

const FILE_BYTES: u64 = 8 * MEGABYTE;
const FOLDER_BYTES: u64 = 256 * MEGABYTE;
const MOST_FILES: u64 = 200_000;
const MOST_MISTAKES: usize = 20;

pub(super) struct File {
    /// From the folder, with forward slashes.
    pub(super) path: String,
    /// An export wrote it, or the file that it is a copy of.
    pub(super) is_marked: bool,
    pub(super) decisions: Result<Vec<OnLine>, Mistake>,
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a>(pub(super) &'a str, pub(super) u64);

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0, self.1)
    }
}

/// All that stands in the way of an apply, so that one run tells of it all.
#[derive(Default)]
pub(super) struct Mistakes(Vec<String>);

impl Mistakes {
    pub(super) fn add(&mut self, place: impl fmt::Display, error: &Error) {
        self.0.push(format!("{place}: {error}"));
    }

    /// A failure of the workspace is no mistake in a file, and ends the work.
    pub(super) fn note(&mut self, place: impl fmt::Display, result: Result<()>) -> Result<()> {
        match result {
            Err(error) if !error.code.is_of_workspace() => self.add(place, &error),
            other => other?,
        }
        Ok(())
    }

    pub(super) fn refuse_any(&self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let shown = &self.0[..self.0.len().min(MOST_MISTAKES)];
        let remedy = match self.0.len() - shown.len() {
            0 => "Nothing was applied.".to_owned(),
            more => format!("{} not shown. Nothing was applied.", counted(more, "other mistake")),
        };
        Err(Error::invalid(shown.join("\n")).remedy(remedy))
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: Spanned<u32>,
}

pub(super) fn manifest_text() -> Result<String> {
    yaml::write(&Manifest { format: placeless(FORMAT) })
}

/// It keeps `--prune` from taking some other folder for one from which everything was deleted.
pub(super) fn check_manifest(folder: &Path) -> Result<()> {
    let path = folder.join(MANIFEST);
    if !path.is_file() {
        return Err(Error::not_found(format!("There is no {}.", path.display())).remedy(format!(
            "Choose a folder that `tablekeep export` wrote, or add that file with the line \"format: {FORMAT}\"."
        )));
    }
    let read = text_at(&path).and_then(|text| yaml::read::<Manifest>(&text));
    let Mistake(at, error) = match read {
        Ok(Manifest { format }) if format.value == FORMAT => return Ok(()),
        Ok(Manifest { format }) => Mistake(
            line(&format),
            Error::invalid(format!(
                "The files are of format {}, and this version reads {FORMAT}.",
                format.value
            ))
            .remedy("Upgrade Tablekeep."),
        ),
        Err(mistake) => mistake,
    };
    Err(Error { message: format!("{}: {}", Place(MANIFEST, at), error.message), ..error })
}

fn text_at(path: &Path) -> Result<String, Mistake> {
    read_text(path, FILE_BYTES).map_err(|error| match error.code {
        ErrorCode::InvalidInput => Mistake(1, error.remedy("Save it as UTF-8.")),
        _ => Mistake(1, error),
    })
}

/// Editors leave hidden files and links to nothing beside those that they have open.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn yaml_files(walk: WalkDir) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_yaml = |entry: &DirEntry| {
        let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        entry.file_type().is_file() && (extension == "yaml" || extension == "yml")
    };
    let entries = walk.min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| !is_hidden(entry.path())).filter(move |entry| match entry {
        Ok(entry) => is_yaml(entry),
        Err(error) => !error.path().is_some_and(is_hidden),
    })
}

fn relative(folder: &Path, entry: &DirEntry) -> String {
    let parts = entry.path().strip_prefix(folder).unwrap_or(entry.path()).iter();
    parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub(super) fn read_files(folder: &Path) -> Result<Vec<File>> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    for shelf in Shelf::ALL.into_iter().filter(|shelf| folder.join(shelf.folder()).exists()) {
        for entry in yaml_files(WalkDir::new(folder.join(shelf.folder()))) {
            let entry = entry.map_err(|error| Error::file("read", folder, error))?;
            let text = text_at(entry.path());
            bytes += text.as_ref().map_or(0, String::len) as u64;
            if files.len() as u64 == MOST_FILES || bytes > FOLDER_BYTES {
                let (most, megabytes) = (thousands(MOST_FILES), FOLDER_BYTES / MEGABYTE);
                let message = format!("The folder is past the limit of {most} files or {megabytes} MB.");
                return Err(Error::new(ErrorCode::TooLarge, message).remedy("Split it into several."));
            }
            files.push(File {
                path: relative(folder, &entry),
                is_marked: text.as_ref().is_ok_and(|text| text.starts_with(MARK)),
                decisions: text.and_then(|text| shelf.read(&text)),
            });
        }
    }
    Ok(files)
}

/// YAML files near the top that are on no shelf, as after a slip in a folder's name.
pub(super) fn unread_files(folder: &Path) -> Vec<String> {
    let is_read = |path: &String| {
        path == MANIFEST || Shelf::ALL.iter().any(|shelf| path.split('/').next() == Some(shelf.folder()))
    };
    let paths = yaml_files(WalkDir::new(folder).max_depth(3)).flatten().map(|entry| relative(folder, &entry));
    paths.filter(|path| !is_read(path)).collect()
}
