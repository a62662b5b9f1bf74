//! The functions, types and operators known to be harmless: they compute from their arguments, and read no
//! table, file, setting or catalog.

use sqlparser::ast::{BinaryOperator, DataType, Ident, ObjectName};
use tablekeep_domain::{Engine, Result};

use crate::query::Walk;
use crate::refusal::refused;
use crate::scope::{dotted, parts};

/// Aggregates whose result is a figure about many values, not one of them.
const SUMMARIES: &str = "count sum total avg stddev std stddev_pop stddev_samp variance var_pop var_samp corr \
    covar_pop covar_samp regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy";

const EVERYWHERE: &str = "count sum avg min max row_number rank dense_rank percent_rank cume_dist ntile lag lead \
    first_value last_value nth_value percentile_cont percentile_disc coalesce nullif abs sign round ceil ceiling \
    floor mod pow power sqrt exp ln log log10 pi degrees radians sin cos tan asin acos atan atan2 length lower upper \
    ltrim rtrim trim replace substr substring concat concat_ws format octet_length current_date current_time \
    current_timestamp date time json_array json_object";

const SERVERS: &str = "stddev stddev_pop stddev_samp variance var_pop var_samp any_value bit_and bit_or bit_xor \
    grouping greatest least cot ascii bit_length char_length character_length chr left right lpad rpad repeat \
    reverse position md5 regexp_instr regexp_like regexp_replace regexp_substr now localtime localtimestamp to_char \
    json_arrayagg json_objectagg json_exists json_query json_value row bit_count any all some";

const POSTGRES: &str = "array rollup cube corr covar_pop covar_samp regr_avgx regr_avgy regr_count regr_intercept \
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

const MYSQL: &str = "std median group_concat if ifnull isnull nvl nvl2 interval log2 truncate rand conv crc32 bin \
    oct hex unhex char ord elt field find_in_set insert instr locate lcase ucase mid quote soundex space strcmp \
    substring_index sha sha1 sha2 to_base64 from_base64 natural_sort_key adddate addtime add_months convert_tz \
    curdate curtime datediff date_add date_sub date_format day dayname dayofmonth dayofweek dayofyear from_days \
    from_unixtime get_format hour last_day makedate maketime microsecond minute month monthname period_add \
    period_diff quarter second sec_to_time str_to_date subdate subtime sysdate timediff timestamp timestampadd \
    timestampdiff time_format time_to_sec to_days to_seconds unix_timestamp utc_date utc_time utc_timestamp week \
    weekday weekofyear year yearweek json_array_append json_array_insert json_compact json_contains \
    json_contains_path json_depth json_extract json_insert json_keys json_length json_merge_patch \
    json_merge_preserve json_overlaps json_pretty json_quote json_remove json_replace json_search json_set json_type \
    json_unquote json_valid inet_aton inet_ntoa inet6_aton inet6_ntoa is_ipv4 is_ipv6 uuid bin_to_uuid uuid_to_bin \
    point st_x st_y st_astext st_distance st_distance_sphere st_contains st_within st_geomfromtext";

const SQLITE: &str = "total group_concat string_agg median percentile if iif ifnull instr char unicode hex unhex \
    printf quote typeof like glob likely unlikely likelihood random soundex trunc log2 sinh cosh tanh asinh acosh \
    atanh datetime julianday unixepoch strftime timediff json jsonb json_array_length json_error_position \
    json_extract jsonb_extract json_insert json_patch json_pretty json_quote json_remove json_replace json_set \
    json_type json_valid json_group_array json_group_object";

/// Any other name could be a table's row type or a `reg…` type, and a cast to either reads the catalog.
const POSTGRES_TYPES: &str = "smallint int integer bigint int2 int4 int8 numeric decimal dec real float float4 \
    float8 double money bool boolean text varchar char character bpchar citext name bytea bit varbit date time \
    timetz timestamp timestamptz interval json jsonb jsonpath uuid inet cidr macaddr point tsvector tsquery \
    int4range int8range numrange daterange tsrange tstzrange";

