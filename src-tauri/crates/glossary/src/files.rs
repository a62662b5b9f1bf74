//! Reading files within limits.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use tablekeep_domain::{Error, ErrorCode, Result};
use zip::ZipArchive;

use crate::limits::{MEGABYTE, UNPACKED_BYTES};

/// How an Office file starts if it is encrypted, or from before 2007.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn too_large(limit: impl Display) -> Error {
    Error::new(ErrorCode::TooLarge, format!("The file is past the limit of {limit}."))
        .remedy("Split it into smaller files.")
}

pub(crate) fn damaged(kind: &str, cause: impl Display) -> Error {
    Error::invalid(format!("The file cannot be read as {kind}: {}.", cause.to_string().trim_end_matches('.')))
        .remedy(match kind {
            "PDF" => "Save it again, without a password.",
            _ => "Correct it, or save it again from the program that made it.",
        })
}

pub(crate) fn read(path: &Path, most: u64) -> Result<Vec<u8>> {
    let failed = |cause| Error::file("read", path, cause);
    let file = File::open(path).map_err(failed)?;
    let mut bytes = Vec::new();
    // A pipe has no length, so the read is capped as well.
    if file.metadata().map_err(failed)?.len() > most
        || file.take(most + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > most
    {
        return Err(too_large(format!("{} MB", most / MEGABYTE)));
    }
    Ok(bytes)
}

/// UTF-8, or what a byte-order mark says.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String> {
    decode(&read(path, most_bytes)?, None)
}

/// A byte-order mark outranks `label`. Every line of the result ends in `\n`.
pub(crate) fn decode(bytes: &[u8], label: Option<&str>) -> Result<String> {
    let encoding = match label.map(str::to_lowercase) {
        None => UTF_8,
        Some(label) => {
            // The web's labels lack the names that Windows gives these two.
            let known = label.replace("cp949", "windows-949").replace("cp932", "windows-31j");
            Encoding::for_label(known.as_bytes()).ok_or_else(|| {
                Error::invalid(format!("\"{label}\" is not a known encoding."))
                    .remedy("Use a name such as utf-8, cp949, shift_jis or windows-1252.")
            })?
        }
    };
    let (text, used, malformed) = encoding.decode(bytes);
    if malformed || text.contains('\0') {
        return Err(Error::invalid(format!("The file is not {} text.", used.name()))
            .remedy("Save it as UTF-8, or choose its encoding, such as cp949, windows-1252 or utf-16le."));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

/// Unpacks everything once, because the sizes that an archive declares can lie.
pub(crate) fn bounded_archive<'a>(bytes: &'a [u8], kind: &str) -> Result<ZipArchive<Cursor<&'a [u8]>>> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(damaged(kind, "it has a password, or is in an older Office format")
            .remedy(format!("Save it again as {kind}, without a password.")));
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(kind, cause))?;
    let past_limit = || too_large(format!("{} MB unpacked", UNPACKED_BYTES / MEGABYTE));
    let mut left = UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|cause| damaged(kind, cause))?;
        left.checked_sub(part.size()).ok_or_else(past_limit)?;
        let size =
            io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(|cause| damaged(kind, cause))?;
        left = left.checked_sub(size).ok_or_else(past_limit)?;
    }
    Ok(archive)
}

/// The parsers of binary formats panic on some damaged files.
pub(crate) fn contained<T>(kind: &str, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err(damaged(kind, "its content is damaged")))
}
