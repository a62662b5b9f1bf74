//! The benchmark's own servers, and the databases generated on them.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::sync::Arc;

use tablekeep_domain::Engine;
use tablekeep_tests::servers::{Folder, Server, Session, program, run};
use tablekeep_tests::workspace::{DB, Workspace};

use crate::data::{Recipe, glossary_csv};
use crate::timing::{Cost, measure};

/// These speed up generating, and keep background work out of the timings. Reads run on the defaults.
const POSTGRES: [&str; 6] = [
    "--wal_level=minimal",
    "--max_wal_senders=0",
    "--wal_skip_threshold=0",
    "--autovacuum=off",
    "--maintenance_work_mem=1GB",
    "--synchronous_commit=off",
];

pub struct Servers {
    postgres: OnceCell<Arc<Server>>,
    mariadb: OnceCell<Arc<Server>>,
    opened: RefCell<HashMap<String, Rc<Database>>>,
    folder: Folder,
}

pub struct Database {
    pub recipe: Recipe,
    /// None for SQLite.
    pub server: Option<Arc<Server>>,
    /// Where its own files begin.
    stem: PathBuf,
    analyzed: OnceCell<Workspace>,
}

impl Servers {
    pub fn new(kept: Option<PathBuf>) -> Self {
        let (postgres, mariadb, opened) = Default::default();
        Self { postgres, mariadb, opened, folder: kept.as_deref().map_or_else(Folder::default, Folder::kept) }
    }

    fn server(&self, engine: Engine) -> Option<Arc<Server>> {
        let (slot, name, settings, reader) = match engine {
            Engine::Postgres => (
                &self.postgres,
                "postgres",
                &POSTGRES[..],
                "DROP USER IF EXISTS reader; CREATE USER reader IN ROLE pg_read_all_data",
            ),
            Engine::Mysql => (
                &self.mariadb,
                "mariadb",
                &[][..],
                "CREATE USER IF NOT EXISTS reader; GRANT SELECT ON *.* TO reader",
            ),
            _ => return None,
        };
        Some(Arc::clone(slot.get_or_init(|| {
            let server = Server::in_folder(Folder::kept(&self.folder.path().join(name)), engine, settings);
            server.session().execute(reader);
            Arc::new(server)
        })))
    }

    /// Generates the database, unless the same recipe was finished here before.
    pub fn open(&self, engine: Engine, recipe: Recipe) -> Rc<Database> {
        let key = format!("{engine:?}-{}", recipe.name);
        let stem = self.folder.path().join(&key);
        let mut opened = self.opened.borrow_mut();
        Rc::clone(opened.entry(key).or_insert_with(|| {
            let mut digest = DefaultHasher::new();
            recipe.script.hash(&mut digest);
            let (digest, finished) = (digest.finish().to_string(), stem.with_extension("finished"));
            let database = Database { recipe, server: self.server(engine), stem, analyzed: OnceCell::new() };
            if std::fs::read_to_string(&finished).ok().as_ref() != Some(&digest) {
                std::fs::write(&finished, "").unwrap();
                database.generate();
                std::fs::write(&finished, digest).unwrap();
            }
            Rc::new(database)
        }))
    }

    fn started(&self) -> impl Iterator<Item = &Arc<Server>> {
        [&self.postgres, &self.mariadb].into_iter().filter_map(OnceCell::get)
    }

    pub fn versions(&self) -> Vec<String> {
        let version = |server: &Arc<Server>| server.session().query("SELECT version()").remove(0).remove(0);
        let short = |text: String| match text.split_once("-MariaDB") {
            Some((number, _)) => format!("MariaDB {number}"),
            None => text.split(' ').take(2).collect::<Vec<_>>().join(" "),
        };
        self.started().filter_map(version).map(short).collect()
    }
}

impl Drop for Servers {
    /// A crash would lose PostgreSQL's statistics.
    fn drop(&mut self) {
        self.started().for_each(|server| server.stop());
    }
}

impl Database {
    pub fn engine(&self) -> Engine {
        self.server.as_ref().map_or(Engine::Sqlite, |server| server.engine())
    }

    fn file(&self) -> PathBuf {
        self.stem.with_extension("db")
    }

    /// Starts over from the recipe.
    pub fn generate(&self) {
        let name = &self.recipe.name;
        eprintln!("Generating {name} on {}", self.engine().label());
        if let Some(server) = &self.server {
            server.session().execute(&format!("DROP DATABASE IF EXISTS {name}"));
            server.session().execute(&format!("CREATE DATABASE {name}"));
        } else {
            File::create(self.file()).unwrap();
        }
        let settle = if self.engine() == Engine::Postgres { "VACUUM (FREEZE, ANALYZE);" } else { "" };
        let script = self.write("generate", &format!("{}{settle}", self.recipe.script));
        run(self.client(None).stdin(File::open(script).unwrap()));
    }

