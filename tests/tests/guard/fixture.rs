use sqlx::{AssertSqlSafe, Column as _, Executor, Row, SqlSafeStr, Statement};
use tablekeep_domain::{Engine, Result, TableName};
use tablekeep_guard::{Checked, Column, Guard};
use tablekeep_tests::servers::{Rows, Session, TestDatabase};

/// Two usable tables, and `payroll`, which the owner can read but the guard is not told of.
pub struct Fixture {
    pub database: TestDatabase,
    tables: Vec<(TableName, Vec<Column>)>,
}

impl Fixture {
    pub fn new(engine: Engine) -> Self {
        let database = TestDatabase::new(engine);
        let json = if engine == Engine::Postgres { "jsonb" } else { "text" };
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
        let column = |name: &str| Column {
            name: name.into(),
            personal: ["name", "email", "salary"].contains(&name),
            codes: None,
        };
        let tables = [
            ("customers", "id name email city salary"),
            ("orders", "id customer_id status amount placed doc"),
        ]
        .map(|(table, columns)| (database.table_name(table), columns.split(' ').map(column).collect()));
        Self { database, tables: tables.into() }
    }

    pub fn guard(&self) -> Guard<'_> {
        let (engine, database) = (self.database.engine(), self.database.name());
        Guard { engine, database, extra_functions: &[], tables: &self.tables }
    }

    pub fn check(&self, sql: &str) -> Result<Checked> {
        self.guard().check(sql)
    }
}

/// The lines of a list that apply to this engine. Each starts with engines' initials and a bar.
pub fn cases(list: &str, engine: Engine) -> Vec<&str> {
    let initial = match engine {
        Engine::Postgres => 'p',
        Engine::Mysql => 'm',
        Engine::Sqlite => 's',
    };
    let lines = list.lines().map(|line| line.split_once(" | ").unwrap());
    lines.filter(|(engines, _)| engines.contains(initial)).map(|(_, case)| case).collect()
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
        Session::Sqlite(file) => {
            let statement = file.prepare(sql).map_err(|error| error.to_string())?;
            let names = statement.column_names().map(str::to_owned).collect();
            drop(statement);
            Ok((names, session.query(sql)))
        }
    }
}
