//! Times a first and an incremental sync through a real PostgreSQL: `bench-sync [TABLES] [FOLLOWERS]`.

use std::sync::Arc;
use std::time::Instant;

use tablekeep_core::{App, SecretInput, SystemClock};
use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

fn open(workspace: &Workspace) -> App {
    App::open(&workspace.home(), Arc::new(SystemClock)).unwrap()
}

fn source(tables: usize) -> TestDatabase {
    let database = TestDatabase::new(Engine::Sqlite);
    let table = |n| {
        format!(
            "CREATE TABLE t{n} (id integer PRIMARY KEY, status_cd text, kind_cd text, paid_yn text, amt real,
                                qty integer, ordered_on date, sku text);
             WITH RECURSIVE i (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM i WHERE i < 40)
             INSERT INTO t{n} SELECT i, char(65 + i % 4), 'K' || i % 3, iif(i % 2, 'Y', 'N'), i * 3.5, i * 7,
                                     date('2026-01-01', i || ' days'), 'SKU-' || i FROM i;"
        )
    };
    database.execute(&format!("BEGIN; {} COMMIT", (0..tables).map(table).collect::<String>()));
    database
}

/// Every follower syncs at the same moment, each on its own thread.
fn sync_all(what: &str, followers: &[App], url: &str, runtime: &tokio::runtime::Runtime) {
    let started = Instant::now();
    let bytes = std::thread::scope(|scope| {
        let sync = |app: &App| runtime.block_on(app.follow(url, None, SecretInput::None)).unwrap().bytes;
        let threads: Vec<_> = followers.iter().map(|app| scope.spawn(move || sync(app))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).max().unwrap_or_default()
    });
    println!("{what}, {} at once: {:.3?}, {bytes} bytes each", followers.len(), started.elapsed());
}

fn main() {
    let argument = |place, default| std::env::args().nth(place).map_or(default, |text| text.parse().unwrap());
    let (tables, followers): (usize, usize) = (argument(1, 10_000), argument(2, 50));
    let (source, team) = (source(tables), TestDatabase::new(Engine::Postgres));
    let workspace = Workspace::analyzed(&source);
    workspace.ok(&["role", "add", "all", "--allow", "*/*"]);
    let (admin, runtime) = (open(&workspace), tokio::runtime::Runtime::new().unwrap());

    let started = Instant::now();
    let published =
        runtime.block_on(admin.publish("all", &team.owner_url(), SecretInput::None, false)).unwrap();
    println!("first publication of {tables} tables: {:.3?}, {} bytes", started.elapsed(), published.bytes);
    workspace.ok(&["team", "grant", &team.reader(), "--role", "all"]);
    let workspaces: Vec<_> = (0..=followers).map(|_| Workspace::new()).collect();
    let apps: Vec<_> = workspaces.iter().map(open).collect();
    let sync = |what| {
        sync_all(what, &apps[..1], &team.url(), &runtime);
        sync_all(what, &apps[1..], &team.url(), &runtime);
    };
    sync("first sync");

    source.execute("ALTER TABLE t0 ADD COLUMN return_yn text");
    runtime.block_on(admin.catch_up()).unwrap();
    runtime.block_on(admin.compare_list(DB)).unwrap();
    let started = Instant::now();
    runtime.block_on(admin.pass_on_changes()).unwrap();
    println!(
        "publication of one changed table: {:.3?}; a table averages {} bytes",
        started.elapsed(),
        published.bytes / tables
    );
    sync("incremental sync");
    sync("sync with nothing new");
}
