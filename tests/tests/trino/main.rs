//! What is Trino's alone, on a real cluster. The contract, the guard's lists and the review's run on it too.

mod cards;
mod catalogs;
mod lake;
mod login;
mod protocol;
mod story;
mod tpch;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tablekeep_domain::{ConnectionOptions, Result};
use tablekeep_sources::{Credentials, Query, QueryResult, Source, parse_url};
use tablekeep_tests::servers::Trino;
use tablekeep_tests::workspace::{DB, Workspace};
use tokio_util::sync::CancellationToken;

fn open(url: &str, options: &ConnectionOptions) -> Result<Arc<dyn Source>> {
    let (address, password) = parse_url(url)?;
    tablekeep_sources::open(&address, options, Credentials { password, ssh_secret: None })
}

async fn run(url: &str, sql: &str) -> Result<QueryResult> {
    let query =
        Query { sql: sql.into(), timeout: Duration::from_secs(120), max_rows: 100_000, max_bytes: 1 << 26 };
    let source = open(url, &ConnectionOptions::default())?;
    let result = source.run_query(&query, &CancellationToken::new()).await;
    source.close().await;
    result
}

/// A schema in a catalog, filled by these statements. Returns its name, and its owner's session.
fn schema(catalog: &str, sql: &str) -> (String, Trino) {
    let name = Trino::new_name("s");
    let owner = Trino::owner().within(catalog, &name);
    owner.execute(&format!("CREATE SCHEMA {name}; {sql}"));
    (name, owner)
}

/// Under a user of its own, whose name it returns.
fn connected(catalogs: &str, flags: &[&str]) -> (Workspace, String) {
    let (workspace, user) = (Workspace::new(), Trino::new_name("reader"));
    let add = ["connection", "add", DB, &Trino::url(&user, catalogs), "--statement-timeout", "2m"];
    workspace.ok(&[&add, flags].concat());
    (workspace, user)
}

fn sql(workspace: &Workspace, sql: &str) -> Value {
    workspace.json(&["tool", "sql", DB, sql])
}

/// What the user sends during `work`.
fn sent_by(user: &str, work: impl FnOnce()) -> Vec<String> {
    let before = Trino::history(user).len();
    work();
    Trino::history(user).into_iter().skip(before).map(|(_, sql)| sql).collect()
}
