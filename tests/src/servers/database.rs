use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use tablekeep_domain::{Engine, TableName};
use tablekeep_sources::dialect;

use super::{Rows, Server, Session, Trino, run};

/// A fresh, empty database with an owner and a reader. Every method blocks, and panics on failure.
pub struct TestDatabase {
    name: String,
    place: Place,
    /// MySQL cannot revoke one table from a grant on the database, so each new table gets its own grant.
    granted: Mutex<HashSet<String>>,
}

enum Place {
    Server(Arc<Server>),
    File(Engine, tempfile::TempDir),
    /// A catalog over a PostgreSQL database, in which tests make and change their tables.
    Trino(Box<TestDatabase>),
}

impl TestDatabase {
    pub fn new(engine: Engine) -> Self {
        if engine == Engine::Trino {
            let behind = Self::new(Engine::Postgres);
            let url = format!(
                "jdbc:postgresql://127.0.0.1:{}/{}",
                Server::shared(Engine::Postgres).port(),
                behind.name
            );
            let name =
                Trino::new_catalog("postgresql", &[("connection-url", &url), ("connection-user", "owner")]);
            return Self { name, place: Place::Trino(Box::new(behind)), granted: Mutex::default() };
        }
        if !matches!(engine, Engine::Sqlite | Engine::Duckdb) {
            return Self::on(&Server::shared(engine));
        }
        let database = Self::at(Place::File(engine, tempfile::tempdir().unwrap()));
        database.execute("VACUUM");
        database
    }

    /// A database on a private server.
    pub fn on(server: &Arc<Server>) -> Self {
        let database = Self::at(Place::Server(Arc::clone(server)));
        let (name, reader, mut owner) = (&database.name, database.reader(), server.session());
        owner.execute(&format!("CREATE DATABASE {name}"));
        owner.execute(&format!("CREATE USER {reader}"));
        database.execute(&match server.engine() {
            Engine::Postgres => format!(
                "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {reader};
                 ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO {reader}"
            ),
            // Some grant is needed to enter a database with no tables.
            _ => format!("GRANT EXECUTE ON {name}.* TO {reader}"),
        });
        database
    }

