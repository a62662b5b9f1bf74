//! Turns SQL into text that the parser and the server must split alike, whatever the server's settings: no
//! comments, and no string whose end depends on what a backslash means.

use std::ops::Range;

use tablekeep_domain::Result;

use crate::refusal::{not_a_read, refused, too_large, unreadable, variable};
use crate::{MAX_LENGTH, MAX_NESTING, Text};

#[derive(Default)]
pub struct Clean {
    pub text: String,
    /// Every string and quoted name.
    pub quoted: Vec<Range<usize>>,
    /// Where the strings start that were written in double quotes.
    pub double_quoted: Vec<usize>,
}

pub fn clean(sql: &str, rules: &Text) -> Result<Clean> {
    if sql.len() > MAX_LENGTH {
        return Err(too_large(format!("is longer than {MAX_LENGTH} bytes")));
    }
    if sql.contains('\0') {
        return Err(unreadable("it holds a NUL character"));
    }
    let mut lexer =
        Lexer { rest: sql.trim_start_matches('\u{feff}'), rules, depth: 0, out: Clean::default() };
    while let Some(next) = lexer.rest.chars().next() {
        lexer.step(next)?;
    }
    let mut out = lexer.out;
    out.text.truncate(out.text.trim_end_matches(|c: char| c == ';' || c.is_whitespace()).len());
    Ok(out)
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$') || !(c.is_ascii() || c.is_whitespace())
}

