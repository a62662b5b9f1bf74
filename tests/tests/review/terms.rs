//! `TERM('…')`, and SQL written by hand beside the definitions in play.

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::DB;

use crate::stores::{Stores, finding, number};

const NET: &str = "SELECT sum(total - discount) FROM orders WHERE status <> 'cancelled'";

on_each_engine!(
    a_term_stands_for_its_formula,
    a_formula_may_filter_an_aggregate,
    written_sql_is_held_to_the_terms_in_play,
    an_approved_condition_is_not_doubted,
    a_figure_that_only_looks_like_the_formula_is_not_vouched_for,
    a_figure_that_cannot_be_read_is_not_taken_for_zero
);

fn defined(engine: Engine) -> Stores {
    let stores = Stores::new(engine);
    stores.define("net revenue", "SUM(TOTAL - discount) WHERE status <> 'cancelled'", &["orders"]);
    stores.define("gross sales", "SUM(orders.total)", &["orders"]);
    stores.define("kept orders", "SELECT COUNT(*) FROM orders o WHERE o.status <> 'cancelled'", &["orders"]);
    stores.define("basket size", "TERM('net revenue') / TERM('kept orders')", &[]);
    stores.define("good store", "rating >= 4", &["stores"]);
    stores
}

fn a_term_stands_for_its_formula(engine: Engine) {
    let stores = defined(engine);
    let first = |sql: &str| stores.first(sql);
    let result = stores.sql("SELECT TERM('Net Revenue'), TERM('gross sales') AS gross FROM orders AS x", &[]);
    assert_eq!(
        (number(&result["rows"][0][0]), &result["columns"]),
        (Some(stores.truth(NET)), &json!(["net revenue", "gross"]))
    );
    assert_eq!(
        result["definitions"],
        json!([{"term": "net revenue", "followed": true}, {"term": "gross sales", "followed": true}])
    );
    assert!((first("SELECT term('basket size') FROM orders") - stores.truth(NET) / 45.0).abs() < 1.0);
    assert_eq!(
        first(
            "SELECT TERM('net revenue') FROM stores s JOIN (SELECT store_id AS id, total AS t, discount, status FROM orders) o USING (id) WHERE TERM('good store')"
        ),
        stores.truth(&format!("{NET} AND store_id IN (1, 2, 5)"))
    );
    assert_eq!(
        first(
            "SELECT TERM('kept orders') FROM stores s LEFT JOIN orders o ON o.store_id = s.id WHERE s.id = 6"
        ),
        0.0
    );
    assert_eq!(
        first(
            "SELECT count(*) FROM stores a JOIN stores b ON b.id = a.parent_id WHERE TERM('good store', 'b')"
        ),
        5.0
    );

    stores.define("unshipped", "SUM(CASE WHEN ship_day IS NULL THEN 1 ELSE 0 END)", &["orders"]);
    stores.define("waiting", "ship_day IS NULL", &["orders"]);
    stores.define("order count", "COUNT(1)", &["orders"]);
    let all_stores = "FROM stores s LEFT JOIN orders o ON o.store_id = s.id";
    assert_eq!(first(&format!("SELECT TERM('unshipped') {all_stores}")), 0.0);
    assert_eq!(first(&format!("SELECT count(*) {all_stores} WHERE TERM('waiting')")), 0.0);
    assert_eq!(first(&format!("SELECT TERM('order count') {all_stores}")), 60.0);

    for (sql, followed) in [
        ("SELECT sum(n) FROM (SELECT TERM('net revenue') AS n FROM orders GROUP BY store_id) t", json!(true)),
        ("SELECT avg(n) FROM (SELECT TERM('basket size') AS n FROM orders GROUP BY store_id) t", Value::Null),
        ("SELECT TERM('gross sales') FROM (SELECT total FROM orders LIMIT 5) t", Value::Null),
        ("SELECT TERM('gross sales') FROM orders o JOIN stores s ON s.id = o.id", Value::Null),
    ] {
        assert_eq!(stores.sql(sql, &[])["definitions"][0]["followed"], followed, "{sql}");
    }

    stores.define("hen", "TERM('egg') + 1", &["orders"]);
    stores.define("egg", "TERM('hen') + 1", &["orders"]);
    stores.define("morale", "How the staff feel about it", &["stores"]);
    for (sql, words) in [
        ("SELECT TERM('net revenue') FROM orders o JOIN items i ON i.order_id = o.id", "would inflate"),
        (
            "SELECT o.id, TERM('kept orders') FROM orders o JOIN items i ON i.order_id = o.id GROUP BY o.id",
            "would inflate",
        ),
        ("SELECT TERM('net revenue') FROM stores", "in its FROM clause"),
        ("SELECT 1 FROM stores a, stores b WHERE TERM('good store')", "more than once"),
        ("SELECT TERM('hen') FROM orders", "hen → egg → hen"),
        ("SELECT TERM('morale') FROM stores", "no formula in SQL"),
        ("SELECT TERM('profit') FROM orders", "no term"),
        ("SELECT TERM(status) FROM orders", "in single quotes"),
        ("SELECT TERM('net revenue') OVER () FROM orders", "no OVER"),
    ] {
        let error = stores.refusal(sql);
        assert!(error.contains(words), "{sql}: {error}");
    }
}

