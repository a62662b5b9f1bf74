//! The SQL guard against real servers, on an owner's account, so that only the guard stands in the way.

/// Makes two tests of each `fn name(engines: &[Engine])`, since Trino is not always there.
macro_rules! on_all_engines {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn local() {
                super::$test(&crate::fixture::ENGINES);
            }

            #[test]
            #[ignore = "needs scripts/trino"]
            fn trino() {
                super::$test(&[tablekeep_domain::Engine::Trino]);
            }
        }
    )*};
}

mod fixture;
mod keywords;
mod rules;
mod samples;
mod structure;

use std::time::Duration;

use fixture::{ENGINES, Fixture, run};
use tablekeep_domain::{ConnectionOptions, Engine, ErrorCode};
use tablekeep_sources::{Credentials, Query, open, parse_url};
use tablekeep_tests::servers::{Session, cases};
use tokio_util::sync::CancellationToken;

on_all_engines!(
    analytic_queries_give_the_same_result_as_their_original_text,
    writes_and_escapes_are_refused,
    personal_values_are_masked_and_nothing_else,
    a_hidden_table_gets_the_reply_of_a_name_that_never_existed
);

/// Runs every case on every engine, and reports all the failures together.
fn each_case(
    engines: &[Engine],
    list: &str,
    fewest: usize,
    test: impl Fn(&Fixture, &mut Session, &str) -> Result<(), String>,
) {
    let mut failures = Vec::new();
    for &engine in engines {
        let (fixture, cases) = (Fixture::new(engine), cases(list, engine));
        assert!(cases.len() >= fewest, "{engine:?} has {} cases", cases.len());
        let mut session = fixture.database.session();
        for case in cases {
            let failure = test(&fixture, &mut session, case).err();
            failures.extend(failure.map(|failure| format!("{engine:?}: {case}\n    {failure}")));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn same<T: PartialEq + std::fmt::Debug>(actual: T, expected: T) -> Result<(), String> {
    if actual == expected { Ok(()) } else { Err(format!("got {actual:?}, not {expected:?}")) }
}

fn analytic_queries_give_the_same_result_as_their_original_text(engines: &[Engine]) {
    each_case(engines, include_str!("accepted.txt"), 60, |fixture, session, sql| {
        let checked = fixture.check(sql).map_err(|error| error.to_string())?;
        same(fixture.guard.tables_read(sql), Ok(checked.tables.clone()))?;
        let original = sql.trim_end_matches([';', ' ']);
        let (columns, rows) = run(session, &checked.sql)?;
        // MariaDB names this one column by its text, in which the guard parts the two minus signs.
        let mut names: Vec<_> = columns.iter().map(|name| name.replace("1- -1", "1--1")).collect();
        let (own_names, own_rows) = run(session, original)?;
        // DuckDB prints a subquery in its own way, where the guard names it as it was written.
        for (name, own) in names.iter_mut().zip(&own_names) {
            if fixture.guard.engine == Engine::Duckdb && own.contains("SELECT") {
                name.clone_from(own);
            }
        }
        same((names, rows), (own_names, own_rows))?;
        same(fixture.guard.masked(sql, &columns).contains(&true) && !checked.touches_personal, false)
    });
}

fn writes_and_escapes_are_refused(engines: &[Engine]) {
    each_case(engines, include_str!("refused.txt"), 30, |fixture, _, sql| match fixture.check(sql) {
        Ok(checked) => Err(format!("passed as {}", checked.sql)),
        Err(error) => same(error.remedy.is_some(), true),
    });
}

fn personal_values_are_masked_and_nothing_else(engines: &[Engine]) {
    each_case(engines, include_str!("masks.txt"), 18, |fixture, session, case| {
        let (expected, sql) = case.split_once(" | ").unwrap();
        let checked = fixture.check(sql).map_err(|error| error.to_string())?;
        let (columns, rows) = run(session, &checked.sql)?;
        let masked = fixture.guard.masked(sql, &columns);
        let mut shown = rows.iter().flat_map(|row| row.iter().zip(&masked)).filter(|(_, masked)| !**masked);
        same(shown.find(|(cell, _)| cell.as_ref().is_some_and(|text| text.contains("@example"))), None)?;
        let marks: String = masked.iter().map(|masked| if *masked { 'x' } else { '-' }).collect();
        same((marks.as_str(), checked.touches_personal), (expected.trim(), true))
    });
}

fn a_hidden_table_gets_the_reply_of_a_name_that_never_existed(engines: &[Engine]) {
    let positions = "pmsdt | SELECT * FROM @
        pmsdt | SELECT 1 FROM orders LEFT JOIN (customers JOIN @ USING (id)) ON true
        pmsdt | SELECT 1 FROM orders o JOIN customers c ON c.id IN (SELECT id FROM @)
        pmsdt | SELECT (SELECT pay FROM @)
        pmsdt | SELECT * FROM (SELECT 1 UNION SELECT pay FROM @) t
        pmsdt | WITH unused AS (SELECT * FROM @) SELECT 1
        pmsdt | WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT pay FROM r, @) SELECT * FROM r
        pmsdt | SELECT 1 FROM orders WHERE EXISTS (SELECT 1 FROM @)
        pmsdt | SELECT 1 FROM orders GROUP BY (SELECT pay FROM @)
        pmsdt | SELECT count(*) FROM orders HAVING count(*) < (SELECT pay FROM @)
        pmsdt | SELECT 1 FROM orders ORDER BY (SELECT pay FROM @)
        pmsdt | SELECT CASE WHEN true THEN coalesce((SELECT pay FROM @), 0) END
        pmsdt | SELECT sum(id) OVER (PARTITION BY (SELECT pay FROM @)) FROM orders
        pmsdt | SELECT 1 FROM orders WINDOW w AS (ORDER BY (SELECT pay FROM @))
        pmsdt | VALUES ((SELECT pay FROM @))
        psd | SELECT 1 LIMIT 1 OFFSET (SELECT pay FROM @)
        psd | SELECT count(*) FILTER (WHERE id IN (SELECT id FROM @)) FROM orders
        psd | SELECT * FROM json_each((SELECT json_array(pay) FROM @))
        pd  | SELECT DISTINCT ON ((SELECT pay FROM @)) 1
        p   | SELECT 1 FROM orders, LATERAL (SELECT * FROM public.@) l
        pd  | SELECT * FROM unnest(ARRAY(SELECT pay FROM @))
        pd  | SELECT (ARRAY[1])[(SELECT id FROM @)]
        d   | FROM @
        d   | FROM orders WHERE id IN (FROM main.@)
        d   | SELECT * REPLACE ((SELECT pay FROM @) AS id) FROM orders
        d   | SELECT id FROM orders QUALIFY rank() OVER () < (SELECT pay FROM @)
        d   | SELECT {'a': [(SELECT pay FROM @)]}
        t   | SELECT * FROM UNNEST((SELECT array_agg(pay) FROM public.@)) WITH ORDINALITY u(a, n)
        t   | SELECT TRY_CAST((SELECT pay FROM @) AS int)
        m   | SELECT * FROM JSON_TABLE((SELECT pay FROM @), '$' COLUMNS (v int PATH '$')) j";
    each_case(engines, positions, 15, |fixture, _, sql| {
        let reply = |table| {
            let error = fixture.check(&sql.replace('@', table)).err();
            error.map(|error| (error.code, error.to_string().replace(table, "@")))
        };
        same(reply("payroll").map(|(code, _)| code), Some(ErrorCode::NotFound))?;
        same(reply("payroll"), reply("never_existed"))
    });
}

#[test]
fn no_setting_makes_the_server_end_a_string_elsewhere() {
    let backslash = r"SELECT 'a\', (SELECT pay FROM payroll) -- '";
    for (engine, setting, sql) in [
        (Engine::Mysql, "sql_mode = 'NO_BACKSLASH_ESCAPES'", backslash),
        (Engine::Mysql, "sql_mode = 'ANSI_QUOTES'", r#"SELECT 1 AS "a\", (SELECT pay FROM payroll) -- ""#),
        (
            Engine::Postgres,
            "standard_conforming_strings = off",
            r"SELECT 'a\'', (SELECT pay FROM payroll) -- '",
        ),
    ] {
        let fixture = Fixture::new(engine);
        let mut session = fixture.database.session();
        session.execute(&format!("SET {setting}"));
        assert_eq!(
            run(&mut session, sql).unwrap().1[0][1].as_deref(),
            Some("777"),
            "unguarded, {sql} reads the table"
        );
        assert_eq!(run(&mut session, &fixture.check(sql).unwrap().sql).unwrap().0.len(), 1, "{sql}");
    }
}

#[test]
fn the_search_path_cannot_swap_a_table() {
    let fixture = Fixture::new(Engine::Postgres);
    let mut session = fixture.database.session();
    session.execute("CREATE SCHEMA other; CREATE TABLE other.orders (id int); SET search_path = other");
    let checked = fixture.check("SELECT count(*) FROM orders").unwrap();
    assert_eq!(run(&mut session, &checked.sql).unwrap().1, [[Some("3".to_owned())]]);
}

#[tokio::test(flavor = "multi_thread")]
async fn guarded_queries_run_through_a_source() {
    for engine in ENGINES {
        let fixture = Fixture::new(engine);
        let (address, _) = parse_url(&fixture.database.owner_url()).unwrap();
        let source = open(&address, &ConnectionOptions::default(), Credentials::default()).unwrap();
        let run = async |sql: &str| {
            let timeout = Duration::from_secs(60);
            let query = Query { sql: sql.into(), timeout, max_rows: 1000, max_bytes: 1 << 20 };
            let result = source.run_query(&query, &CancellationToken::new()).await;
            result.unwrap_or_else(|error| panic!("{engine:?}: {sql}\n{error}"))
        };
        for sql in cases(include_str!("accepted.txt"), engine) {
            let checked = fixture.check(sql).unwrap();
            let result = run(&checked.sql).await;
            assert_eq!(result.rows, run(sql.trim_end_matches([';', ' '])).await.rows, "{engine:?}: {sql}");
            assert!(
                checked.touches_personal || !fixture.guard.masked(sql, &result.columns).contains(&true),
                "{sql}"
            );
        }
        source.close().await;
    }
}
