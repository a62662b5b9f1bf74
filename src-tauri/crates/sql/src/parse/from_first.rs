//! A query that starts with `FROM` and has no select list. The parser reads no clause after such a `FROM`, so it is
//! shown the `SELECT *` that is meant; the text is unchanged.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::keyword;

/// How far a query has come within one pair of parentheses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Start,
    With,
    /// After the `FROM` at this place, with no `SELECT` so far.
    From(usize),
    Other,
}

pub fn add_select_lists(tokens: &mut Vec<TokenWithSpan>) {
    let (mut stage, mut outer, mut ended) = (Stage::Start, Vec::new(), Vec::new());
    let mut before = Keyword::NoKeyword;
    for (at, token) in tokens.iter().enumerate().filter(|(_, t)| !matches!(t.token, Token::Whitespace(_))) {
        let word = keyword(&token.token);
        stage = match (&token.token, word, stage) {
            (Token::LParen, ..) => {
                outer.push(if stage == Stage::Start { Stage::Other } else { stage });
                if before == Keyword::TRIM { Stage::Other } else { Stage::Start }
            }
            (Token::RParen, ..) => {
                ended.push(stage);
                outer.pop().unwrap_or(Stage::Other)
            }
            (_, Keyword::UNION | Keyword::INTERSECT | Keyword::EXCEPT, _) => {
                ended.push(stage);
                Stage::Start
            }
            (_, Keyword::SELECT | Keyword::VALUES, _) => Stage::Other,
            (_, Keyword::FROM, Stage::Start | Stage::With) => Stage::From(at),
            (_, Keyword::WITH, Stage::Start) => Stage::With,
            (_, Keyword::ALL | Keyword::DISTINCT | Keyword::BY | Keyword::NAME, Stage::Start)
                if before != Keyword::NoKeyword =>
            {
                Stage::Start
            }
            (_, _, Stage::Start) => Stage::Other,
            _ => stage,
        };
        before = word;
    }
    ended.push(stage);
    let mut bare = vec![false; tokens.len()];
    for stage in ended {
        if let Stage::From(at) = stage {
            bare[at] = true;
        }
    }
    for (token, is_bare) in std::mem::take(tokens).into_iter().zip(bare) {
        if is_bare {
            tokens.extend(
                [Token::make_keyword("SELECT"), Token::Mul].map(|new| TokenWithSpan::new(new, token.span)),
            );
        }
        tokens.push(token);
    }
}