fn a_formula_may_filter_an_aggregate(engine: Engine) {
    let stores = Stores::new(engine);
    stores.define("paid average", "sum(total) FILTER (WHERE status = 'paid') / count(*) FILTER (WHERE status = 'paid') WHERE store_id > 1", &["orders"]);
    let truth = stores.truth("SELECT avg(total) FROM orders WHERE status = 'paid' AND store_id > 1");
    assert_eq!(stores.problems("paid average"), "[]");
    let tried = stores.workspace.json(&["glossary", "try", "paid average"]);
    for value in [
        stores.first("SELECT TERM('paid average') FROM stores s LEFT JOIN orders o ON o.store_id = s.id"),
        number(&tried["total"]["rows"][0][0]).unwrap(),
    ] {
        assert!((value - truth).abs() < 1.0, "{value} for {truth}");
    }
    let written = "SELECT sum(total) / count(*) FROM orders WHERE status = 'paid' AND store_id > 1";
    assert_eq!(stores.sql(written, &["--question", "paid average"])["definitions"][0]["followed"], true);
}

#[test]
fn a_formula_that_cannot_be_used_says_why_once_it_is_saved() {
    let stores = Stores::new(Engine::Mysql);
    stores.define("morale", "How the staff feel about it", &["stores"]);
    stores.define("busy stores", "COUNT(*) GROUP BY store_id HAVING COUNT(*) > 20", &["orders"]);
    for (term, formula, cause) in [
        ("channels", "SUM(total::decimal)", "in place of ::"),
        ("slashed", r"COUNT(*) WHERE status LIKE 'a\\b'", "backslash"),
        ("mood", "TERM('morale') * 2", "no formula in SQL"),
        ("rush", "TERM('busy stores') * 2", "whole query"),
    ] {
        stores.define(term, formula, &["orders"]);
        assert!(stores.problems(term).contains(cause), "{term}: {}", stores.problems(term));
        assert!(stores.refusal(&format!("SELECT TERM('{term}') FROM orders")).contains(cause), "{term}");
    }
    assert_eq!(stores.workspace.json(&["glossary", "try", "busy stores"])["total"]["rows"], json!([]));
}

