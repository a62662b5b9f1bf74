//! Trino's SQL.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer};
use tablekeep_sql::{
    BareColumns, Behaviour, COMMON_FUNCTIONS, Columns, Dialect, Extensions, Functions, Names, Place,
    SERVER_FUNCTIONS, SharedColumns, StandIn, Text, Unaliased,
};

use super::grammar::Grammar;

pub static DIALECT: Dialect = Dialect {
    label: "Trino",
    grammar: &Grammar,
    stand_in,
    text: Text {
        name_quotes: &[('"', '"')],
        double_quotes_make_strings: false,
        backslash_escapes: false,
        prefixed_strings: false,
        charset_introducers: false,
        hash_starts_comment: false,
        dashes_need_a_space: false,
        return_ends_comment: true,
        comments_nest: false,
        executable_comments: &[],
        variable_marks: "?$@",
        stray_symbols: "\\{}`&#",
        underscores_in_numbers: true,
    },
    names: Names {
        unquoted_are_lowered: true,
        compared_as: str::to_lowercase,
        tables_match_exactly: false,
        default_schema: None,
        has_catalogs: true,
        of_database: str::to_owned,
        reserved: RESERVED,
        bare_keywords: "nfc nfd nfkc nfkd",
        dummy_table: None,
        ctes_see_each_other: false,
        tables_take_arguments: false,
        single_quoted_aliases: false,
    },
    columns: Columns {
        unaliased: Unaliased::ByFunction,
        of_values: |at| format!("_col{at}"),
        shared: SharedColumns::FirstAsWritten,
        whole_rows: false,
        row_ids: "",
        hidden: "",
    },
    functions: Functions {
        harmless: &[COMMON_FUNCTIONS, SERVER_FUNCTIONS, TAKE_LAMBDAS, FUNCTIONS],
        // A table function can pass any text through to a connector's database.
        harmless_in_from: &[],
        schema: None,
        quoted_may_be_stored: false,
        columns: |_| None,
        types: None,
    },
    behaviour: Behaviour {
        divides_integers_whole: true,
        rounds_decimal_quotients: true,
        nulls_sort_high: false,
        nulls_sort_last: true,
        bare_columns: BareColumns::Refused,
        subquery_takes_first_row: false,
        compares_text_with_number_as_number: false,
        compares_text_with_any_type: false,
        refuses_mixed_types: true,
        keeps_times_as_text: false,
        times_as_numbers: None,
        compares_text_exactly: true,
        month_of: |date| format!("date_format({date}, '%Y-%m')"),
    },
    extensions: Extensions { nested_fields: true, take_lambdas: TAKE_LAMBDAS, ..Extensions::NONE },
};

fn stand_in(place: &Place) -> Option<StandIn> {
    match place.rest {
        // An earlier snapshot may have a personal column under another name.
        ["FOR", "VERSION" | "TIMESTAMP", "AS", "OF", ..] => {
            Some(StandIn::Refused("Reading an earlier snapshot", "Read the table as it is now."))
        }
        // An array of rows would give columns whose names and number only the server knows.
        ["UNNEST", call @ ..] if call.first() == Some(&"(") && !names_its_columns(call) => {
            Some(StandIn::Refused(
                "UNNEST without names for its columns",
                "Write UNNEST(list) AS t(item), with a name for each field of a row, or two for a map.",
            ))
        }
        ["OMIT" | "KEEP", "QUOTES", ")", ..] => Some(StandIn::Skip(2)),
        ["KEY", next, ..] if place.inside == "JSON_OBJECT" && next.starts_with('\'') => Some(
            StandIn::Refused("KEY in json_object", "Write CAST(MAP(keys, values) AS json), or cast a ROW."),
        ),
        ["USER" | "SESSION_USER", ..] => Some(StandIn::Name),
        ["RETURNING", ..] if !place.inside.starts_with("JSON_") => Some(StandIn::Name),
        _ => place.is_interval_as_name().then_some(StandIn::Name),
    }
}

/// `call` starts at its opening parenthesis.
fn names_its_columns(call: &[&str]) -> bool {
    let mut depth = 0;
    let end = call.iter().position(|token| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0
    });
    let rest = end.map_or(&[][..], |end| &call[end + 1..]);
    match rest.strip_prefix(&["WITH", "ORDINALITY"]).unwrap_or(rest) {
        ["AS", _, "(", ..] => true,
        // Unless it is a keyword or a sign, which goes on with the query.
        [name, "(", ..] => {
            let name = name.to_lowercase();
            name.starts_with('"')
                || DIALECT.spell(&name) == name && !["tablesample", "match_recognize"].contains(&&*name)
        }
        _ => false,
    }
}

