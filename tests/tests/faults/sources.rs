//! The source fails part-way, at each point of the conversation in turn.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::thread;

use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{fill_shop, shop};
use tablekeep_tests::model_server::ModelServer;
use tablekeep_tests::servers::{Server, TestDatabase};
use tablekeep_tests::workspace::{DB, Workspace};

/// Passes a server's replies on until its allowance of bytes is spent, then drops the connection or hangs.
struct Tripwire {
    port: u16,
    allowance: Arc<AtomicI64>,
    hangs: Arc<AtomicBool>,
}

impl Tripwire {
    fn before(server_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let wire = Self {
            port: listener.local_addr().unwrap().port(),
            allowance: Arc::new(i64::MAX.into()),
            hangs: Arc::default(),
        };
        let (allowance, hangs) = (wire.allowance.clone(), wire.hangs.clone());
        thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                let mut server = TcpStream::connect(("127.0.0.1", server_port)).unwrap();
                [&client, &server].iter().for_each(|stream| stream.set_nodelay(true).unwrap());
                let (mut requests, mut upstream) = (client.try_clone().unwrap(), server.try_clone().unwrap());
                thread::spawn(move || {
                    (std::io::copy(&mut requests, &mut upstream), upstream.shutdown(Shutdown::Both))
                });
                let (allowance, hangs) = (allowance.clone(), hangs.clone());
                thread::spawn(move || {
                    let mut buffer = [0; 4096];
                    while let Ok(read @ 1..) = server.read(&mut buffer) {
                        let allowed =
                            allowance.fetch_sub(read as i64, Ordering::SeqCst).clamp(0, read as i64) as usize;
                        if client.write_all(&buffer[..allowed]).is_err()
                            || (allowed < read && !hangs.load(Ordering::SeqCst))
                        {
                            break;
                        }
                    }
                    let _ = client.shutdown(Shutdown::Both);
                });
            }
        });
        wire
    }

    /// How many bytes the server sends during `work`, with no limit.
    fn measure(&self, work: impl FnOnce()) -> i64 {
        self.allowance.store(i64::MAX, Ordering::SeqCst);
        work();
        i64::MAX - self.allowance.load(Ordering::SeqCst)
    }
}

fn behind_a_tripwire(database: &TestDatabase) -> (Workspace, Tripwire) {
    let port = Server::shared(database.engine()).port();
    let (workspace, wire) = (Workspace::new(), Tripwire::before(port));
    let url = database.url().replace(&format!(":{port}/"), &format!(":{}/", wire.port));
    workspace.ok(&["connection", "add", DB, &url]);
    workspace.ok(&["analyze", DB, "--all"]);
    (workspace, wire)
}

fn assert_untouched(workspace: &Workspace, context: &str) {
    assert_eq!(workspace.states().into_values().collect::<Vec<_>>(), ["analyzed"; 3], "{context}");
    assert_eq!(workspace.json(&["changes", DB]).as_array().unwrap().len(), 6, "{context}");
}

#[test]
fn a_connection_dropped_at_any_point_marks_no_table() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let database = shop(engine);
        let (workspace, wire) = behind_a_tripwire(&database);
        let codes = || workspace.json(&["tool", "card", DB, "orders"])["columns"].clone();
        let whole = codes();
        for command in [&["check", DB][..], &["analyze", DB, "--all"]] {
            let bytes = wire.measure(|| drop(workspace.ok(command)));
            for cut in (1..20).map(|step| bytes * step / 20) {
                wire.allowance.store(cut, Ordering::SeqCst);
                let ran = workspace.run(command);
                assert_untouched(&workspace, &format!("{engine:?}, cut at {cut} of {bytes}: {ran:?}"));
            }
        }
        assert_eq!(codes(), whole);
    }
}

#[test]
fn a_server_that_hangs_is_given_up_on_and_marks_no_table() {
    let cases = [(&["check", DB][..], 70), (&["check", DB], 97), (&["analyze", DB, "--all"], 70)];
    thread::scope(|scope| {
        for (command, percent) in cases {
            scope.spawn(move || {
                let database = shop(Engine::Postgres);
                let (workspace, wire) = behind_a_tripwire(&database);
                let bytes = wire.measure(|| drop(workspace.ok(command)));
                workspace.ok(&[
                    "connection",
                    "edit",
                    DB,
                    "--statement-timeout",
                    "1s",
                    "--connect-timeout",
                    "2s",
                ]);
                wire.hangs.store(true, Ordering::SeqCst);
                wire.allowance.store(bytes * percent / 100, Ordering::SeqCst);
                let ran = workspace.run(command);
                assert!(!ran.stderr.is_empty(), "the hang is reported");
                assert_untouched(&workspace, &format!("{command:?} at {percent}%: {ran:?}"));
            });
        }
    });
}

#[test]
fn a_server_killed_during_an_analysis_costs_only_the_tables_not_yet_read() {
    let (server, model) = (Server::private(Engine::Postgres), ModelServer::start());
    let database = TestDatabase::on(&server);
    fill_shop(&database);
    database.execute("CHECKPOINT");
    let workspace = Workspace::connected(&database);
    workspace.use_model(&model, 1);
    model.hold();
    let running = workspace.spawn(&["analyze", DB, "--all"]);
    model.wait_for_requests(1);
    server.kill();
    model.release();
    assert_eq!(running.wait().code, Some(1));
    assert_eq!(
        workspace.states().into_values().collect::<Vec<_>>(),
        ["analyzed", "not_analyzed", "not_analyzed"]
    );
    server.start();
    workspace.ok(&["analyze", DB, "--needing-action"]);
    assert_untouched(&workspace, "after the restart");
}
