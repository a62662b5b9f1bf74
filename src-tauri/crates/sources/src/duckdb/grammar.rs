//! The parser's own grammar for DuckDB lacks `RENAME` and `E'…'`, reads `count_if(a = 1)` as a named argument, and
//! takes `doc -> 'key'` for a lambda.

use std::any::TypeId;

use sqlparser::ast::Expr;
use sqlparser::dialect::{Dialect, DuckDbDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

#[derive(Debug)]
pub(super) struct Grammar;

macro_rules! yes {
    ($($question:ident)*) => {$(
        fn $question(&self) -> bool {
            true
        }
    )*};
}

impl Dialect for Grammar {
    fn dialect(&self) -> TypeId {
        TypeId::of::<DuckDbDialect>()
    }

    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || matches!(c, '_' | '$')
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        let is_key = |token: &Token| matches!(token, Token::SingleQuotedString(_) | Token::Number(..));
        match parser.peek_tokens::<3>() {
            [Token::Word(word), Token::Arrow, key] if word.keyword != Keyword::NULL && is_key(&key) => {
                Some(parser.parse_identifier().map(Expr::Identifier))
            }
            [Token::EscapedStringLiteral(_), ..] => Some(parser.parse_value().map(Expr::Value)),
            _ => None,
        }
    }

    yes! {
        support_map_literal_syntax allow_extract_custom allow_extract_single_quotes
        supports_cte_materialization supports_trailing_commas
        supports_filter_during_aggregation supports_group_by_expr
        supports_bitwise_shift_operators supports_tilde_like_match_operator
        supports_aggregate_order_by_with_empty_args supports_comparison_in_between_low_bound
        supports_named_fn_args_with_assignment_operator supports_dictionary_syntax
        supports_lambda_functions supports_array_typedef_with_brackets
        supports_from_first_select supports_order_by_all
        supports_select_wildcard_exclude supports_select_wildcard_replace
        supports_select_wildcard_rename supports_notnull_operator
        supports_comma_separated_trim supports_numeric_literal_underscores
        supports_nested_comments supports_string_escape_constant
        supports_window_function_null_treatment_arg
    }
}
