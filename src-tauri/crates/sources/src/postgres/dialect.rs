//! PostgreSQL's SQL.

use tablekeep_sql::grammar::PostgreSqlDialect;
use tablekeep_sql::{
    BareColumns, Behaviour, COMMON_FUNCTIONS, Columns, Dialect, Extensions, Functions, Names, Place,
    SERVER_FUNCTIONS, SharedColumns, StandIn, Text, Types, Unaliased,
};

const LONGEST_NAME: usize = 63;

pub static DIALECT: Dialect = Dialect {
    label: "PostgreSQL",
    grammar: &PostgreSqlDialect {},
    stand_in,
    text: Text {
        name_quotes: &[('"', '"')],
        double_quotes_make_strings: false,
        backslash_escapes: false,
        prefixed_strings: true,
        charset_introducers: false,
        hash_starts_comment: false,
        dashes_need_a_space: false,
        return_ends_comment: true,
        comments_nest: true,
        executable_comments: &[],
        variable_marks: "",
        stray_symbols: "\\{}`",
        underscores_in_numbers: true,
    },
    names: Names {
        unquoted_are_lowered: true,
        compared_as: |name| name[..name.floor_char_boundary(LONGEST_NAME)].to_owned(),
        tables_match_exactly: false,
        default_schema: Some("public"),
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
        of_values: |at| format!("column{}", at + 1),
        shared: SharedColumns::FirstAsWritten,
        whole_rows: true,
        row_ids: "",
        hidden: "",
    },
    functions: Functions {
        harmless: &[COMMON_FUNCTIONS, SERVER_FUNCTIONS, FUNCTIONS],
        harmless_in_from: &[COMMON_FUNCTIONS, SERVER_FUNCTIONS, FUNCTIONS],
        schema: Some("pg_catalog"),
        quoted_may_be_stored: false,
        columns: |function| match function.replace("jsonb", "json").trim_end_matches("_text") {
            "json_each" => Some(&["key", "value"]),
            "json_array_elements" => Some(&["value"]),
            _ => None,
        },
        types: Some(Types { harmless: TYPES, question: is_harmless_type }),
    },
    behaviour: Behaviour {
        divides_integers_whole: true,
        rounds_decimal_quotients: false,
        nulls_sort_high: true,
        nulls_sort_last: false,
        bare_columns: BareColumns::Refused,
        subquery_takes_first_row: false,
        compares_text_with_number_as_number: false,
        compares_text_with_any_type: false,
        refuses_mixed_types: true,
        keeps_times_as_text: false,
        times_as_numbers: None,
        compares_text_exactly: true,
        month_of: |date| format!("to_char({date}, 'YYYY-MM')"),
    },
    extensions: Extensions::NONE,
};

fn stand_in(place: &Place) -> Option<StandIn> {
    match (place.before, place.rest) {
        (_, ["ISNULL", ..]) => Some(StandIn::Like("NOTNULL")),
        ("BETWEEN", ["SYMMETRIC", ..]) => Some(StandIn::Skip(1)),
        (")", [".", "*", ..]) => Some(StandIn::Word(2, StandIn::ALL_FIELDS)),
        ("FROM" | "JOIN" | "LATERAL" | ",", ["ROWS", "FROM", "(", ..]) if place.clause == "FROM" => {
            Some(StandIn::Word(2, StandIn::ROWS_FROM))
        }
        _ => place.is_interval_as_name().then_some(StandIn::Name),
    }
}

/// A cast to a table's row type or to a `reg…` type reads the catalog, also from inside a domain, an array or a range.
fn is_harmless_type(name: &str) -> String {
    format!(
        "WITH RECURSIVE parts (id) AS (
           SELECT pg_catalog.to_regtype(E'{}')::pg_catalog.oid
           UNION SELECT pg_catalog.unnest(ARRAY[t.typbasetype, t.typelem, r.rngsubtype])
           FROM parts JOIN pg_catalog.pg_type t ON t.oid = id LEFT JOIN pg_catalog.pg_range r ON r.rngtypid = id
         )
         SELECT pg_catalog.bool_and(typtype IN ('b', 'd', 'e', 'r') AND NOT (typnamespace = 11 AND typname ~ '^(reg|aclitem)'))
         FROM parts JOIN pg_catalog.pg_type t ON t.oid = id",
        name.replace('\\', "\\\\").replace('\'', "''")
    )
}

const FUNCTIONS: &str = "array rollup cube corr covar_pop covar_samp regr_avgx regr_avgy regr_count regr_intercept \
    regr_r2 regr_slope regr_sxx regr_sxy regr_syy mode bool_and bool_or every string_agg array_agg range_agg \
    range_intersect_agg num_nulls num_nonnulls cbrt div factorial gcd lcm trunc scale min_scale trim_scale \
    width_bucket random random_normal erf erfc sinh cosh tanh asinh acosh atanh sind cosd tand cotd asind acosd atand \
    atan2d btrim initcap casefold normalize overlay split_part starts_with strpos translate to_hex to_bin to_oct \
    quote_ident quote_literal quote_nullable encode decode convert_from convert_to get_bit get_byte sha224 sha256 \
    sha384 sha512 regexp_count regexp_match regexp_matches regexp_split_to_array regexp_split_to_table \
    string_to_array string_to_table age clock_timestamp statement_timestamp transaction_timestamp date_add \
    date_subtract date_bin date_part date_trunc isfinite justify_days justify_hours justify_interval make_date \
    make_interval make_time make_timestamp make_timestamptz timezone to_date to_number to_timestamp \
    generate_series generate_subscripts unnest array_append array_cat array_dims array_fill array_length array_lower \
    array_ndims array_position array_positions array_prepend array_remove array_replace array_reverse array_sort \
    array_to_string array_upper cardinality trim_array to_json to_jsonb array_to_json row_to_json json_agg jsonb_agg \
    json_object_agg jsonb_object_agg json_build_array jsonb_build_array json_build_object jsonb_build_object \
    jsonb_object json_array_length jsonb_array_length json_array_elements jsonb_array_elements \
    json_array_elements_text jsonb_array_elements_text json_each jsonb_each json_each_text jsonb_each_text \
    json_extract_path jsonb_extract_path json_extract_path_text jsonb_extract_path_text json_object_keys \
    jsonb_object_keys json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset json_strip_nulls \
    jsonb_strip_nulls json_typeof jsonb_typeof jsonb_set jsonb_set_lax jsonb_insert jsonb_pretty jsonb_exists \
    jsonb_path_exists jsonb_path_match jsonb_path_query jsonb_path_query_array jsonb_path_query_first int4range \
    int8range numrange daterange tsrange tstzrange isempty lower_inc upper_inc lower_inf upper_inf range_merge \
    to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank ts_rank_cd ts_headline \
    setweight host network masklen family broadcast point gen_random_uuid pg_typeof text int4 int8 float8";

const TYPES: &str = "smallint int integer bigint int2 int4 int8 numeric decimal dec real float float4 \
    float8 double money bool boolean text varchar char character bpchar citext name bytea bit varbit date time \
    timetz timestamp timestamptz interval json jsonb jsonpath uuid inet cidr macaddr point tsvector tsquery \
    int4range int8range numrange daterange tsrange tstzrange";

const RESERVED: &str = "analyse analyze any array asymmetric authorization binary both cast collation concurrently \
    current_catalog current_role current_schema current_user deferrable do end fetch for freeze full \
    grant ilike initially isnull lateral leading localtime localtimestamp notnull offset only overlaps \
    placing session_user similar some symmetric system_user tablesample trailing user variadic verbose";
