//! DuckDB's SQL.

use std::path::Path;

use tablekeep_sql::{
    BareColumns, Behaviour, Columns, Dialect, Extensions, Functions, Names, Place, SharedColumns, StandIn,
    Text, Unaliased,
};

use super::grammar::Grammar;

pub static DIALECT: Dialect = Dialect {
    label: "DuckDB",
    grammar: &Grammar,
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
        variable_marks: "?",
        stray_symbols: "\\`#",
        underscores_in_numbers: true,
    },
    names: Names {
        unquoted_are_lowered: false,
        compared_as: str::to_ascii_lowercase,
        tables_match_exactly: false,
        default_schema: Some("main"),
        has_catalogs: true,
        of_database: catalog_of,
        reserved: RESERVED,
        bare_keywords: "",
        dummy_table: None,
        ctes_see_each_other: false,
        tables_take_arguments: false,
        single_quoted_aliases: false,
    },
    columns: Columns {
        unaliased: Unaliased::ByText { longest: usize::MAX },
        of_values: |at| format!("col{at}"),
        shared: SharedColumns::InPlace,
        whole_rows: true,
        row_ids: "",
        hidden: "rowid",
    },
    functions: Functions {
        // No shared list, since a macro in the file could have a name on it that DuckDB lacks.
        harmless: &[FUNCTIONS, TAKE_LAMBDAS, SYNTAX],
        harmless_in_from: &["unnest range generate_series json_each json_tree"],
        schema: None,
        quoted_may_be_stored: true,
        columns: |function| match function {
            "json_each" | "json_tree" => {
                Some(&["key", "value", "type", "atom", "id", "parent", "fullkey", "path"])
            }
            _ => None,
        },
        types: None,
    },
    behaviour: Behaviour {
        divides_integers_whole: false,
        rounds_decimal_quotients: false,
        nulls_sort_high: false,
        nulls_sort_last: true,
        bare_columns: BareColumns::Refused,
        subquery_takes_first_row: false,
        compares_text_with_number_as_number: false,
        compares_text_with_any_type: false,
        refuses_mixed_types: true,
        keeps_times_as_text: false,
        times_as_numbers: None,
        // A column's collation is no part of its type.
        compares_text_exactly: false,
        month_of: |date| format!("strftime({date}, '%Y-%m')"),
    },
    extensions: Extensions {
        qualify: true,
        from_first: true,
        nested_fields: true,
        take_lambdas: TAKE_LAMBDAS,
        always_lateral: true,
        numbers_repeated_names: true,
        unnest_spreads_structs: true,
        functions_name_their_column: true,
        picks_unnamed_columns: true,
    },
};

/// As DuckDB itself names a file. Views made by dbt have that name in them.
fn catalog_of(path: &str) -> String {
    let file = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let name = file.split('.').find(|part| !part.is_empty()).unwrap_or("db").replace(char::is_control, "_");
    let is_taken = ["main", "system", "temp"].iter().any(|taken| name.eq_ignore_ascii_case(taken));
    if is_taken { name + "_db" } else { name }
}

fn stand_in(place: &Place) -> Option<StandIn> {
    let refuse = |what, remedy| Some(StandIn::Refused(what, remedy));
    let is_alias = place.before == "AS";
    match place.rest {
        ["COLUMNS", "(", ..] => refuse("COLUMNS(…)", "Name the columns, or write * EXCLUDE (…)."),
        ["PIVOT" | "PIVOT_WIDER", ..] if !is_alias => {
            refuse("PIVOT", "Write an aggregate with FILTER (WHERE …) for each column.")
        }
        ["UNPIVOT" | "PIVOT_LONGER", ..] if !is_alias => {
            refuse("UNPIVOT", "Write a UNION ALL branch for each column.")
        }
        ["DESCRIBE" | "SUMMARIZE" | "SHOW", ..] if !is_alias => {
            refuse("DESCRIBE, SUMMARIZE or SHOW", "Read the table's card, or write the aggregates.")
        }
        ["SEMI" | "ANTI", ..] if !is_alias => {
            refuse("A SEMI or ANTI join", "Write WHERE EXISTS or WHERE NOT EXISTS.")
        }
        ["ASOF", ..] if !is_alias => {
            refuse("An ASOF join", "Join a LATERAL subquery with ORDER BY and LIMIT 1.")
        }
        ["POSITIONAL", ..] if !is_alias => refuse("A POSITIONAL join", "Join on row_number() OVER (…)."),
        ["USING", "SAMPLE", ..] => refuse("USING SAMPLE", "Write ORDER BY random() with a LIMIT."),
        ["FOR", _, "IN", ..] | ["FOR", _, ",", _, "IN", ..] => {
            refuse("A list comprehension", "Write list_transform or list_filter with a lambda.")
        }
        ["QUERY" | "QUERY_TABLE", "(", ..] => refuse("A query in a string", "Write it as a subquery."),
        ["FILTER", "(", next, ..] if place.before == ")" && *next != "WHERE" => {
            refuse("FILTER without WHERE", "Write FILTER (WHERE …).")
        }
        // Each is a test of two values, and the parser has none of them for DuckDB.
        ["GLOB" | "&&" | "^@" | "@>" | "<@", ..] => Some(StandIn::Like("RLIKE")),
        ["IN", next, ..] if *next != "(" && place.inside != "POSITION" => Some(StandIn::Like("RLIKE")),
        ["*", "*", ..] => Some(StandIn::Skip(1)),
        ["EXCLUDE", ..] if !matches!(place.before, "*" | "ROW" | "PRECEDING" | "FOLLOWING") => {
            Some(StandIn::Name)
        }
        ["VALUES", next @ ..] if next.first() != Some(&"(") => Some(StandIn::Name),
        ["ISNULL", ..] => Some(StandIn::Like("NOTNULL")),
        ["INTERVAL", next, ..] if next.starts_with(|c: char| c.is_ascii_digit()) => None,
        _ => place.is_interval_as_name().then_some(StandIn::Name),
    }
}

