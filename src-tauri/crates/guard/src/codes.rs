//! Warns of a comparison that no row can satisfy.

use sqlparser::ast::{Expr, UnaryOperator, Value};
use tablekeep_domain::{Engine, listed};

const MOST_LISTED: usize = 50;

#[derive(Debug, PartialEq)]
pub struct Codes {
    /// As `table.column`.
    pub column: String,
    pub values: Vec<String>,
}

/// A literal's text, and whether it is a number.
fn literal(expr: &Expr) -> Option<(String, bool)> {
    match expr {
        Expr::Nested(inner) => literal(inner),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            literal(expr).map(|(n, _)| (format!("-{n}"), true))
        }
        Expr::Value(value) => match &value.value {
            Value::Number(number, _) => Some((number.clone(), true)),
            Value::SingleQuotedString(text)
            | Value::NationalStringLiteral(text)
            | Value::EscapedStringLiteral(text) => Some((text.clone(), false)),
            _ => None,
        },
        _ => None,
    }
}

impl Codes {
    pub fn warning(&self, compared_with: &Expr, engine: Engine) -> Option<String> {
        let (text, is_number) = literal(compared_with)?;
        let matches = |value: &String| match (value.as_str(), value.parse::<f64>()) {
            // Servers take many spellings of a boolean: 1, 't', 'yes'.
            ("true" | "false", _) => true,
            (_, Ok(number)) if is_number => text.parse() == Ok(number),
            _ if engine == Engine::Mysql => value.trim_end().to_lowercase() == text.trim_end().to_lowercase(),
            _ => *value == text || value == text.trim_end(),
        };
        if self.values.is_empty() || self.values.iter().any(matches) {
            return None;
        }
        let quoted = |text: &String| format!("'{}'", text.replace('\'', "''"));
        let values: Vec<_> = self.values.iter().map(quoted).collect();
        let shown = if is_number { text } else { quoted(&text) };
        Some(format!(
            "{shown} is not a known value of {}. Its values are {}.",
            self.column,
            listed(&values, MOST_LISTED)
        ))
    }
}