fn written_sql_is_held_to_the_terms_in_play(engine: Engine) {
    let stores = defined(engine);
    let ask = |question: &str, sql: &str| stores.sql(sql, &["--question", question]);
    let verdict = |question: &str, sql: &str| {
        let result = ask(question, sql);
        let followed = result["definitions"].get(0).map(|term| term["followed"].clone());
        assert_eq!(result["warnings"] != json!([]), followed == Some(json!(false)), "{sql}: {result}");
        followed
    };
    for sql in [
        NET,
        "SELECT round(sum(o.total) - sum(o.discount), 2) FROM orders o WHERE NOT o.status = 'cancelled' AND store_id > 1",
        "SELECT store_id, coalesce(sum(CASE WHEN status IN ('new', 'paid') THEN total - discount ELSE 0 END), 0) FROM orders GROUP BY 1",
        "WITH kept AS (SELECT store_id, total - discount AS net FROM orders WHERE 'cancelled' != status) SELECT sum(net) FROM kept",
        "SELECT sum(n) FROM (SELECT sum(total - discount) AS n FROM orders WHERE status NOT IN ('cancelled') GROUP BY store_id) t",
        "SELECT s.id, sum(total - discount) FROM stores s LEFT JOIN orders o ON o.store_id = s.id AND status <> 'cancelled' GROUP BY s.id",
    ] {
        assert_eq!(verdict("What is our net revenue?", sql), Some(json!(true)), "{sql}");
    }
    for (sql, expected) in [
        ("SELECT sum(total) FROM orders WHERE status <> 'cancelled'", Some(json!(false))),
        ("SELECT sum(total - discount) FROM orders WHERE status <> 'new'", Some(json!(false))),
        (
            "SELECT sum(total - discount) FROM orders o JOIN items i ON i.order_id = o.id WHERE status <> 'cancelled'",
            Some(json!(false)),
        ),
        ("SELECT sum(total - discount) FROM orders WHERE length(status) < 9", Some(Value::Null)),
        ("SELECT status, sum(total - discount) FROM orders GROUP BY status", Some(Value::Null)),
        (
            "SELECT sum(total - discount) FROM (SELECT * FROM orders WHERE status <> 'cancelled' LIMIT 5) t",
            Some(Value::Null),
        ),
        (&format!("{NET} UNION ALL SELECT sum(total - discount) FROM orders"), Some(Value::Null)),
        ("SELECT min(total), max(total), count(*) FROM orders", None),
        ("SELECT * FROM orders WHERE status = 'new'", None),
    ] {
        assert_eq!(verdict("What is our net revenue?", sql), expected, "{sql}");
    }
    let unfiltered = "SELECT sum(total - discount) FROM orders";
    let result = ask("net revenue", unfiltered);
    let message = finding(&result, "definition_not_followed").unwrap();
    assert!(
        ["orders.status <> 'cancelled'", "18,240", "13,605"].iter().all(|words| message.contains(words)),
        "{message}"
    );
    assert_eq!(verdict("", unfiltered), None);
    assert_eq!(verdict("", "SELECT count(*) AS good_stores FROM stores"), Some(json!(false)));
    assert_eq!(verdict("", "SELECT sum(total - discount) AS net_revenue FROM orders"), Some(json!(false)));
    assert_eq!(
        ask("gross sales or net revenue?", "SELECT sum(total) FROM orders")["definitions"],
        json!([{"term": "gross sales", "followed": true}])
    );
    assert_eq!(
        verdict("How many good stores?", "SELECT count(*) FROM stores WHERE NOT rating < 4"),
        Some(json!(true))
    );
    assert_eq!(
        verdict("How many good stores?", "SELECT count(*) FROM stores WHERE rating >= 3"),
        Some(json!(false))
    );
}

