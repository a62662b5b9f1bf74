//! What a type's name, as DuckDB prints it, says of a column.

use sqlparser::tokenizer::{Token, Tokenizer};
use tablekeep_domain::{ListedColumn, TypeFamily};

use super::dialect::DIALECT;

pub(super) fn family(data_type: &str) -> TypeFamily {
    let name = data_type.split(['(', '[', ' ']).next().unwrap_or_default();
    match name {
        // An embedding.
        "FLOAT" | "DOUBLE" if data_type.ends_with(']') && !data_type.ends_with("[]") => TypeFamily::Binary,
        _ if data_type.ends_with(']') => TypeFamily::Array,
        "TINYINT" | "SMALLINT" | "INTEGER" | "BIGINT" | "HUGEINT" | "UTINYINT" | "USMALLINT" | "UINTEGER"
        | "UBIGINT" | "UHUGEINT" | "BIGNUM" => TypeFamily::Integer,
        "DECIMAL" | "FLOAT" | "DOUBLE" => TypeFamily::Number,
        "BOOLEAN" => TypeFamily::Boolean,
        "VARCHAR" => TypeFamily::Text,
        "ENUM" => TypeFamily::Enum,
        "DATE" => TypeFamily::Date,
        "TIME" | "TIME_NS" => TypeFamily::Time,
        _ if name.starts_with("TIMESTAMP") => TypeFamily::Timestamp,
        "UUID" => TypeFamily::Uuid,
        "JSON" | "MAP" | "VARIANT" => TypeFamily::Json,
        "BLOB" | "GEOMETRY" => TypeFamily::Binary,
        _ => TypeFamily::Other,
    }
}

/// Such a value is read as JSON, in which personal fields can be told from the others.
pub(super) fn is_nested(data_type: &str) -> bool {
    data_type.ends_with(']')
        || ["STRUCT", "TUPLE", "MAP", "UNION", "VARIANT"].iter().any(|name| data_type.starts_with(name))
}

fn tokens(data_type: &str) -> Vec<Token> {
    let mut tokens = Tokenizer::new(DIALECT.grammar, data_type).tokenize().unwrap_or_default();
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    tokens
}

pub(super) fn column(name: &str, data_type: &str) -> ListedColumn {
    let family = family(data_type);
    let label = |token| if let Token::SingleQuotedString(label) = token { Some(label) } else { None };
    let labels =
        (family == TypeFamily::Enum).then(|| tokens(data_type).into_iter().filter_map(label).collect());
    ListedColumn { name: name.into(), data_type: data_type.into(), family, id: None, declared_values: labels }
}

/// The names of a struct's fields, at any depth.
pub(super) fn fields(data_type: &str) -> Vec<String> {
    // For each open parenthesis, the field that is being read in it.
    let (mut open, mut found) = (Vec::<Option<&str>>::new(), Vec::new());
    let tokens = tokens(data_type);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::LParen => open.push(None),
            Token::RParen => drop(open.pop()),
            _ => {}
        }
        if let ([Token::LParen | Token::Comma, Token::Word(name), Token::Word(_), ..], Some(own)) =
            (&tokens[at..], open.last_mut())
        {
            *own = Some(&name.value);
            found.push(open.iter().flatten().copied().collect::<Vec<_>>().join("."));
        }
    }
    found
}