    fn write(&self, name: &str, sql: &str) -> PathBuf {
        let path = self.stem.with_extension(format!("{name}.sql"));
        std::fs::write(&path, sql).unwrap();
        path
    }

    /// The engine's own client, as the owner unless a user is given.
    fn client(&self, user: Option<&str>) -> Command {
        let Some(server) = &self.server else {
            let mut client = Command::new(program("sqlite3"));
            client.arg("-bail").arg(self.file());
            return client;
        };
        let mut client = server.client();
        // Aligning a result would add to psql's time.
        let (plain, flag) = if self.engine() == Engine::Postgres { ("-At", "-U") } else { ("-B", "-u") };
        client.arg(plain).args(user.into_iter().flat_map(|user| [flag, user])).arg(&self.recipe.name);
        client
    }

    pub fn owner(&self) -> Session {
        Session::connect(&self.server.as_ref().unwrap().owner_url(&self.recipe.name)).unwrap()
    }

    pub fn url(&self) -> String {
        match &self.server {
            Some(server) => server.url("reader", server.port(), &self.recipe.name),
            None => format!("sqlite:{}", self.file().display()),
        }
    }

    /// One workspace for all the scenarios that need cards.
    pub fn analyzed(&self) -> &Workspace {
        self.analyzed.get_or_init(|| analyzed(&self.url()))
    }

    pub fn time(&self, workspace: &Workspace, arguments: &[&str]) -> Cost {
        self.time_program(&workspace.command(arguments))
    }

    pub fn time_program(&self, command: &Command) -> Cost {
        measure(command, Path::new("/dev/null"), self.server.as_deref())
    }

    /// A first analysis, in a new workspace.
    pub fn time_analysis(&self, url: &str) -> Cost {
        let workspace = connected(url);
        let cost = self.time(&workspace, &["analyze", DB, "--all"]);
        if url == self.url() {
            self.analyzed.get_or_init(|| workspace);
        }
        cost
    }

    fn time_client(&self, sql: &str) -> Cost {
        measure(&self.client(Some("reader")), &self.write("reference", sql), self.server.as_deref())
    }

    fn for_each_table(&self, statement: impl Fn(&str, &str) -> String) -> String {
        self.recipe.tables.iter().map(|(name, codes)| statement(name, codes)).collect()
    }

    /// Every readable table's columns and types.
    fn catalog_query(&self) -> &'static str {
        match self.engine() {
            Engine::Postgres => {
                "SELECT n.nspname, c.relname, c.relkind, a.attnum, a.attname, format_type(a.atttypid, a.atttypmod)
                 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
                 WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')
                   AND NOT c.relispartition AND a.attnum > 0 AND NOT a.attisdropped
                   AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT');\n"
            }
            Engine::Mysql => {
                "SELECT table_name, column_name, column_type, privileges FROM information_schema.columns
                 WHERE table_schema = DATABASE();\n"
            }
            _ => {
                "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table';\n"
            }
        }
    }

    fn grouped_queries(&self) -> String {
        self.for_each_table(|name, codes| format!("SELECT {codes}, count(*) FROM {name} GROUP BY {codes};\n"))
    }

    pub fn time_catalog_query(&self) -> Cost {
        self.time_client(self.catalog_query())
    }

    pub fn time_scan(&self) -> Cost {
        self.time_client(&self.grouped_queries())
    }

    pub fn time_catalog_and_scans(&self) -> Cost {
        self.time_client(&format!("{}{}", self.catalog_query(), self.grouped_queries()))
    }

    pub fn time_copy(&self) -> Cost {
        self.time_client(&self.for_each_table(|name, _| match self.engine() {
            Engine::Postgres => format!("COPY (TABLE {name}) TO STDOUT;\n"),
            _ => format!("SELECT * FROM {name};\n"),
        }))
    }
}

pub fn connected(url: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.ok(&["connection", "add", DB, url]);
    workspace
}

pub fn analyzed(url: &str) -> Workspace {
    let workspace = connected(url);
    workspace.ok(&["analyze", DB, "--all"]);
    workspace
}

/// Imports that many approved terms, and leaves them in `terms.csv`.
pub fn add_terms(workspace: &Workspace, terms: u32) {
    std::fs::write(workspace.scratch("terms.csv"), glossary_csv(terms)).unwrap();
    workspace.ok(&["glossary", "import", "terms.csv", "--approve"]);
}
