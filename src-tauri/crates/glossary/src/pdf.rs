//! A PDF's text. The extractor recurses and inflates without limit, and neither failure can be caught, so the
//! file is checked for both first.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;
use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, Object, PlainTextOutput};
use tablekeep_domain::Result;

use crate::files::{damaged, too_large};
use crate::limits::{MEGABYTE, PDF_UNPACKED_BYTES, UNPACKED_BYTES};

const DEEPEST: usize = 32;
const MOST_DRAWINGS: usize = 100_000;

pub(crate) fn pdf_text(bytes: &[u8]) -> Result<String> {
    check_streams(bytes)?;
    let mut document = Document::load_mem(bytes).map_err(|cause| damaged("PDF", cause))?;
    if document.is_encrypted() {
        document.decrypt("").map_err(|cause| damaged("PDF", cause))?;
    }
    let mut drawings = 0;
    for id in document.page_iter() {
        let page = document.get_dictionary(id).ok();
        let lineage: Vec<_> =
            std::iter::successors(page, |node| child(&document, node, b"Parent")).take(DEEPEST).collect();
        let resources = lineage.iter().find_map(|node| child(&document, node, b"Resources"));
        let content = || document.get_page_content(id).unwrap_or_default();
        if lineage.len() == DEEPEST
            || resources
                .is_some_and(|resources| is_endless(&document, &content(), resources, 0, &mut drawings))
        {
            return Err(damaged("PDF", "its pages or drawings are nested too deeply"));
        }
    }
    let mut text = String::new();
    pdf_extract::output_doc(&document, &mut PlainTextOutput::new(&mut text))
        .map_err(|cause| damaged("PDF", cause))?;
    Ok(text)
}

/// Works on the raw bytes, because loading a document already inflates some of its streams.
fn check_streams(bytes: &[u8]) -> Result<()> {
    let mut total = 0;
    for (at, _) in bytes.windows(6).enumerate().filter(|(_, word)| word == b"stream") {
        let mut inflater = ZlibDecoder::new(bytes[at + 6..].trim_ascii_start()).take(UNPACKED_BYTES + 1);
        // What does not inflate is stored some other way, or is not a stream at all.
        let _ = io::copy(&mut inflater, &mut io::sink());
        total += inflater.get_ref().total_out();
        if inflater.limit() == 0 || total > PDF_UNPACKED_BYTES {
            let (part, all) = (UNPACKED_BYTES / MEGABYTE, PDF_UNPACKED_BYTES / MEGABYTE);
            return Err(too_large(format!("{part} MB unpacked in one part, or {all} MB in all")));
        }
    }
    Ok(())
}

fn child<'a>(document: &'a Document, parent: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    parent.get_deref(key, document).and_then(Object::as_dict).ok()
}

/// Follows the `Do` operators, by which content draws other content.
fn is_endless(
    document: &Document,
    content: &[u8],
    resources: &Dictionary,
    depth: usize,
    drawings: &mut usize,
) -> bool {
    if depth == DEEPEST || *drawings > MOST_DRAWINGS {
        return true;
    }
    let Some(objects) = child(document, resources, b"XObject") else { return false };
    let operations = Content::decode(content).map(|content| content.operations).unwrap_or_default();
    let mut drawn =
        operations.iter().filter(|operation| operation.operator == "Do").filter_map(|operation| {
            let name = operation.operands.first()?.as_name().ok()?;
            objects.get_deref(name, document).and_then(Object::as_stream).ok()
        });
    drawn.any(|stream| {
        *drawings += 1;
        let content = stream.decompressed_content().unwrap_or_else(|_| stream.content.clone());
        let resources = child(document, &stream.dict, b"Resources").unwrap_or(resources);
        is_endless(document, &content, resources, depth + 1, drawings)
    })
}
