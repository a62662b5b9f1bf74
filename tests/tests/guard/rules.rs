use tablekeep_domain::Engine::{self, Duckdb, Mysql, Postgres, Sqlite};
use tablekeep_domain::{ErrorCode, Result, TableName};
use tablekeep_sql::{MAX_LENGTH, MAX_NESTING};

use crate::fixture::{Checked, Guard};

pub fn guard(engine: Engine) -> Guard {
    let table = |schema, table, columns: &str| {
        let name = TableName::new((engine == Postgres).then_some(schema), table);
        (name, columns.split_whitespace().map(String::from).collect())
    };
    let mut tables = vec![
        table("public", "orders", "status id"),
        table("public", "customers", "id email"),
        table("public", "Items", "id"),
    ];
    if engine == Postgres {
        tables.extend(["a", "b"].map(|schema| table(schema, "twice", "")));
    }
    Guard { engine, database: "shop".into(), tables }
}

fn check(engine: Engine, sql: &str) -> Result<Checked> {
    guard(engine).check(sql)
}

#[test]
fn tables_are_resolved_by_each_engines_case_rules() {
    let sql = |engine, sql| check(engine, sql).unwrap().sql;
    assert_eq!(sql(Postgres, "SELECT 1 FROM ORDERS; -- x"), r#"SELECT 1 FROM "public"."orders""#);
    assert_eq!(sql(Mysql, "SELECT 1 FROM shop.Items"), "SELECT 1 FROM `shop`.`Items`");
    assert!(check(Mysql, "SELECT 1 FROM items").unwrap_err().to_string().contains("`shop`.`Items`"));
    assert_eq!(sql(Sqlite, "SELECT '한'\nFROM ITEMS i"), "SELECT '한'\nFROM `main`.`Items` i");
    assert!(check(Postgres, "SELECT 1 FROM Items").unwrap_err().to_string().contains(r#""public"."Items""#));
    assert_eq!(check(Postgres, "SELECT 1 FROM twice").unwrap_err().code, ErrorCode::Ambiguous);
    assert_eq!(
        sql(Postgres, "SELECT shop.public.orders.id FROM shop.public.orders"),
        r#"SELECT shop.public.orders.id FROM "public"."orders""#
    );
    assert_eq!(check(Postgres, "SELECT 1 FROM other.public.orders").unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(check(Mysql, "SELECT 1 FROM other.orders").unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn the_tables_read_are_known_before_their_columns() {
    let sql = "WITH c AS (SELECT added FROM orders) SELECT * FROM c, orders, customers";
    let tables = guard(Sqlite).tables_read(sql).unwrap();
    assert_eq!(tables, ["orders", "customers"].map(|table| TableName::new(None, table)));
    assert!(check(Sqlite, sql).unwrap_err().to_string().contains("status, id"));
}

#[test]
fn an_administrator_adds_functions_by_their_full_name_or_a_pattern() {
    assert!(check(Postgres, "SELECT GEO_area(1)").is_ok() && check(Postgres, "SELECT geography(1)").is_err());
    assert!(check(Postgres, "SELECT FIN.rate(1), a FROM fin.rate(2) r(a)").is_ok());
    assert_eq!(check(Postgres, "SELECT rate(1)").unwrap_err().code, ErrorCode::Refused);
}

#[test]
fn an_unexpected_shape_is_masked_whole() {
    let masked = |sql, names: &[&str]| {
        guard(Mysql).masked(sql, &names.iter().map(|name| (*name).into()).collect::<Vec<_>>())
    };
    assert_eq!(masked("SELECT * FROM customers", &["ID", "email"]), [false, true]);
    assert_eq!(masked("SELECT * FROM customers", &["email", "id"]), [true, true]);
    assert_eq!(masked("SELECT * FROM customers", &["email"]), [true]);
    assert_eq!(masked("SELECT * FROM Items", &["id", "added"]), [true, true]);
    assert!(!check(Mysql, "SELECT count(*), max(id) FROM customers").unwrap().touches_personal);
}

#[test]
fn huge_queries_pass_or_are_refused_on_a_small_stack() {
    let test = || {
        for engine in [Postgres, Mysql, Sqlite, Duckdb] {
            let code = |sql: String| check(engine, &sql).err().map(|error| error.code);
            let chain = |link: &str| format!("SELECT 1{}", link.repeat((MAX_LENGTH - 8) / link.len()));
            let nest = |open: &str, close: &str, n| format!("SELECT {}1{}", open.repeat(n), close.repeat(n));
            assert_eq!(code(chain("+1")), None);
            assert_eq!(code(chain(" UNION SELECT 1")), None);
            assert_eq!(code(nest("(SELECT ", ")", MAX_NESTING)), None);
            assert_eq!(code(chain("+1") + "+1+1"), Some(ErrorCode::TooLarge));
            assert_eq!(code(nest("(", ")", MAX_NESTING + 1)), Some(ErrorCode::TooLarge));
            for open in ["- ", "NOT ", "CASE WHEN "] {
                assert!(code(nest(open, "", 5000)).is_some(), "{open}");
            }
            for open in ["CAST(", "ceil(", "substring(", "position(", "ARRAY[", "* FROM (", "1 IN (", "("] {
                assert!(code(nest(open, ") +", MAX_NESTING)).is_some(), "{open}");
            }
            let doubling =
                (0..30).fold("orders".to_owned(), |from, _| format!("(SELECT *, * FROM {from}) t"));
            assert_eq!(code(format!("SELECT 1 FROM {doubling}")), Some(ErrorCode::TooLarge));
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn mutated_queries_never_panic_and_their_rewrite_reads_the_same_tables() {
    let seeds = [
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r) SELECT * FROM r, orders o WHERE o.id IN (1, 3)",
        "SELECT (SELECT max(email) FROM customers), 'é\\'' FROM orders NATURAL JOIN customers c /* x */ ORDER BY 1",
        "SELECT CASE status WHEN 'a' THEN 1 END, sum(id) OVER (ORDER BY id), e.* FROM orders, json_each('[]') e",
    ];
    let pieces: Vec<_> =
        "' \" ` \\ $$ $a -- /* */ # ( ) [ ] . , ; * :: \n \r \u{a0} 한 0x 1e E' FROM AS orders SELECT"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(7);
    let mut passed = 0;
    for round in 0..9000 {
        let mut sql = seeds[random.usize(..seeds.len())].to_owned();
        for _ in 0..random.usize(1..4) {
            let start = sql.floor_char_boundary(random.usize(..=sql.len()));
            let end = sql.floor_char_boundary(start + random.usize(..3));
            sql.replace_range(start..end, pieces[random.usize(..pieces.len())]);
        }
        let engine = [Postgres, Mysql, Sqlite, Duckdb][round % 4];
        if let Ok(checked) = check(engine, &sql) {
            passed += 1;
            let again = guard(engine).tables_read(&checked.sql);
            assert_eq!(again, Ok(checked.tables), "{engine:?}: {sql}\n{}", checked.sql);
        }
    }
    assert!(passed > 100, "{passed}");
}
