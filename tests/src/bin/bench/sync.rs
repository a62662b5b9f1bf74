//! Publishing to a team's PostgreSQL, and following it with one workspace and with many at once.

use std::time::{Duration, Instant};

use tablekeep_domain::Engine;
use tablekeep_tests::servers::{Proxy, TestDatabase};
use tablekeep_tests::workspace::{DB, Workspace};

use crate::Bench;
use crate::database::analyzed;
use crate::report::{Row, count, time};

const FOLLOWERS: usize = 50;

/// The seconds until the last of them has ended.
fn together(workspaces: &[Workspace], arguments: &[&str]) -> f64 {
    let started = Instant::now();
    let running: Vec<_> = workspaces.iter().map(|workspace| workspace.spawn(arguments)).collect();
    for ran in running.into_iter().map(|running| running.wait()) {
        assert_eq!(ran.code, Some(0), "{ran:?}");
    }
    started.elapsed().as_secs_f64()
}

impl Bench {
    pub fn sync(&self) {
        let source = self.crowded(5);
        let (changed, tables) = (&source.recipe.tables[0].0, source.recipe.tables.len());
        let alter = |action| source.owner().execute(&format!("ALTER TABLE {changed} {action}"));
        alter("DROP COLUMN IF EXISTS return_yn");
        let (admin, team) = ([analyzed(&source.url())], TestDatabase::new(Engine::Postgres));
        admin[0].ok(&["role", "add", "all", "--allow", "*/*"]);
        let publishing = together(&admin, &["publish", "--role", "all", "--to", &team.owner_url()]);
        let work = format!("First publication to PostgreSQL, {} tables", count(tables));
        Row { work, ours: time(publishing), ..Row::default() }.print();
        admin[0].ok(&["team", "grant", &team.reader(), "--role", "all"]);

        // One follower goes through a proxy, which counts what the server sends it.
        let port = tablekeep_tests::servers::Server::shared(Engine::Postgres).port();
        let (proxy, alone) = (Proxy::start(port, Duration::ZERO), [Workspace::new()]);
        let crowd: Vec<_> = (0..FOLLOWERS).map(|_| Workspace::new()).collect();
        let measure = |work: &str, lone_command: &[&str], command: &[&str]| {
            let mut seconds = 0.0;
            let sent = proxy.record(|| seconds = together(&alone, lone_command));
            let bytes: usize = sent.iter().map(Vec::len).sum();
            let row = Row {
                work: format!("{work}, {} tables", count(tables)),
                ours: time(seconds),
                reference: format!("{FOLLOWERS} followers at once: {}", time(together(&crowd, command))),
                result: format!("{} bytes", count(bytes)),
                ..Row::default()
            };
            row.print();
            bytes
        };
        let sync = ["team", "sync"];
        let whole = measure("First sync", &["follow", &proxy.url(&team.url())], &["follow", &team.url()]);
        let idle = measure("Sync with nothing new", &sync, &sync);
        alter("ADD return_yn char(1)");
        admin[0].ok(&["check", DB, "--quick"]);
        alter("DROP return_yn");
        let one = measure("Sync of one changed table", &sync, &sync) - idle;
        let row = Row {
            work: "Bytes that the changed table added".into(),
            ours: count(one),
            reference: format!("a table in the first sync: {}", count(whole / tables)),
            result: format!("{:.2}×", one as f64 * tables as f64 / whole as f64),
            ..Row::default()
        };
        row.print();
        assert_eq!(crowd[0].table(changed)["state"], "schema_changed");
    }
}
