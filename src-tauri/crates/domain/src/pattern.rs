use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::TableName;

/// A name in which `*` matches any run of characters. Letter case matters, since `PERSONS` and `persons` can
/// be two tables with different readers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Pattern(pub String);

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        let Some((head, after_head)) = self.0.split_once('*') else { return self.0 == text };
        let (middle, tail) = after_head.rsplit_once('*').unwrap_or(("", after_head));
        let Some(inner) = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)) else {
            return false;
        };
        middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }

    /// Tried on `table` and `schema.table`. Only a pattern of three parts is tried on `catalog.schema.table`, or
    /// `sales.*` would also take in a whole catalog of that name.
    pub fn matches_table(&self, name: &TableName) -> bool {
        let names_catalog = name.catalog.is_some() && self.0.matches('.').count() >= 2;
        name.spellings().take(if names_catalog { 3 } else { 2 }).any(|spelling| self.matches(&spelling))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_star_is_special() {
        for (pattern, text, expected) in [
            ("*", "", true),
            ("ord*", "orders", true),
            ("*__dbt_tmp", "orders__dbt_tmp", true),
            ("a*b*c", "a-c-b-c", true),
            ("a*a", "a", false),
            ("a*b*c*d", "acbd", false),
            ("ord?rs", "orders", false),
            ("주문*", "주문상세", true),
            ("orders", "ORDERS", false),
        ] {
            assert_eq!(Pattern(pattern.into()).matches(text), expected, "{pattern} on {text}");
        }
    }
}
