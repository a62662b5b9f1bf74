//! What the tests share: real servers on loopback, and workspaces driven through the real command.

pub mod clock;
pub mod fixtures;
pub mod keyring;
pub mod model_server;
pub mod samples;
pub mod served;
pub mod servers;
pub mod tpch;
pub mod workspace;

/// Makes a test per engine out of each `fn name(engine: Engine)`. After `and_warehouses:`, DuckDB and Trino get one too.
#[macro_export]
macro_rules! on_each_engine {
    (and_warehouses: $($test:ident),* $(,)?) => {$(
        $crate::on_each_engine!(@ $test postgres Postgres, mysql Mysql, sqlite Sqlite, duckdb Duckdb,
            #[ignore = "needs scripts/trino"] trino Trino);
    )*};
    (@ $test:ident $($(#[$mark:meta])* $name:ident $engine:ident),*) => {
        mod $test {$(
            #[test]
            $(#[$mark])*
            fn $name() {
                super::$test(tablekeep_domain::Engine::$engine);
            }
        )*}
    };
    ($($test:ident),* $(,)?) => {$(
        $crate::on_each_engine!(@ $test postgres Postgres, mysql Mysql, sqlite Sqlite);
    )*};
}
