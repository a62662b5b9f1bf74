//! All that differs between engines' SQL. Nothing has a default, so a new engine must answer every question.

use tablekeep_domain::TableName;

use crate::{Place, StandIn, has};

/// Lists of words are parted by single spaces.
pub struct Dialect {
    pub label: &'static str,
    pub grammar: &'static (dyn sqlparser::dialect::Dialect + Sync),
    /// Harmless syntax of this engine that the grammar lacks.
    pub stand_in: fn(&Place) -> Option<StandIn>,
    pub text: Text,
    pub names: Names,
    pub columns: Columns,
    pub functions: Functions,
    pub behaviour: Behaviour,
    pub extensions: Extensions,
}

/// What analytic engines add to standard SQL. The grammar must read it too.
pub struct Extensions {
    pub qualify: bool,
    /// A query may start with `FROM`, and needs no `SELECT` then.
    pub from_first: bool,
    /// A dot after a value picks a field of it, and never calls a function.
    pub nested_fields: bool,
    /// The functions that take a lambda after their first argument.
    pub take_lambdas: &'static str,
    /// A subquery in `FROM` sees the tables before it even without `LATERAL`.
    pub always_lateral: bool,
    /// A subquery's second `id` is known outside it as `id_1`.
    pub numbers_repeated_names: bool,
    /// `unnest` as a whole item of a select list gives a column for each field of a struct.
    pub unnest_spreads_structs: bool,
    /// The only column of a function in `FROM` keeps the function's name beside the alias.
    pub functions_name_their_column: bool,
    /// A column can be read by a pattern or by its place, so a query's words do not tell what it reads.
    pub picks_unnamed_columns: bool,
}

impl Extensions {
    pub const NONE: Self = Self {
        qualify: false,
        from_first: false,
        nested_fields: false,
        take_lambdas: "",
        always_lateral: false,
        numbers_repeated_names: false,
        unnest_spreads_structs: false,
        functions_name_their_column: false,
        picks_unnamed_columns: false,
    };
}

/// How the server splits a statement into words, strings and comments.
pub struct Text {
    /// The opening and closing quotes of a name. Tablekeep writes the first pair.
    pub name_quotes: &'static [(char, char)],
    pub double_quotes_make_strings: bool,
    pub backslash_escapes: bool,
    /// `E'…'`, `U&'…'` and `$$…$$`, and two strings in a row make one.
    pub prefixed_strings: bool,
    /// `_utf8mb4'…'`.
    pub charset_introducers: bool,
    pub hash_starts_comment: bool,
    pub dashes_need_a_space: bool,
    pub return_ends_comment: bool,
    pub comments_nest: bool,
    /// What follows `/*` in a comment that the server acts on.
    pub executable_comments: &'static [&'static str],
    /// The characters that start a variable or a parameter.
    pub variable_marks: &'static str,
    /// The characters that mean nothing outside a string.
    pub stray_symbols: &'static str,
    pub underscores_in_numbers: bool,
}

pub struct Names {
    pub unquoted_are_lowered: bool,
    /// The spelling by which the engine compares a stored name.
    pub compared_as: fn(&str) -> String,
    /// Tables and aliases may differ in letter case alone, though columns cannot.
    pub tables_match_exactly: bool,
    /// The schema of a table that has none. Unset means the database's name.
    pub default_schema: Option<&'static str>,
    /// A schema may follow its catalog, which is the database unless the table has its own.
    pub has_catalogs: bool,
    /// What SQL calls the database of an address.
    pub of_database: fn(&str) -> String,
    /// The words that need quotes, besides standard SQL's.
    pub reserved: &'static str,
    /// Words that the grammar takes for columns, as in `TIMESTAMPDIFF(DAY, a, b)`.
    pub bare_keywords: &'static str,
    /// A name that stands for one row and no table.
    pub dummy_table: Option<&'static str>,
    /// A CTE sees itself and those after it even without `RECURSIVE`.
    pub ctes_see_each_other: bool,
    /// A table may be called with a search, as in `docs('word')`.
    pub tables_take_arguments: bool,
    /// Otherwise `name 'text'` is a cast.
    pub single_quoted_aliases: bool,
}

pub struct Columns {
    pub unaliased: Unaliased,
    /// The name of a `VALUES` list's column, counted from zero.
    pub of_values: fn(usize) -> String,
    pub shared: SharedColumns,
    /// A table's bare name stands for its whole row.
    pub whole_rows: bool,
    /// Columns that no catalog lists, and that may repeat any listed one.
    pub row_ids: &'static str,
    /// Columns that no catalog lists, and that hold nothing of the others.
    pub hidden: &'static str,
}

/// How an expression with no alias is named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unaliased {
    ByFunction,
    ByText { longest: usize },
}

/// Where `*` puts the columns that a `USING` or `NATURAL` join shares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SharedColumns {
    FirstAsWritten,
    /// In the order of the outer table, whose other columns come next.
    FirstAsInOuterTable,
    InPlace,
}

