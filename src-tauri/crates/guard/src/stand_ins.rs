//! Harmless syntax that the parser lacks. It is shown a token of the same kind instead; the text is unchanged.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Whitespace};
use tablekeep_domain::Engine::{self, Mysql, Postgres, Sqlite};

const MYSQL_COMPOUND_UNITS: &str = "YEAR_MONTH DAY_HOUR DAY_MINUTE DAY_SECOND DAY_MICROSECOND HOUR_MINUTE \
    HOUR_SECOND HOUR_MICROSECOND MINUTE_SECOND MINUTE_MICROSECOND SECOND_MICROSECOND";

const FOREIGN_KEYWORDS: &str = "ANTI ASOF CLUSTER CONNECT DISTRIBUTE GLOBAL MATCH_CONDITION MATCH_RECOGNIZE MINUS \
    OPEN OUTPUT PIVOT PREWHERE SAMPLE SEMI SETTINGS SORT START UNPIVOT VIEW";

pub fn substitute(tokens: &mut [TokenWithSpan], engine: Engine) {
    let mut tokens: Vec<_> = tokens
        .iter_mut()
        .map(|token| &mut token.token)
        .filter(|t| !matches!(t, Token::Whitespace(_)))
        .collect();
    // With its quotes, so that a quoted name or a string equals no keyword.
    let spelled: Vec<_> = tokens.iter().map(|token| token.to_string().to_ascii_uppercase()).collect();
    let spelled: Vec<_> = spelled.iter().map(String::as_str).collect();
    for at in 1..tokens.len() {
        let (before, rest) = (spelled[at - 1], &spelled[at..]);
        if before == "." {
            continue;
        }
        if is_name(engine, before, rest)
            && let Token::Word(word) = &mut *tokens[at]
        {
            word.keyword = Keyword::NoKeyword;
        }
        match (engine, rest) {
            (Mysql, ["MOD", next, ..]) if *next != "(" => *tokens[at] = Token::Mod,
            (Mysql, ["!", ..]) => *tokens[at] = Token::Minus,
            (Mysql, [unit, ..]) if MYSQL_COMPOUND_UNITS.split(' ').any(|known| known == *unit) => {
                *tokens[at] = Token::make_keyword("DAY");
            }
            (Postgres | Sqlite, ["ISNULL", ..]) => *tokens[at] = Token::make_keyword("NOTNULL"),
            _ => {}
        }
        for token in &mut tokens[at..at + skippable(engine, before, rest)] {
            **token = Token::Whitespace(Whitespace::Space);
        }
    }
}

/// Whether a word that the parser takes for a keyword is, in this place, an ordinary name to the engine.
fn is_name(engine: Engine, before: &str, rest: &[&str]) -> bool {
    let next = rest.get(1).copied().unwrap_or_default();
    match rest[0] {
        // `TOP 5` stays a keyword, to be refused with advice.
        "TOP" => !next.starts_with(|c: char| c.is_ascii_digit() || c == '('),
        "TRIM" | "CUBE" | "ROLLUP" | "EXISTS" => next != "(" && before != "WITH",
        "INTERVAL" => engine != Mysql && !next.ends_with(['\'', '(']) && !matches!(before, "::" | "AS"),
        "FORMAT" => next != "JSON",
        word => FOREIGN_KEYWORDS.split_whitespace().any(|foreign| foreign == word),
    }
}

/// How many words here neither name a table, a column or a function, nor change where a value comes from.
fn skippable(engine: Engine, before: &str, rest: &[&str]) -> usize {
    match (engine, before, rest) {
        (Sqlite, "AS", ["MATERIALIZED", "(", ..]) | (Sqlite, _, ["NOT", "GLOB", ..]) => 1,
        (Sqlite, "AS", ["NOT", "MATERIALIZED", "(", ..]) => 2,
        (Postgres, "BETWEEN", ["SYMMETRIC", ..]) => 1,
        (Mysql, "CHAR" | ")", ["CHARACTER", "SET", _, ")", ..]) => 3,
        (_, "ROW" | "PRECEDING" | "FOLLOWING", ["EXCLUDE", what @ ..]) => match what {
            ["CURRENT", "ROW", ")", ..] | ["NO", "OTHERS", ")", ..] => 3,
            ["GROUP" | "TIES", ")", ..] => 2,
            _ => 0,
        },
        _ => 0,
    }
}
