//! The parser has no grammar for Trino. This is standard SQL with Trino's lambdas and nested types.

use std::any::TypeId;

use sqlparser::ast::{DataType, Ident, ObjectName, TypeModifier};
use sqlparser::dialect::{Dialect, PostgreSqlDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

#[derive(Debug)]
pub(crate) struct Grammar;

macro_rules! supports {
    ($($feature:ident)*) => {$(
        fn $feature(&self) -> bool {
            true
        }
    )*};
}

impl Dialect for Grammar {
    /// The parser takes `UNNEST` in `FROM` only from the few grammars that it knows by type.
    fn dialect(&self) -> TypeId {
        TypeId::of::<PostgreSqlDialect>()
    }

    fn is_delimited_identifier_start(&self, c: char) -> bool {
        c == '"'
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_ascii_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_ascii_alphanumeric() || c == '_'
    }

    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        PostgreSqlDialect {}.is_reserved_for_identifier(keyword)
    }

    supports! {
        supports_lambda_functions
        supports_filter_during_aggregation
        supports_group_by_expr
        supports_within_after_array_aggregation
        supports_numeric_literal_underscores
        supports_window_clause_named_window_reference
        supports_comma_separated_trim
        allow_extract_custom
    }

    fn parse_data_type(&self, parser: &mut Parser) -> Option<Result<DataType, ParserError>> {
        let [Token::Word(word), Token::LParen] = parser.peek_tokens::<2>() else { return None };
        matches!(word.keyword, Keyword::ARRAY | Keyword::MAP | Keyword::ROW).then(|| {
            parser.advance_token();
            parser.advance_token();
            let members = TypeModifier::Identifier(Ident::new(members(parser)?));
            Ok(DataType::Custom(ObjectName::from(vec![Ident::new(word.value)]), vec![members]))
        })
    }
}

/// The text up to the closing parenthesis. It names only fields and types, which the server checks.
fn members(parser: &mut Parser) -> Result<String, ParserError> {
    let (mut tokens, mut depth) = (Vec::new(), 0);
    loop {
        let next = parser.next_token();
        match next.token {
            Token::RParen if depth == 0 => return Ok(tokens.join(" ")),
            Token::RParen => depth -= 1,
            Token::LParen => depth += 1,
            Token::Word(_) | Token::Number(..) | Token::Comma => {}
            _ => return parser.expected("a type", next),
        }
        tokens.push(next.token.to_string());
    }
}