#[test]
fn a_formula_that_no_longer_fits_is_a_problem_that_the_model_is_told_of() {
    let stores = defined(Engine::Sqlite);
    stores.define("refunds", "SUM(total) WHERE status = 'refunded'", &["orders"]);
    stores.define("nonsense", "SUM(status)", &["orders"]);
    let problems = |term: &str| stores.problems(term);
    assert_eq!(problems("net revenue"), "[]");
    assert!(
        problems("refunds").contains("No row has 'refunded'")
            && problems("nonsense").contains("not a number")
    );
    for (at, (formula, words)) in [
        ("SUM(total + status)", "not a number"),
        ("SUM(CASE WHEN total > 0 THEN status END)", "not a number"),
        ("COUNT(*) WHERE total > 'large'", "is a number"),
        ("SUMM(total)", "SUMM"),
        ("SELECT sum(total) FROM ordres", "a table that cannot be used"),
    ]
    .into_iter()
    .enumerate()
    {
        stores.define(&format!("slip {at}"), formula, &["orders"]);
        assert!(problems(&format!("slip {at}")).contains(words), "{formula}");
    }
    stores.database.execute("CREATE TABLE visits (id int PRIMARY KEY, status_code int); INSERT INTO visits SELECT id, 1 + id % 3 FROM orders");
    stores.workspace.ok(&["check", DB]);
    stores.workspace.ok(&["analyze", DB, "visits"]);
    stores.define("late visits", "COUNT(*) WHERE status_code = 3", &["visits"]);
    assert_eq!(problems("late visits"), "[]");
    stores.database.execute("UPDATE visits SET status_code = 2 WHERE status_code = 3");
    stores.workspace.ok(&["check", DB]);
    assert!(
        problems("late visits").contains("No row has '3' in visits.status_code. Its values are '1', '2'.")
    );
    assert_eq!(stores.workspace.json(&["tool", "card", DB, "visits"])["state"], "analyzed");
    stores.database.execute("INSERT INTO visits VALUES (61, 3)");
    stores.workspace.ok(&["check", DB]);
    assert_eq!(problems("late visits"), "[]");
    stores.define("refund share", "TERM('refunds') / TERM('gross sales')", &[]);
    assert!(problems("refund share").contains("No row has 'refunded'"));
    stores.database.execute("ALTER TABLE orders DROP COLUMN discount");
    stores.workspace.ok(&["check", DB]);
    assert!(problems("net revenue").contains("discount") && problems("basket size").contains("discount"));
    let guessed = stores.sql("SELECT sum(total) AS net_revenue FROM orders", &[]);
    assert_eq!(guessed["definitions"], json!([{"term": "net revenue", "followed": null}]));

    let block = |question: &str| stores.workspace.json(&["glossary", "match", question])["block"].to_string();
    assert!(block("refunds").contains("No row has 'refunded'") && block("refunds").contains("TERM("));
    assert!(block("basket size").contains("Term: kept orders"), "{}", block("basket size"));
}

#[test]
fn a_formula_is_tried_in_total_and_by_month() {
    let stores = defined(Engine::Sqlite);
    let tried = stores.workspace.json(&["glossary", "try", "net revenue"]);
    assert_eq!(number(&tried["total"]["rows"][0][0]), Some(stores.truth(NET)));
    assert_eq!(tried["by_month"]["rows"][0][0], "2024-01");
}

#[test]
fn the_block_names_near_terms_and_a_match_inside_a_longer_word() {
    let stores = defined(Engine::Sqlite);
    stores.define("매출", "SUM(total)", &["orders"]);
    let matched = |question: &str| stores.workspace.json(&["glossary", "match", question]);
    let near = matched("What is our revenue, net of discounts?");
    assert_eq!((&near["entries"], &near["near"]), (&json!([]), &json!(["net revenue"])));
    assert!(
        near["block"].to_string().contains("net revenue") && !near["block"].to_string().contains("cancelled")
    );
    assert!(matched("매출원가는?")["block"].to_string().contains("only the start of 매출원가는"));
    assert!(!matched("매출은 얼마?")["block"].to_string().contains("only the start"));
}

fn an_approved_condition_is_not_doubted(engine: Engine) {
    let stores = Stores::new(engine);
    stores.define("lesser store", "rating <> 5", &["stores"]);
    stores.define("kept order", "status <> 'cancelled'", &["orders"]);
    for (start, term, condition) in [
        ("SELECT count(*) FROM stores WHERE", "lesser store", "rating NOT IN (5)"),
        (
            "SELECT count(DISTINCT s.id) FROM stores s JOIN orders o ON o.store_id = s.id WHERE",
            "kept order",
            "o.status <> 'cancelled'",
        ),
    ] {
        let written = format!("{start} {condition}");
        assert_ne!(stores.sql(&written, &[])["warnings"], json!([]), "{written}");
        assert_eq!(stores.sql(&written, &["--question", term])["findings"], json!([]), "{written}");
        assert_eq!(stores.sql(&format!("{start} TERM('{term}')"), &[])["findings"], json!([]), "{term}");
    }
    let other = stores.sql("SELECT count(*) FROM stores WHERE TERM('lesser store') AND parent_id <> 2", &[]);
    assert!(finding(&other, "nulls_dropped").unwrap().starts_with("parent_id <> 2"), "{other}");
}

