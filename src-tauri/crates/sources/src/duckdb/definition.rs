//! DuckDB prints the lists after a view's `*` in another order whenever the file is written.

const LISTS: [&str; 3] = [" EXCLUDE (", " REPLACE (", " RENAME ("];

/// The same query with those lists sorted.
pub(super) fn in_one_order(sql: &str) -> String {
    // For each open bracket: whether it is such a list, and its items so far.
    let (mut open, mut quote) = (vec![(false, vec![String::new()])], None);
    for (at, c) in sql.char_indices() {
        let mut text = c.to_string();
        match c {
            _ if quote.is_some() => quote = quote.filter(|own| *own != c),
            '\'' | '"' => quote = Some(c),
            '(' | '[' | '{' => {
                open.push((LISTS.iter().any(|list| sql[..=at].ends_with(list)), vec![text, String::new()]));
                continue;
            }
            ')' | ']' | '}' if open.len() > 1 => {
                let (is_list, mut items) = open.pop().unwrap_or_default();
                let opening = items.remove(0);
                if is_list {
                    items.iter_mut().for_each(|item| *item = item.trim().to_owned());
                    items.sort();
                }
                text = format!("{opening}{}{c}", items.join(", "));
            }
            _ => {}
        }
        match open.last_mut() {
            Some((true, items)) if c == ',' && quote.is_none() => items.push(String::new()),
            Some((_, items)) => items.last_mut().into_iter().for_each(|item| item.push_str(&text)),
            None => {}
        }
    }
    match &open[..] {
        [(_, whole)] => whole.concat(),
        _ => sql.to_owned(),
    }
}