const MYSQL_KEYWORDS: &str = "microsecond second minute hour day week month quarter year date time datetime \
    utc_date utc_time utc_timestamp current_date current_time current_timestamp localtime localtimestamp";

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_summary(function: &str) -> bool {
    has(SUMMARIES, function)
}

/// A word that the parser takes for a column, as in `TIMESTAMPDIFF(DAY, a, b)`.
pub fn is_bare_keyword(engine: Engine, word: &Ident) -> bool {
    let keywords = match engine {
        Engine::Postgres => "nfc nfd nfkc nfkd",
        Engine::Mysql => MYSQL_KEYWORDS,
        Engine::Sqlite => return false,
    };
    word.quote_style.is_none() && has(keywords, &word.value.to_ascii_lowercase())
}

pub fn is_operator(operator: &BinaryOperator) -> bool {
    match operator {
        BinaryOperator::Assignment | BinaryOperator::PGCustomBinaryOperator(_) => false,
        BinaryOperator::Custom(symbol) => has("-|- <<= >>= <% %>", symbol),
        _ => true,
    }
}

/// The columns of a table function that names its own.
pub fn table_function_columns(engine: Engine, function: &str) -> Option<&'static [&'static str]> {
    match (engine, function.replace("jsonb", "json").trim_end_matches("_text")) {
        (Engine::Postgres, "json_each") => Some(&["key", "value"]),
        (Engine::Postgres, "json_array_elements") => Some(&["value"]),
        (Engine::Sqlite, "json_each" | "json_tree") => {
            Some(&["key", "value", "type", "atom", "id", "parent", "fullkey", "path"])
        }
        _ => None,
    }
}

impl Walk<'_> {
    /// Returns the function's own name.
    pub fn require_function(&self, name: &ObjectName, in_from: bool) -> Result<String> {
        match self.allowed_function(name, in_from) {
            Err(_) if self.follows_view() => {
                Ok(parts(name)?.last().map(|own| self.fold(own)).unwrap_or_default())
            }
            allowed => allowed,
        }
    }

    pub fn allowed_function(&self, name: &ObjectName, in_from: bool) -> Result<String> {
        let engine = self.guard.engine;
        let path = parts(name)?;
        let folded: Vec<_> = path.iter().map(|part| self.fold(part)).collect();
        let built_in = match (engine, &folded[..]) {
            (Engine::Postgres, [own]) => [EVERYWHERE, SERVERS, POSTGRES].iter().any(|list| has(list, own)),
            (Engine::Postgres, [schema, own]) if schema == "pg_catalog" => {
                [EVERYWHERE, SERVERS, POSTGRES].iter().any(|list| has(list, own))
            }
            // In backticks, some built-in names mean a stored function.
            (Engine::Mysql, [own]) if !in_from && path[0].quote_style.is_none() => {
                [EVERYWHERE, SERVERS, MYSQL].iter().any(|list| has(list, own))
            }

            (Engine::Sqlite, [own]) if in_from => has("json_each json_tree jsonb_each jsonb_tree", own),
            (Engine::Sqlite, [own]) => has(EVERYWHERE, own) || has(SQLITE, own),
            _ => false,
        };
        let typed = dotted(&path);
        if built_in
            || self.guard.extra_functions.iter().any(|extra| extra.trim().eq_ignore_ascii_case(&typed))
        {
            return Ok(folded.last().cloned().unwrap_or_default());
        }
        let remedy =
            format!("Use a standard {} function, or ask an administrator to allow this one.", engine.label());
        Err(refused(format!("The function {typed}"), &remedy))
    }

    pub fn require_type(&self, data_type: &DataType) -> Result<()> {
        let spelled = data_type.to_string().to_ascii_lowercase();
        let first_word = spelled.split([' ', '(', '[']).next().unwrap_or_default();
        if self.guard.engine != Engine::Postgres || self.follows_view() || has(POSTGRES_TYPES, first_word) {
            return Ok(());
        }
        let remedy = "Cast to a built-in type such as text. An enum compares with a plain string.";
        Err(refused(format!("The type {data_type}"), remedy))
    }
}