fn a_figure_that_only_looks_like_the_formula_is_not_vouched_for(engine: Engine) {
    let stores = Stores::new(engine);
    stores.define("gross sales", "SUM(total)", &["orders"]);
    stores.define("mean order", "AVG(total)", &["orders"]);
    stores.define("paid rate", "SUM(CASE WHEN status = 'paid' THEN discount END) / SUM(total)", &["orders"]);
    stores.define("pairs", "SUM(quantity / 2)", &["items"]);
    let by_store = |figure: &str| format!("(SELECT store_id, {figure} AS n FROM orders GROUP BY store_id) t");
    let repeated = |figure: &str| {
        format!("SELECT sum(n) FROM {} JOIN orders o ON o.store_id = t.store_id", by_store(figure))
    };
    let mut cases = vec![
        ("mean order", format!("SELECT avg(n) FROM {}", by_store("avg(total)"))),
        ("gross sales", repeated("sum(total)")),
        ("gross sales", repeated("TERM('gross sales')")),
        (
            "gross sales",
            "SELECT sum(n) FROM (SELECT sum(total) AS n FROM orders o JOIN items i ON i.order_id = o.id GROUP BY store_id) t".into(),
        ),
        ("paid rate", "SELECT sum(discount) / sum(total) FROM orders WHERE status = 'paid'".into()),
    ];
    if !matches!(engine, Engine::Mysql | Engine::Duckdb) {
        cases.push(("pairs", "SELECT sum(quantity / 2.0) FROM items".into()));
    }
    if engine == Engine::Postgres {
        let subtotals =
            "SELECT sum(n) FROM (SELECT sum(total) AS n FROM orders GROUP BY ROLLUP (store_id)) t";
        cases.push(("gross sales", subtotals.into()));
    }
    for (term, sql) in cases {
        let verdict = &stores.sql(&sql, &["--question", term])["definitions"][0];
        assert!(verdict["term"] == term && verdict["followed"] != true, "{sql}: {verdict}");
    }
}

fn a_figure_that_cannot_be_read_is_not_taken_for_zero(engine: Engine) {
    let stores = Stores::new(engine);
    stores.workspace.ok(&["edit", DB, "orders", "total", "--personal", "yes"]);
    stores.define("top order", "MAX(total) WHERE store_id = 2", &["orders"]);
    stores.define("last order", "MAX(placed_at) WHERE store_id = 2", &["orders"]);
    for figure in ["max(total) AS top_order", "sum(total) AS top_order", "max(placed_at) AS last_order"] {
        let warnings = stores.sql(&format!("SELECT {figure} FROM orders"), &[])["warnings"].to_string();
        assert!(
            warnings.contains("leaves out the filter") && !warnings.contains("gives"),
            "{figure}: {warnings}"
        );
    }
}

#[test]
fn another_way_to_a_term_is_no_deviation() {
    let stores = defined(Engine::Sqlite);
    // SQLite divides whole amounts as whole numbers.
    stores.database.execute("UPDATE orders SET total = total + 0.5");
    stores.define("paid share", "SUM(CASE WHEN status = 'paid' THEN total END) / SUM(total)", &["orders"]);
    stores.define("harbour sales", "SUM(total) WHERE stores.name = 'Harbour'", &["orders", "stores"]);
    for (question, sql, is_warned) in [
        ("basket size", "SELECT TERM('net revenue') FROM orders", false),
        ("basket size", NET, false),
        ("basket size", "SELECT sum(total - discount) FROM orders", true),
        (
            "paid share",
            "SELECT 100.0 * sum(total) FILTER (WHERE status = 'paid') / sum(total) FROM orders",
            false,
        ),
        ("harbour sales", "SELECT sum(total) FROM orders WHERE store_id = 3", false),
        ("harbour sales", "SELECT sum(total) FROM orders", true),
    ] {
        let warnings = &stores.sql(sql, &["--question", question])["warnings"];
        let deviates = warnings.to_string().contains("does not follow");
        assert_eq!(deviates, is_warned, "{sql}: {warnings}");
    }
}
