//! A statement apart from its layout and its literals, to tell when two are the same query.

use std::collections::BTreeSet;

use sqlparser::ast::Ident;
use sqlparser::tokenizer::{Token, Tokenizer};
use tablekeep_domain::{Result, TableName};

use crate::refusal::unreadable;
use crate::{Kind, Resolved, Statement, has};

/// These need no parentheses.
const CLOCK_WORDS: &str = "current_date current_time current_timestamp localtime localtimestamp utc_date utc_time \
    utc_timestamp";
const CLOCK_FUNCTIONS: &str = "now today ago curdate curtime sysdate clock_timestamp statement_timestamp \
    transaction_timestamp timeofday get_current_time get_current_timestamp current_localtime current_localtimestamp";
/// These read the clock when they are given no time.
const CLOCK_WITH_NO_ARGUMENT: &str = "date time datetime julianday unixepoch unix_timestamp";
const CLOCK_WITH_ONE_ARGUMENT: &str = "age strftime";
const CLOCK_TEXTS: &str = "now today yesterday tomorrow";
const CHANCE_FUNCTIONS: &str = "random rand uuid gen_random_uuid any_value arbitrary shuffle approx_percentile \
    approx_quantile approx_most_frequent approx_top_k numeric_histogram qdigest_agg tdigest_agg";
/// With no `ORDER BY` of their own, these take the rows as they come.
const LISTING_FUNCTIONS: &str =
    "string_agg group_concat array_agg json_agg jsonb_agg json_group_array json_arrayagg list";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct QueryOutline {
    /// Its words and symbols as the engine compares them, with `?` for each literal.
    pub shape: String,
    /// As written. A list after `IN` is one.
    pub literals: Vec<String>,
    /// The content of each string.
    pub texts: Vec<String>,
    /// The names in its calls of `TERM`, which are part of its shape.
    pub terms: Vec<String>,
    /// The first word by which its result depends on the present time.
    pub clock: Option<String>,
    /// The first word by which the same rows may give another result.
    pub chance: Option<String>,
}

impl Statement {
    pub fn outline(&self) -> Result<QueryOutline> {
        // The parser's own tokens have stand-ins, which can be the same for different syntax.
        let mut tokens = Tokenizer::new(self.dialect.grammar, self.text()).tokenize().map_err(unreadable)?;
        tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
        let (mut outline, mut shape) = (QueryOutline::default(), Vec::<String>::new());
        for (at, token) in tokens.iter().enumerate() {
            let follows = |end: &[&str]| shape.len() >= end.len() && shape[shape.len() - end.len()..] == *end;
            let (opens_term, goes_on_with_list) = (follows(&["term", "("]), follows(&["in", "(", "?", ","]));
            let text = match token {
                Token::SingleQuotedString(text)
                | Token::EscapedStringLiteral(text)
                | Token::NationalStringLiteral(text) => Some(text),
                _ => None,
            };
            let word = match token {
                Token::Word(word) if word.quote_style.is_none() => word.value.to_lowercase(),
                _ => String::new(),
            };
            let reads_clock = match text {
                Some(text) => has(CLOCK_TEXTS, &text.trim().to_lowercase()),
                None => is_clock(&word, arguments(&tokens[at + 1..])),
            };
            if reads_clock {
                outline.clock.get_or_insert_with(|| token.to_string());
            }
            if is_chance(&word, &tokens[at + 1..]) {
                outline.chance.get_or_insert_with(|| token.to_string());
            }
            if let Some(name) = text.filter(|_| opens_term) {
                outline.terms.push(name.clone());
                shape.push(token.to_string().to_lowercase());
            } else if text.is_some() || matches!(token, Token::Number(..)) || has("true false", &word) {
                let literal = if word.is_empty() { token.to_string() } else { word };
                outline.texts.extend(text.cloned());
                if let Some(list) = outline.literals.last_mut().filter(|_| goes_on_with_list) {
                    *list += &format!(", {literal}");
                    shape.pop();
                } else {
                    outline.literals.push(literal);
                    shape.push("?".into());
                }
            } else {
                shape.push(match token {
                    Token::Word(name) if word.is_empty() => {
                        self.dialect.spell(&self.dialect.fold(&Ident::with_quote('"', &name.value)))
                    }
                    Token::Word(name) => self.dialect.fold(&Ident::new(&name.value)),
                    Token::Question => "(?)".into(),
                    _ => token.to_string(),
                });
            }
        }
        Ok(QueryOutline { shape: shape.join(" "), ..outline })
    }
}

impl Resolved<'_> {
    /// The stored columns that it could not run without, which leaves out those that only a `*` takes.
    pub fn needed_stored_columns(&self) -> BTreeSet<(&TableName, &str)> {
        let joined = self.scopes.iter().flat_map(|scope| &scope.joins).flat_map(|join| &join.conditions);
        let shared = joined.flat_map(|condition| &self[*condition].operands);
        let mut due: Vec<_> = self.names.values().chain(shared).copied().collect();
        let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
        while let Some(value) = due.pop() {
            let source = &self[self.handed_on_from(value)];
            found.extend(self.stored_column(value));
            if matches!(source.kind, Kind::Either | Kind::Combined) && seen.insert(value) {
                due.extend(&source.operands);
            }
        }
        found
    }
}

fn is_clock(word: &str, arguments: Option<usize>) -> bool {
    has(CLOCK_WORDS, word)
        || arguments.is_some() && has(CLOCK_FUNCTIONS, word)
        || arguments == Some(0) && has(CLOCK_WITH_NO_ARGUMENT, word)
        || arguments == Some(1) && has(CLOCK_WITH_ONE_ARGUMENT, word)
}

fn is_chance(word: &str, after: &[Token]) -> bool {
    let is_order =
        |token: &Token| matches!(token, Token::Word(word) if word.value.eq_ignore_ascii_case("order"));
    word == "tablesample"
        || enclosed(after).is_some_and(|own| {
            has(CHANCE_FUNCTIONS, word) || has(LISTING_FUNCTIONS, word) && !own.into_iter().any(is_order)
        })
}

/// How many stand between the parentheses that these tokens start with.
fn arguments(tokens: &[Token]) -> Option<usize> {
    let commas = enclosed(tokens)?.into_iter().filter(|token| **token == Token::Comma).count();
    Some(commas + usize::from(tokens.get(1) != Some(&Token::RParen)))
}

/// The tokens between those parentheses, less any that stand in further ones.
fn enclosed(tokens: &[Token]) -> Option<Vec<&Token>> {
    let [Token::LParen, rest @ ..] = tokens else { return None };
    let (mut depth, mut own) = (0, Vec::new());
    for token in rest {
        match token {
            Token::RParen if depth == 0 => break,
            Token::RParen => depth -= 1,
            Token::LParen => depth += 1,
            _ if depth == 0 => own.push(token),
            _ => {}
        }
    }
    Some(own)
}
