//! The parsed query and its text. The SQL that runs is this text with names replaced in place, because printing
//! the tree would respell expressions, and two engines name result columns by their spelling.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use sqlparser::ast::{Query, SelectItem, SetExpr};
use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer, Whitespace};
use tablekeep_domain::{Engine, Result};

use crate::MAX_NESTING;
use crate::refusal::{not_a_read, too_large, unreadable};
use crate::stand_ins::substitute;
use crate::text::{Clean, clean};

/// Replacements by the byte where they start: where each ends, and its new text.
pub type Edits = BTreeMap<usize, (usize, String)>;

const LONGEST_MYSQL_ALIAS: usize = 255;

pub struct Statement {
    pub query: Box<Query>,
    engine: Engine,
    clean: Clean,
    tokens: Vec<TokenWithSpan>,
    /// For each line, the byte at which each character starts.
    offsets: Vec<Vec<usize>>,
}

fn dialect(engine: Engine) -> &'static dyn Dialect {
    match engine {
        Engine::Postgres => &PostgreSqlDialect {},
        Engine::Mysql => &MySqlDialect {},
        Engine::Sqlite => &SQLiteDialect {},
    }
}

fn parser(engine: Engine, tokens: &[TokenWithSpan]) -> Parser<'static> {
    Parser::new(dialect(engine))
        .with_recursion_limit(MAX_NESTING * 4)
        .with_tokens_with_locations(tokens.to_vec())
}