    fn at(place: Place) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Self {
            name: format!("db{}", COUNT.fetch_add(1, Ordering::Relaxed)),
            place,
            granted: Mutex::default(),
        }
    }

    pub fn is_mariadb(&self) -> bool {
        self.engine() == Engine::Mysql
            && self.query("SELECT VERSION()")[0][0].as_ref().unwrap().contains("MariaDB")
    }

    pub fn engine(&self) -> Engine {
        match &self.place {
            Place::Server(server) => server.engine(),
            Place::File(engine, _) => *engine,
            Place::Trino(_) => Engine::Trino,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The reader's login, as written in `GRANT … TO`.
    pub fn reader(&self) -> String {
        format!("reader_{}", self.name)
    }

    pub fn path(&self) -> PathBuf {
        let Place::File(_, folder) = &self.place else { panic!("a server has no file") };
        folder.path().join("source.db")
    }

    /// The reader's URL. It needs no password, and can read each new table.
    pub fn url(&self) -> String {
        match &self.place {
            Place::Server(server) => server.url(&self.reader(), server.reader_port(), &self.name),
            Place::File(..) => self.owner_url(),
            Place::Trino(_) => Trino::url(&self.reader(), &format!("{}/public", self.name)),
        }
    }

    pub fn owner_url(&self) -> String {
        match &self.place {
            Place::Server(server) => server.owner_url(&self.name),
            Place::Trino(_) => Trino::url("owner", &format!("{}/public", self.name)),
            Place::File(engine, _) => format!("{}:{}", engine.label().to_lowercase(), self.path().display()),
        }
    }

    /// The name under which `table` is listed: in the default schema, where there are schemas.
    pub fn table_name(&self, table: &str) -> TableName {
        let usual = match self.engine() {
            Engine::Postgres => "public",
            Engine::Duckdb => "main",
            Engine::Trino => {
                return TableName {
                    catalog: Some(self.name.clone()),
                    ..TableName::new(Some("public"), table)
                };
            }
            _ => return TableName::new(None, table),
        };
        let (schema, table) = table.split_once('.').unwrap_or((usual, table));
        TableName::new(Some(schema), table)
    }

    /// An owner's connection that stays open, to hold a lock or a transaction.
    pub fn session(&self) -> Session {
        match self.place {
            Place::Trino(_) => Session::Trino(Trino::owner().within(&self.name, "public")),
            _ => Session::connect(&self.owner_url()).unwrap(),
        }
    }

    /// Runs statements as the owner. On MySQL, new tables are granted to the reader after the last one.
    pub fn execute(&self, sql: &str) {
        if let Place::Trino(behind) = &self.place {
            return behind.execute(sql);
        }
        let mut owner = self.session();
        owner.execute(sql);
        self.grant_new_tables(&mut owner);
    }

    pub fn query(&self, sql: &str) -> Rows {
        self.session().query(sql)
    }

    /// Runs a script through the engine's own client, so that `COPY` and `DELIMITER` work.
    pub fn load(&self, path: impl AsRef<Path>) {
        let Place::Server(server) = &self.place else {
            return self.execute(std::fs::read_to_string(path).unwrap().trim_start_matches('\u{feff}'));
        };
        run(server.client().arg(&self.name).stdin(std::fs::File::open(path).unwrap()));
        self.grant_new_tables(&mut self.session());
    }

    fn grant_new_tables(&self, owner: &mut Session) {
        if self.engine() == Engine::Mysql {
            let mut granted = self.granted.lock().unwrap();
            for table in owner.query("SHOW TABLES").into_iter().flatten().flatten() {
                if granted.insert(table.clone()) {
                    owner.execute(&format!("GRANT SELECT ON {} TO {}", self.quoted(&table), self.reader()));
                }
            }
        }
    }

    fn quoted(&self, table: &str) -> String {
        dialect(self.engine()).quote_table(&self.table_name(table))
    }

    /// Takes a table from the reader. A file has no grants, so there it moves to another.
    pub fn revoke(&self, table: &str) {
        match &self.place {
            Place::File(engine, folder) => {
                move_table(*engine, table, &self.path(), &folder.path().join("revoked.db"))
            }
            Place::Trino(_) => Trino::set_hidden(&self.reader(), table, true),
            _ => self.execute(&format!("REVOKE SELECT ON {} FROM {}", self.quoted(table), self.reader())),
        }
    }

    pub fn grant(&self, table: &str) {
        match &self.place {
            Place::File(engine, folder) => {
                move_table(*engine, table, &folder.path().join("revoked.db"), &self.path())
            }
            Place::Trino(_) => Trino::set_hidden(&self.reader(), table, false),
            _ => self.execute(&format!("GRANT SELECT ON {} TO {}", self.quoted(table), self.reader())),
        }
    }

    /// Cuts the reader's connections and refuses new ones until the guard is dropped. A file is moved away.
    #[must_use]
    pub fn outage(&self) -> Outage<'_> {
        let reader = self.reader();
        match self.engine() {
            Engine::Trino => self.admit_trino(false),
            Engine::Postgres => self.execute(&format!(
                "ALTER ROLE {reader} CONNECTION LIMIT 0; COMMIT;
                 SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '{reader}'"
            )),
            Engine::Mysql => {
                self.execute(&format!("ALTER USER {reader} ACCOUNT LOCK"));
                let sessions =
                    format!("SELECT id FROM information_schema.processlist WHERE user = '{reader}'");
                for id in self.query(&sessions).into_iter().flatten().flatten() {
                    // The connection may have ended by itself meanwhile.
                    let Place::Server(server) = &self.place else { unreachable!() };
                    server.client().args(["-e", &format!("KILL {id}")]).output().unwrap();
                }
            }
            Engine::Sqlite | Engine::Duckdb => {
                std::fs::rename(self.path(), self.path().with_extension("away")).unwrap()
            }
        }
        Outage(self)
    }

    fn admit_trino(&self, admits: bool) {
        let Place::Trino(behind) = &self.place else { return };
        let sql = format!("ALTER DATABASE {} ALLOW_CONNECTIONS {admits}", behind.name);
        Server::shared(Engine::Postgres).session().execute(&sql);
    }
}

pub struct Outage<'a>(&'a TestDatabase);

impl Drop for Outage<'_> {
    fn drop(&mut self) {
        let database = self.0;
        match database.engine() {
            Engine::Trino => database.admit_trino(true),
            Engine::Postgres => {
                database.execute(&format!("ALTER ROLE {} CONNECTION LIMIT -1", database.reader()))
            }
            Engine::Mysql => database.execute(&format!("ALTER USER {} ACCOUNT UNLOCK", database.reader())),
            Engine::Sqlite | Engine::Duckdb => {
                std::fs::rename(database.path().with_extension("away"), database.path()).unwrap()
            }
        }
    }
}

fn move_table(engine: Engine, table: &str, from: &Path, to: &Path) {
    if engine == Engine::Duckdb {
        let mut shell = super::Shell::open(to).unwrap();
        let definition = format!("SELECT sql FROM duckdb_tables() WHERE table_name = '{table}'");
        let (_, found) = shell.run(&format!("ATTACH '{}' AS other; {definition}", from.display())).unwrap();
        let create = found[0][0].as_ref().unwrap();
        shell
            .run(&format!("{create} INSERT INTO {table} FROM other.{table}; DROP TABLE other.{table}"))
            .unwrap();
        return;
    }
    let file = rusqlite::Connection::open(to).unwrap();
    file.execute("ATTACH ?1 AS other", [from.to_str()]).unwrap();
    let definitions =
        "SELECT group_concat(sql, ';' ORDER BY rowid) FROM other.sqlite_schema WHERE tbl_name = ?1";
    let create: String = file.query_row(definitions, [table], |row| row.get(0)).unwrap();
    let table = dialect(Engine::Sqlite).quote(table);
    let copy = format!("INSERT INTO main.{table} SELECT * FROM other.{table}; DROP TABLE other.{table}");
    file.execute_batch(&format!("PRAGMA foreign_keys = OFF; {create}; {copy}")).unwrap();
}
