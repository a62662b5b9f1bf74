//! The SQL of MySQL and MariaDB.

use tablekeep_sql::grammar::MySqlDialect;
use tablekeep_sql::{
    BareColumns, Behaviour, COMMON_FUNCTIONS, Columns, Dialect, Extensions, Functions, Names, Place,
    SERVER_FUNCTIONS, SharedColumns, StandIn, Text, Unaliased,
};

pub static DIALECT: Dialect = Dialect {
    label: "MySQL",
    grammar: &MySqlDialect {},
    stand_in,
    text: Text {
        name_quotes: &[('`', '`')],
        double_quotes_make_strings: true,
        backslash_escapes: true,
        prefixed_strings: false,
        charset_introducers: true,
        hash_starts_comment: true,
        dashes_need_a_space: true,
        return_ends_comment: false,
        comments_nest: false,
        executable_comments: &["!", "M!", "+"],
        variable_marks: "$@?:",
        stray_symbols: "\\{}[]",
        underscores_in_numbers: false,
    },
    names: Names {
        unquoted_are_lowered: false,
        compared_as: str::to_lowercase,
        tables_match_exactly: true,
        default_schema: None,
        has_catalogs: false,
        of_database: str::to_owned,
        reserved: RESERVED,
        bare_keywords: KEYWORDS,
        dummy_table: Some("dual"),
        ctes_see_each_other: false,
        tables_take_arguments: false,
        single_quoted_aliases: true,
    },
    columns: Columns {
        unaliased: Unaliased::ByText { longest: 255 },
        of_values: |at| format!("column_{at}"),
        shared: SharedColumns::FirstAsInOuterTable,
        whole_rows: false,
        row_ids: "",
        hidden: "row_start row_end",
    },
    functions: Functions {
        harmless: &[COMMON_FUNCTIONS, SERVER_FUNCTIONS, FUNCTIONS],
        harmless_in_from: &[],
        schema: None,
        quoted_may_be_stored: true,
        columns: |_| None,
        types: None,
    },
    behaviour: Behaviour {
        divides_integers_whole: false,
        rounds_decimal_quotients: false,
        nulls_sort_high: false,
        nulls_sort_last: false,
        bare_columns: BareColumns::AnyRow,
        subquery_takes_first_row: false,
        compares_text_with_number_as_number: true,
        compares_text_with_any_type: true,
        refuses_mixed_types: false,
        keeps_times_as_text: false,
        times_as_numbers: Some(
            "computes with the digits of a time, so that February 1 less January 31 is 70. \
             Write TIMESTAMPDIFF(DAY, earlier, later), or add an INTERVAL.",
        ),
        compares_text_exactly: false,
        month_of: |date| format!("date_format({date}, '%Y-%m')"),
    },
    extensions: Extensions::NONE,
};

fn stand_in(place: &Place) -> Option<StandIn> {
    match (place.before, place.rest) {
        (_, ["MOD", next, ..]) if *next != "(" => Some(StandIn::Like("%")),
        (_, ["!", ..]) => Some(StandIn::Like("-")),
        (_, [unit, ..]) if COMPOUND_UNITS.split(' ').any(|known| known == *unit) => {
            Some(StandIn::Like("DAY"))
        }
        ("CHAR" | ")", ["CHARACTER", "SET", _, ")", ..]) => Some(StandIn::Skip(3)),
        (_, ["SOUNDS", "LIKE", ..]) => Some(StandIn::Skip(1)),
        (_, ["ASC" | "DESC", ..]) if place.clause == "GROUP" => Some(StandIn::Skip(1)),
        (_, ["USING", _, ")", ..]) if place.inside == "CHAR" => Some(StandIn::Skip(2)),
        (_, ["FOR", "SYSTEM_TIME", period @ ..]) => Some(StandIn::Skip(2 + period_length(period)?)),
        _ => None,
    }
}

/// How many tokens say which versions of a table's rows to read.
fn period_length(tokens: &[&str]) -> Option<usize> {
    match tokens {
        ["ALL", ..] => Some(1),
        ["AS", "OF", moment @ ..] => Some(2 + moment_length(moment)?),
        ["BETWEEN" | "FROM", start @ ..] => match start.split_at(moment_length(start)?) {
            (start, ["AND" | "TO", end @ ..]) => Some(2 + start.len() + moment_length(end)?),
            _ => None,
        },
        _ => None,
    }
}

/// A string or the present time, perhaps moved by an interval.
fn moment_length(tokens: &[&str]) -> Option<usize> {
    let is_literal = |token: &str| token.starts_with('\'') || token.parse::<u64>().is_ok();
    let length = match tokens {
        ["TIMESTAMP" | "TRANSACTION" | "DATE", literal, ..] if is_literal(literal) => 2,
        ["NOW" | "CURDATE" | "CURRENT_TIMESTAMP", "(", ")", ..] => 3,
        ["CURRENT_TIMESTAMP" | "CURRENT_DATE", ..] => 1,
        [literal, ..] if is_literal(literal) => 1,
        _ => return None,
    };
    let is_unit = |unit: &str| KEYWORDS.split(' ').any(|known| known.eq_ignore_ascii_case(unit));
    match tokens[length..] {
        ["+" | "-", "INTERVAL", count, unit, ..] if is_literal(count) && is_unit(unit) => Some(length + 4),
        _ => Some(length),
    }
}

const COMPOUND_UNITS: &str = "YEAR_MONTH DAY_HOUR DAY_MINUTE DAY_SECOND DAY_MICROSECOND HOUR_MINUTE HOUR_SECOND \
    HOUR_MICROSECOND MINUTE_SECOND MINUTE_MICROSECOND SECOND_MICROSECOND";

const KEYWORDS: &str = "microsecond second minute hour day week month quarter year date time datetime \
    utc_date utc_time utc_timestamp current_date current_time current_timestamp localtime localtimestamp";

const FUNCTIONS: &str = "std median group_concat if ifnull isnull nvl nvl2 interval log2 truncate rand conv crc32 bin \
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

const RESERVED: &str = "add alter analyze before bigint binary blob both by call cascade change char character condition \
    continue convert cube current_user cursor database databases dec decimal declare delayed delete \
    dense_rank describe div double drop dual each empty escaped exists exit explain fetch first_value \
    float for force fulltext function generated get grant grouping groups if ignore index insert int \
    integer interval key keys kill lag last_value lateral lead leading leave linear lines load \
    localtime lock long loop match maxvalue mod numeric of offset optimize option out over partition \
    precision procedure purge range rank read reads real recursive regexp release rename repeat \
    replace require restrict return revoke rlike row row_number rows schema schemas separator set \
    show signal smallint spatial specific sql ssl starting stored system terminated trailing trigger \
    undo unlock unsigned update usage use values varchar varying virtual while write xor year_month";
