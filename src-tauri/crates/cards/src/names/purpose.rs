//! What a column's name says of how a query may use it.

use tablekeep_domain::TableName;

use super::Words;

/// Whether one table holds the lines of the other's rows, as `order_items` does for `orders`.
pub fn names_lines_of(lines: &TableName, whole: &TableName) -> bool {
    let (lines, whole) = (Words::subject(lines), Words::subject(whole));
    let rest = lines.strip_prefix(&whole[..]).unwrap_or_default();
    !rest.is_empty() && rest.iter().all(|word| among!(word, "item line detail position 상세"))
}

/// An amount that belongs to its whole row, and so is added once for each.
pub fn names_total(column: &str) -> bool {
    Words::of(column).any(|word| among!(word, "total subtotal amount balance budget"))
}

/// What one of a thing costs, and so is added once for each use of it.
pub fn names_price(column: &str) -> bool {
    among!(Words::of(column).head(), "price cost rate fee msrp") && !names_total(column)
}

/// The part that one thing plays for another, such as a contract's buyer or seller.
pub fn names_role(column: &str) -> bool {
    Words::of(column).any(|word| among!(word, "role relationship"))
}

/// What a table's rows are called: `name`, `title`, `last_name`, or `customer_name` in `customers`.
pub fn names_rows_of(column: &str, table: &TableName) -> bool {
    let (words, subject) = (Words::of(column), Words::of(&table.table).concat());
    let fits = |word: &String| {
        among!(word, "full first given middle last family display") || subject.contains(word.as_str())
    };
    words.split_last().is_some_and(|(head, before)| among!(head, "name title") && before.iter().all(fits))
}
