//! Text from databases and people, kept on its line and inside its delimiters.

use tablekeep_domain::{Engine, TableName, TypeFamily, shortened};
use tablekeep_sources::dialect;

use crate::values::is_number;

const VALUE_CHARS: usize = 60;
const SET_CHARS: usize = 1_000;

/// Escapes whatever could start a line or hide text.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        let hides = matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}');
        if c.is_control() || hides {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}

/// In double quotes.
pub fn prose(text: &str, chars: usize) -> String {
    format!("\"{}\"", one_line(&shortened(text.trim(), chars).replace('\\', "\\\\").replace('"', "\\\"")))
}

/// As SQL writes it.
pub fn literal(value: &str, family: TypeFamily) -> String {
    match family {
        TypeFamily::Integer | TypeFamily::Number if is_number(value) => shortened(value, VALUE_CHARS),
        TypeFamily::Boolean if value == "true" || value == "false" => value.to_owned(),
        _ => format!("'{}'", one_line(&shortened(value, VALUE_CHARS)).replace('\'', "''")),
    }
}

/// A type can hold an enum's values, and in SQLite any text at all.
pub fn data_type(text: &str) -> String {
    match text.split_once("('") {
        Some(("enum", _)) => "enum".to_owned(),
        // A set has no codes to show its members, since a row holds any number of them.
        Some(("set", _)) => one_line(&shortened(text, SET_CHARS)),
        _ if text.len() <= VALUE_CHARS
            && text.chars().all(|c| c.is_alphanumeric() || " _.,()[]".contains(c)) =>
        {
            text.to_owned()
        }
        _ => prose(text, VALUE_CHARS),
    }
}

pub fn identifier(engine: Engine, name: &str) -> String {
    one_line(&dialect(engine).spell(name))
}

pub fn table(engine: Engine, name: &TableName) -> String {
    one_line(&dialect(engine).spell_table(name))
}
