use sqlx::{AssertSqlSafe, Column as _, Executor, Row, SqlSafeStr, Statement as _};
use tablekeep_domain::{Engine, Result, TableName};
use tablekeep_sources::dialect;
use tablekeep_sql::{Allowed, Origin, Reach, Resolved, Statement, resolve};
use tablekeep_tests::servers::{Rows, Session, TestDatabase};

pub const ENGINES: [Engine; 4] = [Engine::Postgres, Engine::Mysql, Engine::Sqlite, Engine::Duckdb];

const PERSONAL: [&str; 3] = ["name", "email", "salary"];

/// What a query may name.
pub struct Guard {
    pub engine: Engine,
    pub database: String,
    pub tables: Vec<(TableName, Vec<String>)>,
}

/// A query that may run.
#[derive(Debug)]
pub struct Checked {
    pub sql: String,
    pub tables: Vec<TableName>,
    pub touches_personal: bool,
}

fn is_personal(origin: Origin) -> bool {
    matches!(origin, Origin::Column(_, name) | Origin::JsonKey(name) if PERSONAL.contains(&name))
}

impl Guard {
    pub fn resolved<T>(&self, sql: &str, ask: impl FnOnce(&Resolved) -> Result<T>) -> Result<T> {
        ask(&resolve(&Statement::parse(sql, dialect(self.engine))?, &self.database, &self.tables)?)
    }

    pub fn check(&self, sql: &str) -> Result<Checked> {
        self.resolved(sql, |query| {
            let functions = ["fin.Rate".into(), "geo_*".into()];
            Ok(Checked {
                sql: query.permit(Allowed { functions: &functions, types: &[] })?.sql(),
                tables: query.tables.clone(),
                touches_personal: query.follow(Reach::Values, is_personal).anywhere(),
            })
        })
    }

    /// As it is found before any table's columns are known.
    pub fn tables_read(&self, sql: &str) -> Result<Vec<TableName>> {
        let tables = self.tables.iter().map(|(name, _)| (name.clone(), Vec::new())).collect();
        let bare = Self { tables, database: self.database.clone(), ..*self };
        bare.resolved(sql, |query| {
            query.require_known_names(Allowed::default()).map(|()| query.tables.clone())
        })
    }

    pub fn masked(&self, sql: &str, columns: &[String]) -> Vec<bool> {
        self.resolved(sql, |query| Ok(query.follow(Reach::Values, is_personal).in_result(columns))).unwrap()
    }
}

/// Two usable tables, and `payroll`, which the owner can read but the guard is not told of.
pub struct Fixture {
    pub database: TestDatabase,
    pub guard: Guard,
}

impl Fixture {
    pub fn new(engine: Engine) -> Self {
        let database = TestDatabase::new(engine);
        let json = match engine {
            Engine::Postgres => "jsonb",
            Engine::Duckdb => "json",
            _ => "text",
        };
        database.execute(&format!(
            r#"CREATE TABLE customers (id int PRIMARY KEY, name text, email text, city text, salary int);
            CREATE TABLE orders (id int PRIMARY KEY, customer_id int, status text, amount decimal(10, 2),
                placed date, doc {json});
            CREATE TABLE payroll (id int, pay int);
            INSERT INTO payroll VALUES (1, 777);
            INSERT INTO customers VALUES (1, 'Ann', 'ann@example.com', 'Seoul', 10),
                (2, 'Bo', 'bo@example.com', 'Busan', 20), (5, 'Cy', 'cy@example.com', NULL, 30);
            INSERT INTO orders VALUES (1, 1, 'paid', 10.5, '2024-01-05', '{{"a": 1, "tags": ["x", "y"]}}'),
                (2, 1, 'new', 20, '2024-02-06', '{{"a": 2, "tags": []}}'), (3, 2, 'paid', 30, '2024-03-07', NULL)"#
        ));
        let tables = [
            ("customers", "id name email city salary"),
            ("orders", "id customer_id status amount placed doc"),
        ]
        .map(|(table, columns)| (database.table_name(table), columns.split(' ').map(String::from).collect()));
        Self { guard: Guard { engine, database: database.name().into(), tables: tables.into() }, database }
    }

    pub fn check(&self, sql: &str) -> Result<Checked> {
        self.guard.check(sql)
    }
}

/// The names of a query's columns and its rows as text, or the server's error.
pub fn run(session: &mut Session, sql: &str) -> Result<(Vec<String>, Rows), String> {
    macro_rules! fetch {
        ($connection:expr) => {{
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            let prepare = $connection.prepare(AssertSqlSafe(sql).into_sql_str());
            let statement = runtime.block_on(prepare).map_err(|error| error.to_string())?;
            let rows = runtime.block_on(sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all($connection));
            let rows = rows.map_err(|error| error.to_string())?;
            Ok((
                statement.columns().iter().map(|column| column.name().to_owned()).collect(),
                rows.iter().map(|row| (0..row.len()).map(|at| row.get_unchecked(at)).collect()).collect(),
            ))
        }};
    }
    match session {
        Session::Postgres(connection) => fetch!(connection),
        Session::Mysql(connection) => fetch!(connection),
        Session::Trino(trino) => trino.run(sql),
        Session::Duckdb(shell) => shell.run(sql),
        Session::Sqlite(file) => {
            let statement = file.prepare(sql).map_err(|error| error.to_string())?;
            let names = statement.column_names().map(str::to_owned).collect();
            drop(statement);
            Ok((names, session.query(sql)))
        }
    }
}
