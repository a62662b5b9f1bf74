//! The parts of a value: an array's elements, a row's fields, and the named fields of text.

use std::ops::Range;

use tablekeep_sources::Cells;

use crate::values::Profile;

/// The innermost elements of some of a column's arrays or rows, as PostgreSQL prints them.
pub fn elements(profile: &Profile) -> Cells {
    // A struct arrives as JSON, whose keys are no elements.
    let pieces = profile.probe().flat_map(|(value, _)| value.split_inclusive("\":"));
    let values = pieces.map(|piece| {
        piece.strip_suffix("\":").and_then(|keyed| keyed.rsplit_once('"')).map_or(piece, |(before, _)| before)
    });
    let parts = values.flat_map(|value| value.split(['{', '}', '(', ')', '[', ']', ',', '"', '\\']));
    parts.filter(|part| !part.is_empty() && *part != "NULL").map(Some).collect()
}

/// JSON, XML, YAML, or an array or object that PHP has serialized.
pub fn is_document(text: &str) -> bool {
    text.starts_with(['{', '[', '<'])
        || text.starts_with("---")
        || (text.starts_with("a:") || text.starts_with("O:")) && text.contains(":{")
}

/// Where the value is in each `name=value`, `name: value`, `"name"=>"value"` and `<name>value<` of a text, and in
/// what PHP has serialized, unless it is masked already. `is_wanted` gets the name, and whether it has only a colon, as any sentence may.
pub fn assignments(text: &str, is_wanted: impl Fn(&str, bool) -> bool) -> impl Iterator<Item = Range<usize>> {
    let signs = text.bytes().enumerate().filter(|(_, byte)| b"=:>;".contains(byte));
    signs.filter_map(move |(at, sign)| {
        let before = text[..at].trim_end_matches([' ', '"', '\'', '\\']);
        let name = before.rsplit(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).next()?;
        let ahead = &before[..before.len() - name.len()];
        let after = &text[at + 1..];
        let is_name = name.starts_with(char::is_alphabetic) && (sign != b'>' || ahead.ends_with('<'));
        let is_yaml = sign == b':' && text.starts_with("---") && ahead.trim_end_matches(' ').ends_with('\n');
        let in_prose = sign == b':' && before.len() == at && !is_yaml;
        let serialized = if sign == b';' { Some(serialized(&text[..at], after)?) } else { None };
        if !is_name || after.starts_with("//") || !is_wanted(name, in_prose) {
            return None;
        }
        let rest = after.strip_prefix('>').unwrap_or(after).trim_start_matches([' ', '\\']);
        let (rest, length) = match rest.chars().next()? {
            _ if sign == b';' => serialized?,
            _ if is_yaml => (rest, rest.find('\n')),
            _ if sign == b'>' => (rest, rest.find('<')),
            quote @ ('"' | '\'') => (&rest[1..], closing(&rest[1..], quote)),
            '{' => (rest, rest.find('}').map(|end| end + 1)),
            // A connection string's values end at a semicolon, and may hold any other sign.
            _ if sign == b'=' && text.contains(';') => (rest, rest.find([';', '\n'])),
            _ => (rest, rest.find(|c: char| c.is_whitespace() || c == '&' && text.contains('?'))),
        };
        let start = text.len() - rest.len();
        let value = start..length.map_or(text.len(), |length| start + length);
        let is_nothing = value.is_empty() || ["[masked]", "NULL"].iter().any(|not| rest.starts_with(not));
        (!is_nothing).then_some(value)
    })
}

/// The text from the value on, and the value's length, where the sides of a semicolon are as in `s:2:"pw";s:3:"abc";`.
fn serialized<'a>(before: &str, after: &'a str) -> Option<(&'a str, Option<usize>)> {
    let rest = after.get(1..)?.strip_prefix(':').filter(|_| before.ends_with('"'))?;
    match after.as_bytes()[0] {
        b'i' | b'd' => Some((rest, rest.find(';'))),
        b'a' | b'O' => Some((after, after.find('}').map(|end| end + 1))),
        b's' => {
            let (bytes, rest) = rest.split_once(":\"")?;
            let ends_there = |bytes: &usize| rest.get(*bytes..).is_some_and(|end| end.starts_with("\";"));
            Some((rest, bytes.parse().ok().filter(ends_there).or_else(|| rest.find("\";"))))
        }
        _ => None,
    }
}

fn closing(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    text.find(|c| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    })
}