/// What is known to be harmless: it computes from its arguments, and reads no table, file, setting or catalog.
pub struct Functions {
    pub harmless: &'static [&'static str],
    /// Those that may stand in `FROM`.
    pub harmless_in_from: &'static [&'static str],
    /// The schema by which a built-in one may be qualified.
    pub schema: Option<&'static str>,
    /// In quotes, a built-in name can mean a stored function.
    pub quoted_may_be_stored: bool,
    /// The columns of a table function that names its own.
    pub columns: fn(&str) -> Option<&'static [&'static str]>,
    /// Unset means that a cast to any type is harmless.
    pub types: Option<Types>,
}

/// For an engine in which a cast can read the catalog.
pub struct Types {
    pub harmless: &'static str,
    /// A query that gives true if the named type is harmless too.
    pub question: fn(&str) -> String,
}

/// Where the same SQL gives another number, with no error.
pub struct Behaviour {
    pub divides_integers_whole: bool,
    /// A quotient of decimals has no more digits than they have, so `1.0 / 3` is 0.3.
    pub rounds_decimal_quotients: bool,
    pub nulls_sort_high: bool,
    /// In either direction.
    pub nulls_sort_last: bool,
    pub bare_columns: BareColumns,
    /// Otherwise a subquery that stands for one value and has several rows is an error.
    pub subquery_takes_first_row: bool,
    pub compares_text_with_number_as_number: bool,
    /// Otherwise a join of text to a column of another type needs a cast.
    pub compares_text_with_any_type: bool,
    /// A sum of text, a number compared with text, or a value that an enum lacks, is an error.
    pub refuses_mixed_types: bool,
    pub keeps_times_as_text: bool,
    /// Set where `+` and `-` take a time for a number: what the engine then computes, and what to write instead.
    pub times_as_numbers: Option<&'static str>,
    /// Two spellings that differ in case or accents are never equal, unless a column's type says so.
    pub compares_text_exactly: bool,
    /// SQL for the `YYYY-MM` of a date or a timestamp.
    pub month_of: fn(&str) -> String,
}

/// What a column beside an aggregate gives, when it is not in GROUP BY.
#[derive(Clone, Copy)]
pub enum BareColumns {
    Refused,
    AnyRow,
    /// Any row, unless the query has exactly one `min` or `max`.
    RowOfOnlyExtreme,
}

/// Functions that every engine has, or lacks without harm.
pub const COMMON_FUNCTIONS: &str = "count sum avg min max row_number rank dense_rank percent_rank cume_dist ntile \
    lag lead first_value last_value nth_value percentile_cont percentile_disc coalesce nullif abs sign round ceil \
    ceiling floor mod pow power sqrt exp ln log log10 pi degrees radians sin cos tan asin acos atan atan2 length \
    lower upper ltrim rtrim trim replace substr substring concat concat_ws format octet_length current_date \
    current_time current_timestamp date time json_array json_object";

/// Those that the database servers add.
pub const SERVER_FUNCTIONS: &str = "stddev stddev_pop stddev_samp variance var_pop var_samp any_value bit_and bit_or \
    bit_xor grouping greatest least cot ascii bit_length char_length character_length chr left right lpad rpad \
    repeat reverse position md5 regexp_instr regexp_like regexp_replace regexp_substr now localtime localtimestamp \
    to_char json_arrayagg json_objectagg json_exists json_query json_value row bit_count any all some";

const RESERVED: &str = "all and as asc between case check collate column constraint create cross current_date \
    current_time current_timestamp default desc distinct else except false foreign from group having in inner \
    intersect into is join left like limit natural not null on or order outer primary references returning right \
    select table then to true union unique using when where window with";

impl Dialect {
    /// Any name as an identifier.
    pub fn quote(&self, name: &str) -> String {
        let (open, close) = self.text.name_quotes[0];
        format!("{open}{}{close}", name.replace(close, &format!("{close}{close}")))
    }

    pub fn quote_table(&self, name: &TableName) -> String {
        name.parts().map(|part| self.quote(part)).collect::<Vec<_>>().join(".")
    }

    /// In quotes only where the engine needs them.
    pub fn spell(&self, name: &str) -> String {
        let folds = self.names.unquoted_are_lowered && name.chars().any(char::is_uppercase);
        let plain = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| (c.is_alphanumeric() || c == '_') && self.grammar.is_identifier_part(c));
        let lowered = name.to_lowercase();
        let reserved = has(RESERVED, &lowered) || has(self.names.reserved, &lowered);
        if plain && !folds && !reserved { name.to_owned() } else { self.quote(name) }
    }

    pub fn spell_table(&self, name: &TableName) -> String {
        name.parts().map(|part| self.spell(part)).collect::<Vec<_>>().join(".")
    }

    /// The spelling by which the engine compares a name in a statement.
    pub fn fold(&self, name: &sqlparser::ast::Ident) -> String {
        match self.names.unquoted_are_lowered && name.quote_style.is_none() {
            true => (self.names.compared_as)(&name.value.to_ascii_lowercase()),
            false => (self.names.compared_as)(&name.value),
        }
    }
}