struct Lexer<'a> {
    rest: &'a str,
    rules: &'a Text,
    depth: usize,
    out: Clean,
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()))
    }

    fn step(&mut self, next: char) -> Result<()> {
        let rules = self.rules;
        if let Some((_, close)) = rules.name_quotes.iter().find(|(open, _)| *open == next) {
            return self.quoted_name(next, *close);
        }
        match next {
            '-' if self.rest.starts_with("--") => {
                if rules.dashes_need_a_space && self.rest[2..].starts_with(|c| c > ' ') {
                    self.take(1);
                    self.out.text.push_str("- ");
                } else {
                    self.line_comment();
                }
            }
            '#' if rules.hash_starts_comment => self.line_comment(),
            '/' if self.rest.starts_with("/*") => self.block_comment()?,
            '\'' => self.string(next, rules.backslash_escapes)?,
            '"' if rules.double_quotes_make_strings => self.string(next, rules.backslash_escapes)?,
            '$' if rules.prefixed_strings => self.dollar_string()?,
            _ if rules.variable_marks.contains(next) => return Err(variable()),
            _ if rules.stray_symbols.contains(next) => {
                return Err(unreadable(format!("{next} stands outside a string")));
            }
            '0'..='9' => self.number()?,
            _ if is_word_part(next) => self.word()?,
            _ => self.symbol(next)?,
        }
        Ok(())
    }

    fn symbol(&mut self, symbol: char) -> Result<()> {
        self.take(symbol.len_utf8());
        match symbol {
            '(' | '[' | '{' => self.depth += 1,
            ')' | ']' | '}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if self.depth > MAX_NESTING {
            return Err(too_large(format!("nests more than {MAX_NESTING} parentheses")));
        }
        // A no-break space is a space to the parser and a letter to the servers.
        let odd_space = (symbol.is_whitespace() || symbol.is_control()) && !matches!(symbol, '\n' | '\t');
        self.out.text.push(if odd_space { ' ' } else { symbol });
        Ok(())
    }

    fn line_comment(&mut self) {
        let return_ends_it = self.rules.return_ends_comment;
        self.take_while(|c| c != '\n' && !(return_ends_it && c == '\r'));
    }

    fn block_comment(&mut self) -> Result<()> {
        self.take(2);
        if self.rules.executable_comments.iter().any(|mark| self.rest.starts_with(mark)) {
            return Err(refused("An executable comment or optimizer hint", "Remove it."));
        }
        let mut open = 1;
        while open > 0 {
            let next = self.rest.chars().next().ok_or_else(|| unreadable("a comment is not closed"))?;
            if self.rest.starts_with("*/") {
                open -= 1;
                self.take(2);
            } else if self.rules.comments_nest && self.rest.starts_with("/*") {
                open += 1;
                self.take(2);
            } else {
                self.take(next.len_utf8());
            }
        }
        self.out.text.push(' ');
        Ok(())
    }

    fn word(&mut self) -> Result<()> {
        let word = self.take_while(is_word_part);
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if self.rules.prefixed_strings && is("e") && self.rest.starts_with('\'') {
            return self.string('\'', true);
        }
        if self.rules.prefixed_strings
            && is("u")
            && (self.rest.starts_with("&'") || self.rest.starts_with("&\""))
        {
            return Err(refused("A U& escape", "Write the characters themselves."));
        }
        // Reserved on every engine, so neither is ever a bare name, whatever the parser makes of it.
        if is("into") {
            return Err(not_a_read("INTO"));
        }
        if is("table") {
            return Err(refused(
                "The keyword TABLE",
                "Send one SELECT query, and quote a name spelled that way.",
            ));
        }
        self.out.text.push_str(word);
        Ok(())
    }

    /// Servers read `1e0from` as a number and a keyword, where the parser may see one name.
    fn number(&mut self) -> Result<()> {
        let start = self.rest;
        let underscores = self.rules.underscores_in_numbers;
        let digit = |c: char| c.is_ascii_digit() || (underscores && c == '_');
        if self.rest.starts_with("0x") {
            self.take(2);
            self.take_while(|c| c.is_ascii_hexdigit());
        } else {
            self.take_while(|c| digit(c) || c == '.');
            let exponent =
                self.rest.strip_prefix(['e', 'E']).map(|e| e.strip_prefix(['+', '-']).unwrap_or(e));
            if let Some(digits) = exponent.filter(|digits| digits.starts_with(|c: char| c.is_ascii_digit())) {
                self.rest = digits.trim_start_matches(digit);
            }
        }
        let junk = self.take_while(is_word_part);
        let number = &start[..start.len() - self.rest.len()];
        if !junk.is_empty() {
            return Err(unreadable(format!(
                "{number} needs a space after the number, or quotes if it is a name"
            )));
        }
        self.out.text.push_str(number);
        Ok(())
    }

    fn quoted_name(&mut self, open: char, close: char) -> Result<()> {
        let mut end = 0;
        loop {
            end += 2 + self.rest[end + 1..]
                .find(close)
                .ok_or_else(|| unreadable("a quoted name is not closed"))?;
            if open != close || !self.rest[end..].starts_with(close) {
                break;
            }
        }
        let name = self.take(end);
        self.push_quoted(name);
        Ok(())
    }

    fn string(&mut self, quote: char, escapes: bool) -> Result<()> {
        let unclosed = || unreadable("a string is not closed");
        let mut chars = self.rest[1..].chars();
        let mut body = String::new();
        loop {
            match chars.next().ok_or_else(unclosed)? {
                '\\' if escapes => match chars.next().ok_or_else(unclosed)? {
                    escaped if escaped == '\'' || escaped == quote => body.push(escaped),
                    escaped => body.extend(['\\', escaped]),
                },
                c if c != quote => body.push(c),
                _ if chars.as_str().starts_with(quote) => body.extend(chars.next()),
                _ => break,
            }
        }
        self.rest = chars.as_str();
        let start = self.push_string(&body, escapes, quote == '"')?;
        self.out.double_quoted.extend((quote == '"').then_some(start));
        Ok(())
    }

    fn dollar_string(&mut self) -> Result<()> {
        let tag = self.rest[1..].find(|c| c == '$' || !is_word_part(c)).ok_or_else(variable)?;
        if !self.rest[1 + tag..].starts_with('$') || self.rest[1..].starts_with(|c: char| c.is_ascii_digit())
        {
            return Err(variable());
        }
        let delimiter = self.take(tag + 2);
        let (body, rest) =
            self.rest.split_once(delimiter).ok_or_else(|| unreadable("a string is not closed"))?;
        self.rest = rest;
        self.push_string(body, false, true).map(drop)
    }

    /// Returns where the string starts. `escaped` says that the body's backslashes are escapes.
    fn push_string(&mut self, body: &str, escaped: bool, requoted: bool) -> Result<usize> {
        if self.rules.prefixed_strings && self.out.text.trim_end().ends_with('\'') {
            return Err(refused("A string directly after another", "Join them with ||."));
        }
        let body = body.replace('\'', "''");
        // E'' means the same whether or not standard_conforming_strings is on.
        let as_escaped = self.rules.prefixed_strings && body.contains('\\');
        let literal = match (as_escaped, escaped) {
            (true, true) => format!("E'{body}'"),
            (true, false) => format!("E'{}'", body.replace('\\', "\\\\")),
            (false, _) => format!("'{body}'"),
        };
        if self
            .out
            .text
            .ends_with(|c| c == '\'' || ((as_escaped || requoted) && (c == '&' || is_word_part(c))))
        {
            self.out.text.push(' ');
        }
        Ok(self.push_quoted(&literal))
    }

    fn push_quoted(&mut self, quoted: &str) -> usize {
        let start = self.out.text.len();
        self.out.text.push_str(quoted);
        self.out.quoted.push(start..self.out.text.len());
        start
    }
}