/// Trino takes `OFFSET` only before `LIMIT`. The other engines, the review's probes and most models put it after.
pub(super) fn with_offset_first(sql: &str) -> Option<String> {
    if !sql.as_bytes().windows(6).any(|word| word.eq_ignore_ascii_case(b"offset")) {
        return None;
    }
    // Unescaped, a string would not be printed as it was written.
    let mut tokens = Tokenizer::new(&Grammar, sql).with_unescape(false).tokenize().ok()?;
    let places: Vec<_> =
        (0..tokens.len()).filter(|at| !matches!(tokens[*at], Token::Whitespace(_))).collect();
    let is = |token: &Token, keyword| matches!(token, Token::Word(word) if word.keyword == keyword);
    let mut is_changed = false;
    for four in places.windows(4) {
        let [limit, most, offset, skipped] = [0, 1, 2, 3].map(|at| &tokens[four[at]]);
        if is(limit, Keyword::LIMIT)
            && is(offset, Keyword::OFFSET)
            && matches!((most, skipped), (Token::Number(..), Token::Number(..)))
        {
            tokens.swap(four[0], four[2]);
            tokens.swap(four[1], four[3]);
            is_changed = true;
        }
    }
    is_changed.then(|| tokens.iter().map(ToString::to_string).collect())
}

const TAKE_LAMBDAS: &str = "transform filter reduce reduce_agg any_match all_match none_match zip_with array_sort \
    map_filter map_zip_with transform_keys transform_values regexp_replace split_to_map";

const FUNCTIONS: &str = "try if typeof rollup cube arbitrary array_agg bool_and bool_or every checksum count_if \
    geometric_mean listagg max_by min_by bitwise_and_agg bitwise_or_agg histogram map_agg map_union multimap_agg \
    approx_distinct approx_most_frequent approx_percentile approx_set merge numeric_histogram qdigest_agg tdigest_agg \
    value_at_quantile values_at_quantiles quantile_at_value corr covar_pop covar_samp kurtosis skewness \
    regr_intercept regr_slope cbrt e log2 truncate width_bucket rand random cosh sinh tanh infinity nan is_finite \
    is_infinite is_nan from_base to_base cosine_similarity normal_cdf inverse_normal_cdf beta_cdf inverse_beta_cdf \
    wilson_interval_lower wilson_interval_upper bitwise_and bitwise_or bitwise_xor bitwise_not bitwise_left_shift \
    bitwise_right_shift codepoint hamming_distance levenshtein_distance luhn_check soundex split split_part \
    split_to_multimap starts_with strpos translate word_stem normalize to_utf8 from_utf8 format_number \
    parse_data_size regexp_count regexp_extract regexp_extract_all regexp_position regexp_split from_base64 \
    to_base64 from_base64url to_base64url from_hex to_hex from_big_endian_64 to_big_endian_64 crc32 sha1 sha256 \
    sha512 xxhash64 murmur3 current_timezone at_timezone with_timezone last_day_of_month from_iso8601_date \
    from_iso8601_timestamp from_iso8601_timestamp_nanos from_unixtime from_unixtime_nanos to_iso8601 \
    to_milliseconds to_unixtime date_trunc date_add date_diff parse_duration human_readable_seconds date_format \
    date_parse format_datetime parse_datetime day day_of_month day_of_week day_of_year dow doy hour millisecond \
    minute month quarter second timezone_hour timezone_minute week week_of_year year year_of_week yow \
    array_distinct array_except array_histogram array_intersect array_join array_max array_min array_position \
    array_remove array_union arrays_overlap cardinality combinations contains contains_sequence element_at flatten \
    ngrams sequence shuffle slice trim_array zip map map_concat map_entries map_from_entries map_keys map_values \
    multimap_from_entries is_json_scalar json_array_contains json_array_get json_array_length json_extract \
    json_extract_scalar json_format json_parse json_size url_decode url_encode url_extract_fragment \
    url_extract_host url_extract_parameter url_extract_path url_extract_port url_extract_protocol \
    url_extract_query uuid";

const RESERVED: &str = "alter by cast cube current_catalog current_path current_role current_schema current_user \
    deallocate delete describe drop end escape execute exists extract for full grouping insert json_array \
    json_exists json_object json_query json_table json_value listagg localtime localtimestamp normalize prepare \
    recursive rollup skip trim uescape unnest values";
