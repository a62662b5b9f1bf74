use tablekeep_domain::Engine;
use tablekeep_glossary::{LinkedTable, formula_columns, missing_columns};

fn columns(formula: &str) -> Option<String> {
    let columns = formula_columns(formula, None)?.into_iter();
    let names =
        columns.map(|column| column.qualifier.into_iter().chain([column.name]).collect::<Vec<_>>().join("."));
    Some(names.collect::<Vec<_>>().join(" "))
}

#[test]
fn only_real_columns_count() {
    for (formula, expected) in [
        ("SUM(amt) - SUM(o.tax) WHERE return_yn = 'N'", "amt o.tax return_yn"),
        ("COUNT(*) FILTER (WHERE paid_at::date < CURRENT_DATE - INTERVAL '1 day')", "paid_at"),
        ("TIMESTAMPDIFF(DAY, `opened`, closed) + EXTRACT(YEAR FROM month)", "opened closed month"),
        ("SELECT SUM(o.amt) total FROM shop.orders o ORDER BY total;", "orders.amt"),
        ("SELECT SUM(amt) AS amt FROM orders", "amt"),
        ("WITH d AS (SELECT SUM(amt) AS n FROM orders) SELECT AVG(d.n) FROM d", "amt"),
        ("WHERE 상태 = '완료'", "상태"),
    ] {
        assert_eq!(columns(formula).as_deref(), Some(expected), "{formula}");
    }
}

#[test]
fn prose_and_deep_nesting_are_not_checked() {
    for prose in ["gross sales", "sales less returns and tax", "sales - sales tax", &"(".repeat(5_000)] {
        assert_eq!(columns(prose), None, "{prose}");
    }
    assert_eq!(columns(&format!("a{}", "+a".repeat(3_900))).as_deref(), Some("a"));
}

#[test]
fn missing_columns_respect_qualifiers_and_dialect() {
    let table = |name, columns| LinkedTable { engine: Engine::Mysql, name, columns };
    let tables = [table("orders", vec!["AMT", "state"]), table("items", vec!["qty"])];
    assert_eq!(missing_columns("amt * orders.qty - fee WHERE state = \"paid\"", &tables), ["qty", "fee"]);
    assert!(missing_columns("fee", &[]).is_empty());
}
