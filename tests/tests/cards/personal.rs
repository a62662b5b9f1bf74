use tablekeep_domain::{ColumnEdit, ColumnValues, Edits, Engine, Withheld};
use tablekeep_tests::servers::TestDatabase;

use crate::analysis::{Setup, analyze, insert, on_every_engine};

#[test]
fn personal_values_are_found_by_name_or_value_and_never_stored() {
    let row = |n: usize| {
        let stray = if n == 1 { "stray@example.com" } else { "web" };
        let essay = "Private words. ".repeat(10);
        format!(
            "{n}, 'Private Name', 'p{n}@example.com', '010-5550-{n:04}', '{essay}', '{{\"key\": \"Private\"}}', '{stray}'"
        )
    };
    let sql = format!(
        "CREATE TABLE customers (id int PRIMARY KEY, name varchar(30), c1 varchar(30), c2 varchar(30), c3 text,
            c4 text, channel varchar(30)); {}",
        insert("customers", 50, row)
    );
    on_every_engine(&sql, |database| {
        let analysis = analyze(database);
        assert_eq!(analysis.personal_columns("customers"), ["name", "c1", "c2"]);
        assert_eq!(analysis.column("customers.c2").shape.as_deref(), Some("phone number"));
        assert_eq!(analysis.column("customers.c3").withheld, Some(Withheld::FreeText));
        assert_eq!(analysis.column("customers.c4").withheld, Some(Withheld::Json));
        assert_eq!(analysis.column("customers.c1").values, ColumnValues::default());
        assert_eq!(analysis.codes("customers.channel"), ["[email address]", "web"]);
        for value in ["Private", "example.com", "010-5550"] {
            assert!(!analysis.stored().contains(value), "{value}");
        }
    });
}

#[test]
fn an_administrator_overrides_the_personal_flag() {
    let sql = "CREATE TABLE agents (name varchar(20), motto varchar(20)); INSERT INTO agents VALUES ('crawler', 'hidden')";
    on_every_engine(sql, |database| {
        let edit = |personal| ColumnEdit { personal: Some(personal), ..Default::default() };
        let edits = Edits {
            columns: [("name".into(), edit(false)), ("motto".into(), edit(true))].into(),
            ..Edits::default()
        };
        let analysis = Setup { edits, ..Default::default() }.analyze(&database.url());
        assert_eq!(analysis.personal_columns("agents"), ["motto"]);
        assert!(analysis.stored().contains("crawler") && !analysis.stored().contains("hidden"));
    });
}

#[test]
fn a_column_of_bare_digits_gives_itself_away() {
    let row = |n: usize| {
        let resident = format!("{:02}{:02}{:02}1{:06}", 50 + n, 1 + n % 12, 1 + n % 28, n * 7_919);
        let phone = format!("{}{}{:04}", 201 + n % 80, 300 + n * 7, n * 131);
        format!(
            "'{resident}', '{phone}', '{}', '2024{:02}{:02}10'",
            5_002_000_000 + n,
            1 + n % 12,
            1 + n % 28
        )
    };
    let sql = format!(
        "CREATE TABLE t (c1 varchar(20), c2 varchar(20), c3 varchar(20), c4 varchar(20)); {}",
        insert("t", 40, row)
    );
    on_every_engine(&sql, |database| assert_eq!(analyze(database).personal_columns("t"), ["c1", "c2"]));
}

#[test]
fn a_comment_or_a_foreign_key_gives_a_terse_column_away() {
    let database = TestDatabase::new(Engine::Postgres);
    database.execute(
        "CREATE TABLE users (username text PRIMARY KEY);
         CREATE TABLE tasks (c1 text, c2 text, c3 text REFERENCES users, c4 text);
         COMMENT ON COLUMN tasks.c1 IS '고객명'; COMMENT ON COLUMN tasks.c2 IS 'Customer full name';
         COMMENT ON COLUMN tasks.c4 IS 'How we reach the customer: by post, phone or email'",
    );
    assert_eq!(analyze(&database).personal_columns("tasks"), ["c1", "c2", "c3"]);
}