const FUNCTIONS: &str = "count count_star count_if countif sum avg mean min max any_value arbitrary first last \
    arg_max arg_min arg_max_null arg_min_null argmax argmin max_by min_by approx_count_distinct approx_quantile \
    approx_top_k array_agg list listagg string_agg group_concat bit_and bit_or bit_xor bool_and bool_or corr \
    covar_pop covar_samp entropy favg fsum kahan_sum histogram kurtosis kurtosis_pop mad median mode product \
    quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx \
    regr_sxy regr_syy sem skewness stddev stddev_pop stddev_samp var_pop var_samp variance geomean geometric_mean \
    wavg weighted_avg row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value \
    nth_value abs acos acosh asin asinh atan atan2 atanh bit_count cbrt ceil ceiling cos cosh cot degrees even exp \
    factorial fdiv floor fmod gcd greatest isfinite isinf isnan lcm least ln log log10 log2 mod pi pow power radians \
    random round round_even sign sin sinh sqrt tan tanh trunc xor if nullif typeof hash uuid gen_random_uuid ascii \
    bar base64 bin bit_length char_length character_length chr concat concat_ws contains damerau_levenshtein decode \
    encode ends_with format format_bytes from_base64 from_hex hamming hex instr jaccard jaro_similarity \
    jaro_winkler_similarity lcase left len length levenshtein lower lpad ltrim md5 nfc_normalize octet_length ord \
    position prefix printf regexp_escape regexp_extract regexp_extract_all regexp_full_match regexp_matches \
    regexp_replace regexp_split_to_array regexp_split_to_table repeat replace reverse right rpad rtrim sha1 sha256 \
    split split_part starts_with str_split string_split string_split_regex string_to_array strip_accents strlen \
    strpos substr substring suffix to_base to_base64 to_hex translate trim ucase unhex unicode upper url_decode \
    url_encode age ago century current_date current_localtime current_localtimestamp date_add date_diff date_part \
    date_sub date_trunc datediff datepart datesub datetrunc day dayname dayofmonth dayofweek dayofyear days_in_month \
    decade epoch epoch_ms epoch_ns epoch_us era get_current_time get_current_timestamp hour isodow isoyear julian \
    last_day make_date make_time make_timestamp make_timestamp_ms make_timestamp_ns make_timestamptz microsecond \
    millennium millisecond minute month monthname now quarter second strftime strptime time_bucket timezone \
    timezone_hour timezone_minute to_days to_hours to_microseconds to_milliseconds to_minutes to_months to_quarters \
    to_seconds to_timestamp to_weeks to_years today transaction_timestamp try_strptime week weekday weekofyear year \
    yearweek array_aggregate array_append array_cat array_concat array_contains array_cosine_distance \
    array_cosine_similarity array_distance array_distinct array_extract array_has array_has_all array_has_any \
    array_inner_product array_intersect array_length array_position array_prepend array_reverse array_reverse_sort \
    array_slice array_sort array_to_json array_to_string array_unique array_value cardinality element_at flatten \
    generate_series generate_subscripts range list_aggr list_aggregate list_any_value list_append list_avg \
    list_bool_and list_bool_or list_cat list_concat list_contains list_cosine_distance list_cosine_similarity \
    list_count list_distance list_distinct list_dot_product list_element list_extract list_first list_grade_up \
    list_has list_has_all list_has_any list_histogram list_indexof list_intersect list_last list_max list_median \
    list_min list_mode list_pack list_position list_prepend list_product list_resize list_reverse list_reverse_sort \
    list_select list_slice list_sort list_stddev_pop list_stddev_samp list_string_agg list_sum list_unique \
    list_value list_where list_zip map map_concat map_contains map_entries map_extract map_extract_value \
    map_from_entries map_keys map_values row struct_concat struct_extract struct_insert struct_pack struct_update \
    union_extract union_tag union_value enum_code enum_first enum_last enum_range from_json json json_array \
    json_array_length json_contains json_exists json_extract json_extract_path json_extract_path_text \
    json_extract_string json_group_array json_group_object json_keys json_merge_patch json_object json_pretty \
    json_quote json_structure json_transform json_type json_valid json_value row_to_json to_json";

const TAKE_LAMBDAS: &str = "list_transform list_apply array_transform array_apply apply list_filter array_filter \
    filter list_reduce array_reduce reduce";

/// Written as calls, though DuckDB lists no such function.
const SYNTAX: &str = "coalesce ifnull try unnest array date grouping grouping_id percentile_cont percentile_disc \
    current_time current_timestamp localtime localtimestamp";

const RESERVED: &str = "analyse analyze anti any array asof asymmetric at authorization binary both by cast \
    collation columns concurrently deferrable describe do end fetch for freeze full generated glob ilike initially \
    isnull lambda lateral leading map notnull offset only overlaps pivot pivot_longer pivot_wider placing positional \
    qualify semi show similar some struct summarize symmetric tablesample trailing try_cast tuple unpack unpivot \
    variadic verbose";
