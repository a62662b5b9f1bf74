//! The text of the documents that terms are found in.

use std::io::Read;
use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use tablekeep_domain::{Error, ErrorCode, Result};
use walkdir::WalkDir;

use crate::files::{self, damaged};
use crate::{limits, spelling_key};

const EXTENSIONS: [&str; 7] = ["txt", "md", "markdown", "html", "htm", "docx", "pdf"];
/// The HTML elements that must be closed, and that cost the parser more the deeper they nest.
const CONTAINERS: [&str; 9] =
    ["div", "section", "article", "blockquote", "ul", "ol", "dl", "table", "center"];
const HTML_WIDTH: usize = 10_000;

/// The documents under `folder` in name order, with an error in place of each subfolder that cannot be listed.
/// Hidden files, Word's lock files and symbolic links are passed over.
pub fn document_paths(folder: &Path) -> Result<Vec<Result<PathBuf>>> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|item| {
        let name = item.file_name().to_string_lossy();
        item.depth() == 0 || !(name.starts_with('.') || name.starts_with("~$"))
    });
    let mut found = Vec::new();
    for item in walk {
        match item {
            Ok(item)
                if item.file_type().is_file() && EXTENSIONS.contains(&&*files::extension(item.path())) =>
            {
                found.push(Ok(item.into_path()));
            }
            Ok(_) => {}
            Err(cause) if cause.depth() == 0 => return Err(Error::file("read", folder, cause)),
            Err(cause) => found.push(Err(Error::file("read", cause.path().unwrap_or(folder), &cause))),
        }
        if found.len() > limits::FOLDER_DOCUMENTS {
            let message = format!("The folder holds more than {} documents.", limits::FOLDER_DOCUMENTS);
            return Err(Error::new(ErrorCode::TooLarge, message).remedy("Choose a smaller folder."));
        }
    }
    Ok(found)
}

/// An error, which a parser's panic also becomes, concerns this file alone: report it and go on.
pub fn document_text(path: &Path, encoding: Option<&str>) -> Result<String> {
    let bytes = files::read(path, limits::FILE_BYTES)?;
    let extension = files::extension(path);
    let text = files::contained(&extension, || match extension.as_str() {
        "pdf" => crate::pdf::pdf_text(&bytes),
        "docx" => docx_text(&bytes),
        "html" | "htm" => html_text(&files::decode(&bytes, encoding)?),
        _ => files::decode(&bytes, encoding),
    })?;
    if text.trim().is_empty() {
        return Err(Error::invalid("The file holds no text.").remedy("If it is a scan, run OCR on it first."));
    }
    Ok(text)
}

fn html_text(html: &str) -> Result<String> {
    let mut depth = 0_usize;
    for tag in html.split('<').skip(1) {
        let name = tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next();
        if name.is_some_and(|name| CONTAINERS.iter().any(|container| name.eq_ignore_ascii_case(container))) {
            depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + 1 };
        }
        if depth > limits::HTML_DEPTH {
            return Err(files::too_large(format!("{} nested blocks", limits::HTML_DEPTH)));
        }
    }
    html2text::config::with_decorator(html2text::render::TrivialDecorator::new())
        .raw_mode(true)
        .allow_width_overflow()
        .string_from_read(html.as_bytes(), HTML_WIDTH)
        .map_err(|cause| damaged("HTML", cause))
}

fn docx_text(bytes: &[u8]) -> Result<String> {
    let mut archive = files::bounded_archive(bytes, "docx")?;
    let mut xml = String::new();
    let mut part = archive.by_name("word/document.xml").map_err(|cause| damaged("docx", cause))?;
    part.read_to_string(&mut xml).map_err(|cause| damaged("docx", cause))?;
    let mut reader = quick_xml::Reader::from_str(&xml);
    let (mut text, mut in_text) = (String::new(), false);
    loop {
        match reader.read_event().map_err(|cause| damaged("docx", cause))? {
            Event::Start(tag) => in_text = tag.local_name().as_ref() == "t",
            Event::End(tag) if tag.local_name().as_ref() == "p" => text.push_str("\n\n"),
            Event::End(_) => in_text = false,
            Event::Empty(tag) => match tag.local_name().as_ref() {
                "br" | "cr" => text.push('\n'),
                "tab" => text.push('\t'),
                "noBreakHyphen" => text.push('-'),
                _ => {}
            },
            Event::Text(run) if in_text => text.push_str(&run.xml10_content()),
            Event::GeneralRef(name) if in_text => {
                let entity = format!("&{};", name.xml10_content());
                text.push_str(&quick_xml::escape::unescape(&entity).map_err(|cause| damaged("docx", cause))?);
            }
            Event::Eof => return Ok(text),
            _ => {}
        }
    }
}

/// Consecutive pieces of at most `most_chars` characters, cut at a paragraph, line, sentence or word if possible.
pub fn passages(text: &str, most_chars: usize) -> Vec<&str> {
    let (mut rest, mut pieces) = (text.trim(), Vec::new());
    while let Some((limit, _)) = rest.char_indices().nth(most_chars.max(1)) {
        let cut = ["\n\n", "\n", ". ", "。", " "]
            .iter()
            .find_map(|gap| {
                rest[..limit]
                    .rfind(gap)
                    .filter(|&at| rest[..at].chars().count() >= most_chars / 3)
                    .map(|at| at + gap.len())
            })
            .unwrap_or(limit);
        pieces.push(rest[..cut].trim_end());
        rest = rest[cut..].trim_start();
    }
    pieces.extend(Some(rest).filter(|rest| !rest.is_empty()));
    pieces
}

/// Whether `quote` is in `source`, whatever the whitespace, letter case and ligatures. An empty quote is not.
pub fn quotes_source(quote: &str, source: &str) -> bool {
    let quote = spelling_key(quote);
    !quote.is_empty() && spelling_key(source).contains(&quote)
}
