use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};

use tablekeep_domain::Engine;

use super::front::Front;
use super::{Daemon, Folder, Session, free_port, program, run, wait_until};

/// A PostgreSQL or MySQL server on loopback. Its owner, `owner` or `root`, needs no password.
pub struct Server {
    engine: Engine,
    port: u16,
    arguments: Vec<String>,
    front: Option<Front>,
    daemon: Mutex<Option<Daemon>>,
    folder: Folder,
}

fn real_mysqld() -> Option<PathBuf> {
    std::env::var_os("TABLEKEEP_TEST_MYSQLD").map(PathBuf::from)
}

const INNODB: [&str; 3] =
    ["--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0", "--innodb-use-native-aio=0"];

impl Server {
    /// The server that all tests of this binary share.
    pub fn shared(engine: Engine) -> Arc<Self> {
        static POSTGRES: LazyLock<Arc<Server>> = LazyLock::new(|| {
            let mut server = Server::in_folder(Folder::default(), Engine::Postgres, &[]);
            server.front = Front::from_environment(&server);
            Arc::new(server)
        });
        static MYSQL: LazyLock<Arc<Server>> = LazyLock::new(|| Server::private(Engine::Mysql));
        Arc::clone(if engine == Engine::Postgres { &POSTGRES } else { &MYSQL })
    }

    /// A server that a test may stop, kill and restart.
    pub fn private(engine: Engine) -> Arc<Self> {
        Self::private_with(engine, &[])
    }

    /// Both engines take settings as `--name=value`.
    pub fn private_with(engine: Engine, arguments: &[&str]) -> Arc<Self> {
        Arc::new(Self::in_folder(Folder::default(), engine, arguments))
    }

    /// Takes up the data that the folder already holds.
    pub fn in_folder(folder: Folder, engine: Engine, arguments: &[&str]) -> Self {
        if !folder.path().join("data").exists() {
            initialize(&folder, engine);
        }
        let arguments = arguments.iter().map(ToString::to_string).collect();
        let server =
            Self { engine, port: free_port(), arguments, front: None, daemon: Mutex::default(), folder };
        server.start();
        server
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn process_id(&self) -> u32 {
        self.daemon.lock().unwrap().as_ref().unwrap().id()
    }

    /// Holds `data`, `log` and the Unix socket (`mysql.sock`, for MySQL).
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn reader_port(&self) -> u16 {
        self.front.as_ref().map_or(self.port, |front| front.port)
    }

    pub fn url(&self, user: &str, port: u16, database: &str) -> String {
        let scheme = if self.engine == Engine::Postgres { "postgres" } else { "mysql" };
        format!("{scheme}://{user}@127.0.0.1:{port}/{database}")
    }

    pub fn owner_url(&self, database: &str) -> String {
        self.url(if self.engine == Engine::Postgres { "owner" } else { "root" }, self.port, database)
    }

    fn try_session(&self) -> sqlx::Result<Session> {
        Session::connect(&self.owner_url(if self.engine == Engine::Postgres { "postgres" } else { "mysql" }))
    }

    /// The owner's connection, outside any test's database.
    pub fn session(&self) -> Session {
        self.try_session().unwrap()
    }

    pub fn client(&self) -> Command {
        let mut client = Command::new(match (self.engine, real_mysqld()) {
            (Engine::Postgres, _) => program("psql"),
            (_, Some(mysqld)) => mysqld.with_file_name("mysql"),
            (_, None) => program("mariadb"),
        });
        let flags = match self.engine {
            Engine::Postgres => "-X -q -v ON_ERROR_STOP=1 -U owner -h 127.0.0.1 -p",
            _ => "--no-defaults --default-character-set=utf8mb4 -u root -h 127.0.0.1 -P",
        };
        client.args(flags.split(' ')).arg(self.port.to_string()).env("PGCLIENTENCODING", "UTF8");
        client
    }

    /// Starts a stopped or killed server on the same port, and waits until it answers.
    pub fn start(&self) {
        let (here, log) = (self.folder().display(), self.folder().join("log"));
        let mut daemon = if self.engine == Engine::Postgres {
            Daemon::spawn(postgres(&self.folder, self.port).args(&self.arguments), &log, "QUIT")
        } else {
            let mut command = self.folder.unprivileged(real_mysqld().unwrap_or_else(|| program("mariadbd")));
            command
                .args([
                    "--no-defaults",
                    "--bind-address=127.0.0.1",
                    "--max-connections=500",
                    "--skip-log-bin",
                ])
                .args(["--character-set-server=utf8mb4", "--loose-mysqlx=0", "--loose-debug-no-sync"])
                .args(["--loose-innodb-log-file-size=16M", "--loose-userstat=1"])
                .args([format!("--datadir={here}/data"), format!("--socket={here}/mysql.sock")])
                .args([format!("--tmpdir={here}"), format!("--port={}", self.port)]);
            Daemon::spawn(command.args(INNODB).args(&self.arguments), &log, "KILL")
        };
        wait_until("the server answers", || {
            assert!(!daemon.has_ended(), "{}", std::fs::read_to_string(&log).unwrap());
            self.try_session().is_ok()
        });
        *self.daemon.lock().unwrap() = Some(daemon);
    }

    /// A clean shutdown.
    pub fn stop(&self) {
        if let Some(mut daemon) = self.daemon.lock().unwrap().take() {
            daemon.end(if self.engine == Engine::Postgres { "INT" } else { "TERM" });
        }
    }

    /// A crash: no checkpoint, and every connection cut.
    pub fn kill(&self) {
        self.daemon.lock().unwrap().take();
    }

    pub fn restart(&self) {
        self.stop();
        self.start();
    }
}

pub(super) fn postgres(folder: &Folder, port: u16) -> Command {
    let mut command = folder.unprivileged(program("postgres"));
    command.args(["-D", "data", "-F", "-h", "127.0.0.1", "-p", &port.to_string(), "-k"]).arg(folder.path());
    command.args(["--max_connections=300", "--full_page_writes=off", "--dynamic_shared_memory_type=mmap"]);
    command
}

fn initialize(folder: &Folder, engine: Engine) {
    let data = format!("--datadir={}/data", folder.path().display());
    let temporary = format!("--tmpdir={}", folder.path().display());
    match (engine, real_mysqld()) {
        (Engine::Postgres, _) => run(folder
            .unprivileged(program("initdb"))
            .args("-D data -U owner -A trust -E UTF8 --locale=C.UTF-8 --no-sync".split(' '))),
        (Engine::Mysql, Some(mysqld)) => run(folder
            .unprivileged(mysqld)
            .args(["--no-defaults", "--initialize-insecure", &data, &temporary])
            .args(INNODB)),
        (Engine::Mysql, None) => run(folder
            .unprivileged(program("mariadb-install-db"))
            .args(["--no-defaults", &data, &temporary, "--skip-test-db", "--innodb-log-file-size=16M"])
            .arg("--auth-root-authentication-method=normal")
            .args(INNODB)),
        _ => panic!("{engine:?} has no server of this kind"),
    };
}