fn keyword(token: &Token) -> Keyword {
    match token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

fn parse_query(engine: Engine, tokens: &[TokenWithSpan]) -> Result<Box<Query>> {
    if tokens.iter().any(|token| token.token == Token::SemiColon) {
        return Err(not_a_read("More than one statement"));
    }
    let mut parser = parser(engine, tokens);
    match parser.peek_token().token {
        Token::EOF => return Err(unreadable("it is empty")),
        Token::LParen => {}
        first if matches!(keyword(&first), Keyword::SELECT | Keyword::WITH | Keyword::VALUES) => {}
        first => return Err(not_a_read(format!("A statement that starts with {first}"))),
    }
    let query = parser.parse_query().and_then(|query| parser.expect_token(&Token::EOF).map(|_| query));
    query.map_err(|error| match error {
        ParserError::RecursionLimitExceeded => too_large("is nested too deeply"),
        ParserError::ParserError(cause) | ParserError::TokenizerError(cause) => unreadable(cause),
    })
}

impl Statement {
    pub fn parse(sql: &str, engine: Engine) -> Result<Self> {
        Self::parse_from(sql, engine, |_| 0)
    }

    /// SQLite keeps a view's whole `CREATE VIEW … AS`.
    pub fn parse_view(sql: &str, engine: Engine) -> Result<Self> {
        Self::parse_from(sql, engine, |tokens| {
            let mut keywords = tokens.iter().map(|token| keyword(&token.token)).peekable();
            let creates = keywords.peek() == Some(&Keyword::CREATE);
            keywords.position(|word| creates && word == Keyword::AS).map_or(0, |at| at + 1)
        })
    }

    fn parse_from(sql: &str, engine: Engine, start: fn(&[TokenWithSpan]) -> usize) -> Result<Self> {
        let clean = clean(sql, engine)?;
        let mut tokens =
            Tokenizer::new(dialect(engine), &clean.text).tokenize_with_location().map_err(unreadable)?;
        substitute(&mut tokens, engine);
        let mut offsets = vec![vec![0]];
        for (at, c) in clean.text.char_indices() {
            match offsets.last_mut() {
                Some(line) if c != '\n' => line.push(at + c.len_utf8()),
                _ => offsets.push(vec![at + 1]),
            }
        }
        let query = parse_query(engine, &tokens[start(&tokens)..])?;
        let statement = Self { query, engine, clean, tokens, offsets };
        statement.require_same_tokens()?;
        Ok(statement)
    }

    /// The parser must have found the strings that the server will find, and no comment.
    fn require_same_tokens(&self) -> Result<()> {
        let starts: HashMap<_, _> =
            self.tokens.iter().map(|token| self.range(token.span)).map(|at| (at.end, at.start)).collect();
        // A token may begin with one letter more, as in X'00'.
        let found = |at: &Range<usize>| starts.get(&at.end).is_some_and(|s| (*s..=s + 1).contains(&at.start));
        let comment = |token: &TokenWithSpan| {
            use Whitespace::{MultiLineComment, SingleLineComment};
            matches!(token.token, Token::Whitespace(SingleLineComment { .. } | MultiLineComment(_)))
        };
        if self.clean.quoted.iter().all(found) && !self.tokens.iter().any(comment) {
            return Ok(());
        }
        Err(unreadable("its quotes can be read in more than one way"))
    }

    /// A SELECT that the parser took for a name, or that the walk never reached, would run unchecked.
    pub fn require_seen(&self, selects: &HashSet<Location>) -> Result<()> {
        let unseen = |token: &&TokenWithSpan| {
            keyword(&token.token) == Keyword::SELECT && !selects.contains(&token.span.start)
        };
        match self.tokens.iter().find(unseen) {
            Some(token) => Err(unreadable(format!("SELECT is out of place{}", token.span.start))),
            None => Ok(()),
        }
    }

    pub fn words(&self) -> BTreeSet<&str> {
        let words = self.tokens.iter().filter_map(|token| match &token.token {
            Token::Word(word) => Some(word.value.as_str()),
            _ => None,
        });
        words.collect()
    }

    pub fn range(&self, span: Span) -> Range<usize> {
        let offset = |at: Location| {
            let line = self.offsets.get((at.line as usize).checked_sub(1)?)?;
            line.get((at.column as usize).checked_sub(1)?).copied()
        };
        offset(span.start).unwrap_or(0)..offset(span.end).unwrap_or(0)
    }

    pub fn was_double_quoted(&self, span: Span) -> bool {
        self.clean.double_quoted.binary_search(&self.range(span).start).is_ok()
    }

    pub fn rewrite(&self, mut edits: Edits) -> String {
        let text = &self.clean.text;
        if self.engine != Engine::Postgres && !edits.is_empty() {
            // Such a column is named by its text, so it keeps the name that it had before the edit.
            for item in self.unnamed_items() {
                if edits.range(item.clone()).next().is_some() {
                    let mut name = &text[item.clone()];
                    if self.engine == Engine::Mysql {
                        name = name[..name.floor_char_boundary(LONGEST_MYSQL_ALIAS)].trim_end();
                    }
                    edits.insert(item.end, (item.end, format!(" AS {}", self.engine.quote(name))));
                }
            }
        }
        let (mut sql, mut done) = (String::new(), 0);
        for (start, (end, replacement)) in edits {
            sql.extend([&text[done..start], &replacement]);
            if text[end..].starts_with(['"', '`']) {
                sql.push(' ');
            }
            done = end;
        }
        (sql + &text[done..]).trim_start().to_owned()
    }

    /// Where the result's columns without an alias are written. The tree's own spans leave out parentheses.
    fn unnamed_items(&self) -> Vec<Range<usize>> {
        let mut body = &*self.query.body;
        let select = loop {
            body = match body {
                SetExpr::Select(select) => break select,
                SetExpr::Query(query) => &query.body,
                SetExpr::SetOperation { left, .. } => left,
                _ => return Vec::new(),
            }
        };
        let after = self.tokens.partition_point(|token| token.span.start <= select.select_token.0.span.start);
        let mut parser = parser(self.engine, &self.tokens[after..]);
        let modifiers = [Keyword::ALL, Keyword::DISTINCT, Keyword::DISTINCTROW, Keyword::STRAIGHT_JOIN];
        while parser.parse_one_of_keywords(&modifiers).is_some() {}
        let mut items = Vec::new();
        for expected in &select.projection {
            let start = parser.peek_token().span;
            if parser.parse_select_item().ok().as_ref() != Some(expected) {
                break;
            }
            let following = parser.next_token();
            let mut item = self.range(start);
            item.end = if following == Token::EOF {
                self.clean.text.len()
            } else {
                self.range(following.span).start
            };
            item.end = self.clean.text[..item.end].trim_end().len();
            items.extend(matches!(expected, SelectItem::UnnamedExpr(_)).then_some(item));
        }
        items
    }
}
