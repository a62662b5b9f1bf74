//! A view's query as a reader may get it.

use std::collections::{BTreeSet, HashSet};

use sqlparser::tokenizer::Token;
use tablekeep_domain::TableName;

use super::{Piece, pieces};
use crate::{ExprId, Kind, Literal, Resolved, Source, Test};

/// A literal by its letters and digits, which escapes and signs leave alone.
fn key(literal: &str) -> String {
    literal.chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The text of a string or a number.
fn value(piece: &Piece) -> Option<String> {
    let written = piece.token.to_string();
    match &piece.token {
        Token::Word(_) => None,
        Token::Number(digits, _) => Some(digits.clone()),
        Token::DollarQuotedString(string) => Some(string.value.clone()),
        _ => {
            let (start, end) = written.find(['\'', '"']).zip(written.rfind(['\'', '"']))?;
            Some(written.get(start + 1..end)?.replace("''", "'"))
        }
    }
}

impl Resolved<'_> {
    /// On one line, without comments. `screen` gives what may be shown of a literal, and is told whether that is
    /// compared or combined with a column that `is_guarded`, or fills one of the `guarded_outputs`.
    pub fn screened_text(
        &self,
        is_guarded: impl Fn(&TableName, &str) -> bool,
        guarded_outputs: &[ExprId],
        screen: impl Fn(&str, bool) -> String,
    ) -> String {
        let guarded = self.guarded_literals(is_guarded, guarded_outputs);
        let strings: HashSet<&str> = (self.exprs())
            .filter_map(|id| {
                if let Kind::Literal(Literal::Text(text)) = &self[id].kind { Some(&**text) } else { None }
            })
            .collect();
        let mut text = String::new();
        for piece in pieces(self.statement.text(), self.statement.dialect) {
            let is_tight = text.is_empty() || text.ends_with('(') || piece.token == Token::RParen;
            text.extend((piece.follows_space && !is_tight).then_some(' '));
            let in_quotes = || piece.may_be_string().filter(|word| strings.contains(word)).map(str::to_owned);
            let shown = value(&piece).or_else(in_quotes).and_then(|value| {
                Some(screen(&value, guarded.contains(&key(&value)))).filter(|shown| *shown != value)
            });
            text += &shown
                .map_or_else(|| piece.token.to_string(), |shown| format!("'{}'", shown.replace('\'', "''")));
        }
        text
    }

    fn guarded_literals(
        &self,
        is_guarded: impl Fn(&TableName, &str) -> bool,
        outputs: &[ExprId],
    ) -> HashSet<String> {
        let (mut carrying, mut due) = (BTreeSet::new(), outputs.to_vec());
        // Twice, since a recursive CTE is read before it is filled.
        for id in self.exprs().chain(self.exprs()) {
            let has_guarded = self[id].operands.iter().any(|operand| carrying.contains(operand));
            match &self[id].kind {
                Kind::Column(relation, name) if !has_guarded => {
                    if matches!(&self[*relation].source, Source::Table(table) if is_guarded(table, name)) {
                        carrying.insert(id);
                    }
                }
                Kind::Test(Test::And | Test::Or | Test::Not | Test::Exists) => {}
                Kind::Call(call) if call.aggregates && call.name == "count" => {}
                Kind::Test(_) => due.extend(has_guarded.then_some(id)),
                _ if has_guarded => {
                    carrying.insert(id);
                    due.push(id);
                }
                _ => {}
            }
        }
        let (mut seen, mut found) = (BTreeSet::new(), HashSet::new());
        while let Some(id) = due.pop() {
            if !seen.insert(id) {
                continue;
            }
            due.extend(&self[id].operands);
            match (&self[id].kind, self[id].syntax) {
                (Kind::Literal(Literal::Text(text) | Literal::Number(text)), _) => {
                    found.insert(key(text));
                }
                (Kind::JsonField(keys), _) => found.extend(keys.iter().map(|own| key(own))),
                // Such as `DATE '1980-01-01'`.
                (_, Some(syntax)) if self[id].operands.is_empty() => {
                    let inner = pieces(&syntax.to_string(), self.statement.dialect);
                    found.extend(inner.iter().filter_map(value).map(|text| key(&text)));
                }
                _ => {}
            }
        }
        found
    }
}
