//! A temporary workspace, driven through the real command. Build that first: `cargo build --bin tablekeep`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::keyring::Keyring;
use crate::model_server::ModelServer;
use crate::servers::TestDatabase;

/// The name that [`Workspace::connected`] gives its connection.
pub const DB: &str = "db";

pub struct Workspace {
    folder: tempfile::TempDir,
    environment: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    /// `None` when a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A command still at work. It is killed if dropped.
pub struct Running(Option<Child>);

impl Running {
    pub fn wait(mut self) -> Ran {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// As in "INT" or "KILL".
    pub fn signal(&self, name: &str) {
        let id = self.0.as_ref().unwrap().id().to_string();
        crate::servers::run(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &id]));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// `TABLEKEEP_BIN`, or the debug build.
pub fn binary() -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(target).join("debug/tablekeep");
    std::env::var_os("TABLEKEEP_BIN").map_or(built, PathBuf::from)
}

impl Default for Workspace {
    fn default() -> Self {
        Self::new()
    }
}

impl Workspace {
    /// Its commands start from an empty environment, with no keyring.
    pub fn new() -> Self {
        let mut workspace = Self { folder: tempfile::tempdir().unwrap(), environment: Vec::new() };
        let no_bus = format!("unix:path={}", workspace.scratch("no-bus").display());
        workspace.set_variable("DBUS_SESSION_BUS_ADDRESS", &no_bus);
        if let Ok(program) = tablekeep_sources::duckdb_program() {
            workspace.set_variable("TABLEKEEP_DUCKDB", &program.display().to_string());
        }
        workspace
    }

    /// With the database added under the name [`DB`].
    pub fn connected(database: &TestDatabase) -> Self {
        let workspace = Self::new();
        workspace.ok(&["connection", "add", DB, &database.url()]);
        workspace
    }

    /// Connected, and every table analyzed with no model.
    pub fn analyzed(database: &TestDatabase) -> Self {
        let workspace = Self::connected(database);
        workspace.ok(&["analyze", DB, "--all"]);
        workspace
    }

    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.environment.push((name.into(), value.into()));
    }

    pub fn use_keyring(&mut self, keyring: &Keyring) {
        self.set_variable("DBUS_SESSION_BUS_ADDRESS", &keyring.bus_address());
    }

    pub fn use_model(&self, server: &ModelServer, parallel: u32) {
        let (url, parallel) = (server.url(), parallel.to_string());
        self.ok(&[
            "model",
            "set",
            "--provider",
            "openai",
            "--name",
            "scripted",
            "--base-url",
            &url,
            "--parallel",
            &parallel,
        ]);
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// A path outside the workspace that is removed with it.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.env_clear().env("TABLEKEEP_HOME", self.home()).env("HOME", self.folder.path());
        command.envs(self.environment.iter().cloned()).current_dir(self.folder.path()).args(arguments);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, arguments: &[&str]) -> Running {
        Running(Some(self.command(arguments).spawn().expect("the tablekeep command is built")))
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.spawn(arguments).wait()
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Running(Some(child)).wait()
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, Some(0), "{arguments:?}: {ran:?}");
        ran.stdout
    }

    /// Standard error of a command that must exit with 1.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let ran = self.run(arguments);
        assert_eq!(ran.code, Some(1), "{arguments:?}: {ran:?}");
        ran.stderr
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// The stored state of each table of [`DB`], by name.
    pub fn states(&self) -> BTreeMap<String, String> {
        let tables = self.json(&["tables", DB]);
        column(&tables, "table").into_iter().zip(column(&tables, "state")).collect()
    }

    /// A table of [`DB`] as `tables` gives it, or null.
    pub fn table(&self, name: &str) -> Value {
        let tables = self.json(&["tables", DB]);
        tables.as_array().unwrap().iter().find(|table| table["table"] == name).cloned().unwrap_or_default()
    }

    /// The table's change summary after a background check, or nothing.
    pub fn summary_after_quick_check(&self, table: &str) -> String {
        self.ok(&["check", DB, "--quick"]);
        self.table(table)["change_summary"].as_str().unwrap_or_default().to_owned()
    }

    /// A follower of a new publication for a role with these tables of [`DB`].
    pub fn follower_as(&self, role: &str, tables: &str) -> Self {
        let (file, analyst) = (self.scratch(role).display().to_string(), Self::new());
        self.ok(&["role", "add", role, "--allow", &format!("{DB}/{tables}")]);
        self.ok(&["publish", "--role", role, "--to", &file]);
        analyst.ok(&["follow", &file]);
        analyst
    }

    /// The workspace's files in which these bytes occur.
    pub fn files_holding(&self, text: &str) -> Vec<PathBuf> {
        let holds = |path: &PathBuf| {
            // Another program reads the file: closing it here would drop this process's SQLite locks on it.
            Command::new("grep").args(["-qaF", "--", text]).arg(path).status().unwrap().success()
        };
        files_under(&self.home()).into_iter().filter(holds).collect()
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// One text field of each object in an array.
#[track_caller]
pub fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap_or_default().to_owned()).collect()
}
