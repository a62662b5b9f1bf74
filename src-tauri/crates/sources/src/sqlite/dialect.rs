//! SQLite's SQL.

use tablekeep_sql::grammar::SQLiteDialect;
use tablekeep_sql::{
    BareColumns, Behaviour, COMMON_FUNCTIONS, Columns, Dialect, Extensions, Functions, Names, Place,
    SharedColumns, StandIn, Text, Unaliased,
};

pub static DIALECT: Dialect = Dialect {
    label: "SQLite",
    grammar: &SQLiteDialect {},
    stand_in,
    text: Text {
        // An unknown name in double quotes is read as a string, where backticks give an error.
        name_quotes: &[('`', '`'), ('"', '"'), ('[', ']')],
        double_quotes_make_strings: false,
        backslash_escapes: false,
        prefixed_strings: false,
        charset_introducers: false,
        hash_starts_comment: false,
        dashes_need_a_space: false,
        return_ends_comment: false,
        comments_nest: false,
        executable_comments: &[],
        variable_marks: "$@?:",
        stray_symbols: "\\{}]#",
        underscores_in_numbers: true,
    },
    names: Names {
        unquoted_are_lowered: false,
        compared_as: str::to_ascii_lowercase,
        tables_match_exactly: false,
        default_schema: Some("main"),
        has_catalogs: false,
        of_database: str::to_owned,
        reserved: RESERVED,
        bare_keywords: "",
        dummy_table: None,
        ctes_see_each_other: true,
        tables_take_arguments: true,
        single_quoted_aliases: true,
    },
    columns: Columns {
        unaliased: Unaliased::ByText { longest: usize::MAX },
        of_values: |at| format!("column{}", at + 1),
        shared: SharedColumns::InPlace,
        // A full-text table is searched and quoted by its own name.
        whole_rows: true,
        row_ids: "rowid",
        hidden: "rank",
    },
    functions: Functions {
        harmless: &[COMMON_FUNCTIONS, FUNCTIONS],
        harmless_in_from: &["json_each json_tree jsonb_each jsonb_tree"],
        schema: None,
        quoted_may_be_stored: false,
        columns: |function| match function.replace("jsonb", "json").as_str() {
            "json_each" | "json_tree" => {
                Some(&["key", "value", "type", "atom", "id", "parent", "fullkey", "path"])
            }
            _ => None,
        },
        types: None,
    },
    behaviour: Behaviour {
        divides_integers_whole: true,
        rounds_decimal_quotients: false,
        nulls_sort_high: false,
        nulls_sort_last: false,
        bare_columns: BareColumns::RowOfOnlyExtreme,
        subquery_takes_first_row: true,
        compares_text_with_number_as_number: false,
        compares_text_with_any_type: true,
        refuses_mixed_types: false,
        keeps_times_as_text: true,
        times_as_numbers: Some(
            "computes with only the year of a time, so that February 1 less January 31 is 0. \
             Write julianday(later) - julianday(earlier), or date(day, '+7 days').",
        ),
        compares_text_exactly: false,
        month_of: |date| format!("substr({date}, 1, 7)"),
    },
    extensions: Extensions::NONE,
};

fn stand_in(place: &Place) -> Option<StandIn> {
    let is_size =
        |token: &str| place.inside == "CAST" && place.clause == "AS" && token.parse::<u32>().is_ok();
    match (place.before, place.rest) {
        (_, ["ISNULL", ..]) => Some(StandIn::Like("NOTNULL")),
        (_, ["NOT", "GLOB", ..]) => Some(StandIn::Skip(1)),
        ("AS", ["MATERIALIZED", "(", ..]) => Some(StandIn::Ignored(1)),
        ("AS", ["NOT", "MATERIALIZED", "(", ..]) => Some(StandIn::Ignored(2)),
        // Any type may have a size, which SQLite ignores.
        (_, ["(", size, ")", ..]) if is_size(size) => Some(StandIn::Ignored(3)),
        (_, ["(", size, ",", scale, ")", ..]) if is_size(size) && is_size(scale) => Some(StandIn::Ignored(5)),
        _ => place.is_interval_as_name().then_some(StandIn::Name),
    }
}

const FUNCTIONS: &str = "total group_concat string_agg median percentile if iif ifnull instr char unicode hex unhex \
    printf quote typeof like glob likely unlikely likelihood random soundex trunc log2 sinh cosh tanh asinh acosh \
    atanh datetime julianday unixepoch strftime timediff json jsonb json_array_length json_error_position \
    json_extract jsonb_extract json_insert json_patch json_pretty json_quote json_remove json_replace json_set \
    json_type json_valid json_group_array json_group_object bm25 highlight snippet";

const RESERVED: &str = "add alter autoincrement cast commit deferrable delete drop escape exists index insert isnull \
    nothing notnull raise set transaction update values";
