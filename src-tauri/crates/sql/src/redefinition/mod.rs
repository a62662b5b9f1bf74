//! Whether two texts of a view are the same query, and how they differ.

mod diff;
mod plain;
mod shown;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer};

pub use self::diff::view_diff;
use crate::{Dialect, Statement};

struct Piece {
    token: Token,
    /// A word as the engine compares it, and anything else as it is written.
    key: String,
    follows_space: bool,
}

impl Piece {
    fn keyword(&self) -> Keyword {
        if let Token::Word(word) = &self.token { word.keyword } else { Keyword::NoKeyword }
    }

    /// SQLite takes a name in double quotes for a string when no column has it.
    fn may_be_string(&self) -> Option<&str> {
        let Token::Word(word) = &self.token else { return None };
        (word.quote_style == Some('"')).then_some(&word.value)
    }
}

/// The query's tokens, without comments and without any `CREATE VIEW … AS`.
fn pieces(sql: &str, dialect: &Dialect) -> Vec<Piece> {
    let tokens = Tokenizer::new(dialect.grammar, sql).with_unescape(false).tokenize().unwrap_or_else(|_| {
        // Nothing tells its strings from its words, so every one of them is taken for a string.
        sql.split_whitespace().map(|word| Token::SingleQuotedString(word.to_owned())).collect()
    });
    let (mut pieces, mut follows_space) = (Vec::<Piece>::new(), false);
    for token in tokens {
        let key = match &token {
            Token::Whitespace(_) | Token::SemiColon => {
                follows_space = true;
                continue;
            }
            Token::Word(word) if word.quote_style.is_some() => (dialect.names.compared_as)(&word.value),
            Token::Word(word) => (dialect.names.compared_as)(&word.value.to_ascii_lowercase()),
            other => other.to_string(),
        };
        pieces.push(Piece { token, key, follows_space: std::mem::take(&mut follows_space) });
    }
    if pieces.first().is_some_and(|first| first.keyword() == Keyword::CREATE)
        && let Some(end) = pieces.iter().position(|piece| piece.keyword() == Keyword::AS)
    {
        pieces.drain(..=end);
    }
    pieces
}

/// Layout, comments, letter case, quotes, aliases of tables and needless parentheses or words do not count. Nor do
/// `renames`, each a name before and after, which an engine writes into its views by itself.
pub fn is_same_view(
    before: &str,
    after: &str,
    dialect: &'static Dialect,
    renames: &[(String, String)],
) -> bool {
    let fold = dialect.names.compared_as;
    let is_same = |(old, new): (&Piece, &Piece)| {
        old.key == new.key && old.may_be_string().zip(new.may_be_string()).is_none_or(|(old, new)| old == new)
            || matches!(old.token, Token::Word(_))
                && renames.iter().any(|(from, to)| fold(from) == old.key && fold(to) == new.key)
    };
    let are_same = |before: &str, after: &str| {
        let [old, new] = [before, after].map(|sql| {
            let mut pieces = pieces(sql, dialect);
            pieces.retain(|piece| {
                !matches!(piece.keyword(), Keyword::AS | Keyword::INNER | Keyword::OUTER | Keyword::ASC)
            });
            pieces
        });
        old.len() == new.len() && old.iter().zip(&new).all(is_same)
    };
    let plain = |sql| {
        Statement::parse_view(sql, dialect)
            .ok()
            .filter(|view| view.prints_faithfully)
            .map(|view| plain::print(&view))
    };
    are_same(before, after) || plain(before).zip(plain(after)).is_some_and(|(old, new)| are_same(&old, &new))
}
