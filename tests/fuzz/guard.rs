//! The guard never panics, and what it sends to the server reads the tables and the values that it reported.

#![no_main]

use tablekeep_domain::{Engine, Result, TableName};
use tablekeep_sources::driver;
use tablekeep_sql::{Allowed, Origin, Reach, Statement, resolve};

/// The text to send, the tables read, and whether an email is among the values.
fn check(sql: &str, engine: Engine) -> Result<(String, (Vec<TableName>, bool))> {
    let schema = driver(engine).abilities.has_schemas.then_some("public");
    let columns = ["id", "email", "status"].map(String::from);
    let tables: Vec<_> = ["t", "u"].map(|name| (TableName::new(schema, name), columns.to_vec())).into();
    let statement = Statement::parse(sql, tablekeep_sources::dialect(engine))?;
    let query = resolve(&statement, "db", &tables)?;
    let emails = query.follow(Reach::Values, |origin| matches!(origin, Origin::Column(_, "email")));
    Ok((query.permit(Allowed::default())?.sql(), (query.tables.clone(), emails.anywhere())))
}

libfuzzer_sys::fuzz_target!(|sql: &str| {
    for engine in [Engine::Postgres, Engine::Mysql, Engine::Sqlite, Engine::Duckdb, Engine::Trino] {
        if let Ok((sent, read)) = check(sql, engine)
            && let Ok((_, again)) = check(&sent, engine)
        {
            assert_eq!(again, read, "{sent}");
        }
    }
});
