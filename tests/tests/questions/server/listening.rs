use std::process::Command;

use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::release;
use tablekeep_tests::servers::{run, wait_until};
use tablekeep_tests::workspace::{DB, Workspace};
use tokio::io::AsyncWriteExt;

use super::team;

#[test]
fn it_refuses_to_listen_beyond_loopback_in_the_clear() {
    let workspace = Workspace::new();
    assert!(workspace.fails(&["serve", "--listen", "0.0.0.0:0"]).contains("needs TLS"));
    assert!(workspace.fails(&["serve", "--listen", "[::]:0", "--behind-tls-proxy"]).contains("--url"));
    assert_eq!(workspace.run(&["serve", "--url", "http://tablekeep.invalid"]).code, Some(2));
    assert!(
        workspace.fails(&["serve", "--tls-cert", "none.pem", "--tls-key", "none.key"]).contains("none.pem")
    );
    let taken = workspace.serve(&[]);
    assert!(workspace.fails(&["serve", "--listen", &taken.address]).contains("Could not listen"));
}

#[test]
fn it_answers_to_its_own_names_and_to_allowed_pages_only() {
    let (_database, workspace, [token, _]) = team(Engine::Sqlite);
    let (url, page) = ("https://tablekeep.invalid", "https://chat.invalid");
    let served = workspace.serve(&["--behind-tls-proxy", "--url", url, "--allow-origin", page]);
    for (header, value, status) in [
        ("host", "tablekeep.invalid", 200),
        ("host", "localhost:1", 200),
        ("host", "other.invalid", 403),
        ("host", "localhost.other.invalid", 403),
        ("origin", page, 200),
        ("origin", "https://chat.invalid:8443", 403),
        ("origin", "null", 403),
    ] {
        let reply = served.http(&token).with(header, value).hello();
        assert_eq!(reply.status, status, "{value}");
        assert_eq!(reply.header("access-control-allow-origin"), (value == page).then_some(page));
    }
    let asking = served.http("").with("origin", page).with("access-control-request-headers", "authorization");
    let preflight = { asking }.send("OPTIONS /mcp", "");
    assert_eq!(
        (preflight.status, preflight.header("access-control-allow-headers")),
        (204, Some("authorization"))
    );
    assert_eq!(served.http("").send("GET /health", "").body, r#"{"status":"ok"}"#);
    for line in ["GET /", "POST /call", "GET /.well-known/oauth-protected-resource"] {
        assert_eq!(served.http(&token).send(line, "").status, 404);
    }
}

#[tokio::test]
async fn it_speaks_tls_with_its_own_certificate() {
    let workspace = Workspace::new();
    let create = "req -x509 -newkey rsa:2048 -nodes -keyout own.key -out own.pem -subj /CN=own \
                  -addext subjectAltName=IP:127.0.0.1";
    run(Command::new("openssl").args(create.split_whitespace()).current_dir(workspace.scratch("")));
    let served = workspace.serve(&["--tls-cert", "own.pem", "--tls-key", "own.key"]);
    assert!(served.output().contains(&format!("https://{}/mcp", served.address)));
    let mut client = tokio::process::Command::new("openssl");
    client.args([
        "s_client",
        "-quiet",
        "-verify_return_error",
        "-CAfile",
        "own.pem",
        "-connect",
        &served.address,
    ]);
    let piped = std::process::Stdio::piped;
    let mut client = client
        .current_dir(workspace.scratch(""))
        .stdin(piped())
        .stdout(piped())
        .stderr(piped())
        .spawn()
        .unwrap();
    let request = b"GET /health HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n";
    client.stdin.take().unwrap().write_all(request).await.unwrap();
    assert!(client.wait_with_output().await.unwrap().stdout.starts_with(b"HTTP/1.1 200"));
}

#[test]
fn it_runs_the_background_checks_and_stops_cleanly() {
    let (database, workspace, _) = team(Engine::Sqlite);
    release(&database);
    workspace.ok(&["connection", "edit", DB, "--interval", "1s"]);
    let server = workspace.spawn(&["serve", "--listen", "127.0.0.1:0"]);
    wait_until("a check finds the change", || workspace.states()["orders"] == "schema_changed");
    server.signal("TERM");
    let ran = server.wait();
    assert!(
        ran.code == Some(0) && ran.stderr.is_empty() && ran.stdout.starts_with("Serving MCP at"),
        "{ran:?}"
    );
}
