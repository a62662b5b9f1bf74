//! YAML in and out, and its mistakes in the words of someone who edits a file.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_saphyr::{Error as Cause, Location, MessageFormatter, Spanned, UserMessageFormatter};
use tablekeep_domain::{Error, Result};

/// The first line of every file that an export writes.
pub(super) const MARK: &str = "# Tablekeep: edit freely, then run `tablekeep apply`.";

/// What is wrong, and on which line.
pub(super) struct Mistake(pub(super) u64, pub(super) Error);

pub(super) fn line<T>(value: &Spanned<T>) -> u64 {
    value.referenced.line().max(1)
}

/// A value that is to be written, and so is on no line yet.
pub(super) fn placeless<T>(value: T) -> Spanned<T> {
    Spanned::new(value, Location::UNKNOWN, Location::UNKNOWN)
}

pub(super) fn write(document: &impl Serialize) -> Result<String> {
    // Wrapped text would flow anew after each edit, and hide the edit in the diff.
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX, compact_list_indent: false };
    let body = serde_saphyr::to_string_with_options(document, options).map_err(Error::internal)?;
    Ok(format!("{MARK}\n{body}"))
}

pub(super) fn read<T: DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    let is_marker = |line: &str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark));
    if let Some(at) = text.lines().position(is_marker) {
        let error = Error::invalid("This line marks a merge conflict.").remedy("Finish the merge first.");
        return Err(Mistake(at as u64 + 1, error));
    }
    if text.lines().all(|line| line.trim().is_empty() || line.starts_with('#')) {
        return Err(Mistake(1, Error::invalid("The file is empty.").remedy("Fill it in, or delete it.")));
    }
    // The parser's default budget bounds nesting, nodes and what aliases expand to.
    let options = serde_saphyr::options! { strict_booleans: true, no_schema: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| {
        let (at, error) = (cause.location().map_or(1, |at| at.line().max(1)), worded(&cause));
        // It comes with text pasted from a page, and cannot be seen.
        match text.lines().nth(at as usize - 1).is_some_and(|line| line.contains('\u{A0}')) {
            true => {
                Mistake(at, error.remedy("The line has a non-breaking space, which YAML takes for a letter."))
            }
            false => Mistake(at, error),
        }
    })
}

/// The one that a slip of the fingers most likely made `typed` of.
pub(super) fn nearest<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |choice: &str| strsim::jaro_winkler(&typed.to_lowercase(), &choice.to_lowercase());
    let scored = choices.into_iter().map(|choice| (likeness(choice), choice));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
}

fn worded(cause: &Cause) -> Error {
    let (message, remedy) = match cause.original_error() {
        Cause::SerdeUnknownField { field, expected, .. } => (
            format!("\"{field}\" is not a key here."),
            match nearest(field, expected.iter().copied()) {
                Some(key) => format!("Did you mean \"{key}\"?"),
                None => format!("The keys are {}.", expected.join(", ")),
            },
        ),
        Cause::SerdeMissingField { field, .. } => {
            (format!("The key \"{field}\" is missing."), "Add it.".into())
        }
        Cause::DuplicateMappingKey { key: Some(key), .. } => {
            (format!("The key \"{key}\" is given twice."), "Keep one.".into())
        }
        Cause::InvalidBooleanStrict { .. } => {
            ("This is neither true nor false.".into(), "Write one of those, with no quotes.".into())
        }
        Cause::QuotingRequired { value, .. } => {
            (format!("YAML does not read {value} as text."), format!("Write \"{value}\", with the quotes."))
        }
        Cause::NullIntoString { .. } => {
            ("A text is missing here.".into(), "Give one, or remove the line.".into())
        }
        Cause::MultipleDocuments { .. } => {
            ("A second document starts here.".into(), "Give it a file of its own.".into())
        }
        Cause::Unexpected { expected, .. } => {
            let wanted = match *expected {
                "sequence start" => "a list, with \"- \" before each item",
                "mapping start" => "keys with their values",
                _ => "a single value",
            };
            (
                format!("This has to be {wanted}."),
                "Put quotes around a text that has \": \" or brackets.".into(),
            )
        }
        other => (
            format!(
                "This is not valid YAML: {}.",
                UserMessageFormatter.format_message(other).trim_end_matches('.')
            ),
            "Indent with spaces, and put quotes around a text that has \": \".".into(),
        ),
    };
    Error::invalid(message).remedy(remedy)
}
