//! Harmless syntax that the parser lacks. It is shown a token of the same kind instead; the text is unchanged.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace, Word};
use tablekeep_domain::Result;

use crate::refusal::refused;
use crate::{Dialect, has};

const FOREIGN_KEYWORDS: &str = "ANTI ASOF CLUSTER CONNECT DISTRIBUTE GLOBAL MATCH_CONDITION MATCH_RECOGNIZE MINUS \
    OPEN OUTPUT PIVOT PREWHERE SAMPLE SEMI SETTINGS SORT START UNPIVOT VIEW";
const CLAUSES: &str = "SELECT FROM WHERE GROUP HAVING WINDOW ORDER LIMIT AS";

/// A place in a statement. Tokens are in upper case and keep their quotes, so no string equals a keyword.
pub struct Place<'a> {
    pub before: &'a str,
    /// This token and those after it.
    pub rest: &'a [&'a str],
    /// The token before the innermost open parenthesis.
    pub inside: &'a str,
    /// The keyword that began the present clause within those parentheses.
    pub clause: &'a str,
}

pub enum StandIn {
    /// The word is an ordinary name here.
    Name,
    /// The parser sees this symbol or keyword instead.
    Like(&'static str),
    /// So many tokens, which name no table, column or function, are hidden from the parser.
    Skip(usize),
    /// The same, where the result would be no different without them.
    Ignored(usize),
    /// So many tokens become one name that nobody can type, which the resolver knows.
    Word(usize, &'static str),
    /// Syntax that the resolver cannot follow and the parser might misread: its name, and what to write instead.
    Refused(&'static str, &'static str),
}

impl StandIn {
    /// Several table functions side by side.
    pub const ROWS_FROM: &str = "ROWS FROM";
    /// The star of `(value).*`.
    pub const ALL_FIELDS: &str = "*";
}

/// Returns whether the tree will say something else than the text does.
pub fn substitute(tokens: &mut [TokenWithSpan], dialect: &Dialect) -> Result<bool> {
    let mut tokens: Vec<_> = tokens
        .iter_mut()
        .map(|token| &mut token.token)
        .filter(|t| !matches!(t, Token::Whitespace(_)))
        .collect();
    let spelled: Vec<_> = tokens.iter().map(|token| token.to_string().to_ascii_uppercase()).collect();
    let spelled: Vec<_> = spelled.iter().map(String::as_str).collect();
    let (mut open, mut differs, mut at) = (vec![("", "")], false, 1);
    while at < tokens.len() {
        let before = spelled[at - 1];
        match (before, open.len()) {
            ("(", _) => open.push((at.checked_sub(2).map_or("", |call| spelled[call]), "")),
            (")", 2..) => drop(open.pop()),
            (_, depth) if has(CLAUSES, before) => open[depth - 1].1 = before,
            _ => {}
        }
        let (inside, clause) = open[open.len() - 1];
        let place = Place { before, rest: &spelled[at..], inside, clause };
        let found = (before != ".").then(|| (dialect.stand_in)(&place).or_else(|| everywhere(&place)));
        let found = found.flatten();
        differs |= found.as_ref().is_some_and(|found| !matches!(found, StandIn::Name | StandIn::Ignored(_)));
        let hidden = match found {
            None => 0..0,
            Some(StandIn::Refused(what, remedy)) => return Err(refused(what, remedy)),
            Some(StandIn::Name) => {
                if let Token::Word(word) = &mut *tokens[at] {
                    word.keyword = Keyword::NoKeyword;
                }
                0..0
            }
            Some(StandIn::Like(other)) => {
                *tokens[at] = match other {
                    "%" => Token::Mod,
                    "-" => Token::Minus,
                    keyword => Token::make_keyword(keyword),
                };
                0..0
            }
            Some(StandIn::Skip(count) | StandIn::Ignored(count)) => at..at + count,
            Some(StandIn::Word(count, name)) => {
                let last = at + count - 1;
                let word = Word { value: name.into(), quote_style: None, keyword: Keyword::NoKeyword };
                *tokens[last] = Token::Word(word);
                // The dot of `.*` stays.
                if name == StandIn::ALL_FIELDS { 0..0 } else { at..last }
            }
        };
        tokens[hidden].iter_mut().for_each(|token| **token = Token::Whitespace(Whitespace::Space));
        at += 1;
    }
    Ok(differs)
}

fn everywhere(place: &Place) -> Option<StandIn> {
    let next = place.rest.get(1).copied().unwrap_or_default();
    let is_name = match place.rest {
        ["EXCLUDE", what @ ..] if matches!(place.before, "ROW" | "PRECEDING" | "FOLLOWING") => {
            return match what {
                ["CURRENT", "ROW", ")", ..] | ["NO", "OTHERS", ")", ..] => Some(StandIn::Skip(3)),
                ["GROUP" | "TIES", ")", ..] => Some(StandIn::Skip(2)),
                _ => None,
            };
        }
        // `TOP 5` stays a keyword, to be refused with advice.
        ["TOP", ..] => !next.starts_with(|c: char| c.is_ascii_digit() || c == '('),
        ["TRIM" | "CUBE" | "ROLLUP" | "EXISTS", ..] => next != "(" && place.before != "WITH",
        ["FORMAT", ..] => next != "JSON",
        [word, ..] => has(FOREIGN_KEYWORDS, word),
        [] => false,
    };
    is_name.then_some(StandIn::Name)
}

impl Place<'_> {
    /// For engines whose `INTERVAL` takes a string, and so can also be a name.
    pub fn is_interval_as_name(&self) -> bool {
        let next = self.rest.get(1).copied().unwrap_or_default();
        self.rest[0] == "INTERVAL" && !next.ends_with(['\'', '(']) && !matches!(self.before, "::" | "AS")
    }
}
