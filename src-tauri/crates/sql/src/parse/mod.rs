//! The parsed query and its text.

mod from_first;
mod lexer;
mod stand_ins;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use sqlparser::ast::{Function, Query, SelectItem, SetExpr, Spanned, Values};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan, Tokenizer, Whitespace};
use tablekeep_domain::Result;

use self::lexer::{Clean, clean};
pub use self::stand_ins::{Place, StandIn};
use crate::refusal::{not_a_read, refused, too_large, unreadable};
use crate::{Dialect, MAX_NESTING, with_deep_stack};

/// Exactly one query that only reads.
pub struct Statement {
    pub dialect: &'static Dialect,
    pub(crate) query: Box<Query>,
    /// Printing a part of the tree gives SQL that means what was written.
    pub prints_faithfully: bool,
    clean: Clean,
    tokens: Vec<TokenWithSpan>,
    /// For each line, the byte at which each character starts.
    offsets: Vec<Vec<usize>>,
}

fn parser(dialect: &Dialect, tokens: &[TokenWithSpan]) -> Parser<'static> {
    Parser::new(dialect.grammar)
        .with_recursion_limit(MAX_NESTING * 4)
        .with_tokens_with_locations(tokens.to_vec())
}

fn keyword(token: &Token) -> Keyword {
    match token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

fn parse_query(dialect: &Dialect, tokens: &[TokenWithSpan]) -> Result<Box<Query>> {
    if tokens.iter().any(|token| token.token == Token::SemiColon) {
        return Err(not_a_read("More than one statement"));
    }
    let mut parser = parser(dialect, tokens);
    match parser.peek_token().token {
        Token::EOF => return Err(unreadable("it is empty")),
        Token::LParen => {}
        first if matches!(keyword(&first), Keyword::SELECT | Keyword::WITH | Keyword::VALUES) => {}
        first if keyword(&first) == Keyword::FROM && dialect.extensions.from_first => {}
        first => return Err(not_a_read(format!("A statement that starts with {first}"))),
    }
    let query = parser.parse_query().and_then(|query| parser.expect_token(&Token::EOF).map(|_| query));
    query.map_err(|error| match error {
        ParserError::RecursionLimitExceeded => too_large("is nested too deeply"),
        // The rest of this message is the parser's own notation.
        ParserError::ParserError(cause) if cause.starts_with("No infix parser") => {
            refused("One of its operators", "Write the function that does the same.")
        }
        ParserError::ParserError(cause) | ParserError::TokenizerError(cause) => unreadable(cause),
    })
}

impl Statement {
    /// Every error is worded for the model that wrote the SQL.
    pub fn parse(sql: &str, dialect: &'static Dialect) -> Result<Self> {
        Self::parse_from(sql, dialect, |_| 0)
    }

    /// A view's query, with or without its `CREATE VIEW … AS`.
    pub fn parse_view(sql: &str, dialect: &'static Dialect) -> Result<Self> {
        Self::parse_from(sql, dialect, |tokens| {
            let mut keywords = tokens.iter().map(|token| keyword(&token.token)).peekable();
            let creates = keywords.peek() == Some(&Keyword::CREATE);
            keywords.position(|word| creates && word == Keyword::AS).map_or(0, |at| at + 1)
        })
    }

    fn parse_from(
        sql: &str,
        dialect: &'static Dialect,
        start: fn(&[TokenWithSpan]) -> usize,
    ) -> Result<Self> {
        let clean = clean(sql, &dialect.text)?;
        let mut tokens =
            Tokenizer::new(dialect.grammar, &clean.text).tokenize_with_location().map_err(unreadable)?;
        // The printer leaves a backslash single, and takes two quotes in a row for one that is already escaped.
        let is_escaped =
            clean.text.contains("''''") || dialect.text.backslash_escapes && clean.text.contains('\\');
        let prints_faithfully = !stand_ins::substitute(&mut tokens, dialect)? && !is_escaped;
        let start = start(&tokens);
        if dialect.extensions.from_first {
            let mut query = tokens.split_off(start);
            from_first::add_select_lists(&mut query);
            tokens.extend(query);
        }
        let mut offsets = vec![vec![0]];
        for (at, c) in clean.text.char_indices() {
            match offsets.last_mut() {
                Some(line) if c != '\n' => line.push(at + c.len_utf8()),
                _ => offsets.push(vec![at + 1]),
            }
        }
        let query = with_deep_stack(|| parse_query(dialect, &tokens[start..]))?;
        let statement = Self { dialect, query, prints_faithfully, clean, tokens, offsets };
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

    /// A SELECT that the parser took for a name, or that the resolver never reached, would run unchecked.
    pub(crate) fn require_seen(&self, selects: &HashSet<Location>) -> Result<()> {
        let unseen = |token: &&TokenWithSpan| {
            keyword(&token.token) == Keyword::SELECT && !selects.contains(&token.span.start)
        };
        match self.tokens.iter().find(unseen) {
            Some(token) => Err(unreadable(format!("SELECT is out of place{}", token.span.start))),
            None => Ok(()),
        }
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    /// Where a call is written, up to the parenthesis that closes its arguments.
    pub fn range_of_call(&self, call: &Function) -> Range<usize> {
        let start = call.name.span().start;
        let mut depth = 0;
        let closes = |token: &&TokenWithSpan| {
            depth += i32::from(token.token == Token::LParen) - i32::from(token.token == Token::RParen);
            token.token == Token::RParen && depth == 0
        };
        let end =
            self.tokens[self.tokens.partition_point(|token| token.span.start <= start)..].iter().find(closes);
        self.range(Span::new(start, end.map_or(start, |end| end.span.end)))
    }

    /// The statement without its comments, and with every string in one form.
    pub fn text(&self) -> &str {
        &self.clean.text
    }

    pub(crate) fn range(&self, span: Span) -> Range<usize> {
        let offset = |at: Location| {
            let line = self.offsets.get((at.line as usize).checked_sub(1)?)?;
            line.get((at.column as usize).checked_sub(1)?).copied()
        };
        offset(span.start).unwrap_or(0)..offset(span.end).unwrap_or(0)
    }

    pub(crate) fn was_double_quoted(&self, span: Span) -> bool {
        self.clean.double_quoted.binary_search(&self.range(span).start).is_ok()
    }

    /// Where the result's columns without an alias are written. The tree's own spans leave out parentheses.
    pub(crate) fn unaliased_items(&self) -> Vec<Range<usize>> {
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
        let mut parser = parser(self.dialect, &self.tokens[after..]);
        let modifiers = [Keyword::ALL, Keyword::DISTINCT, Keyword::DISTINCTROW, Keyword::STRAIGHT_JOIN];
        while parser.parse_one_of_keywords(&modifiers).is_some() {}
        let mut items = Vec::new();
        for expected in &select.projection {
            let start = parser.peek_token().span;
            if with_deep_stack(|| parser.parse_select_item().ok().as_ref() != Some(expected)) {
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

impl Drop for Statement {
    fn drop(&mut self) {
        let nothing = SetExpr::Values(Values { explicit_row: false, value_keyword: false, rows: Vec::new() });
        let Query { with, body, order_by, limit_clause, fetch, .. } = &mut *self.query;
        let body = std::mem::replace(&mut **body, nothing);
        let parts = (with.take(), body, order_by.take(), limit_clause.take(), fetch.take());
        with_deep_stack(|| drop(parts));
    }
}
