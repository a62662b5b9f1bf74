//! The Trino that `scripts/trino` has started. Its user `owner` may do anything, and any other may read.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use super::Rows;
use super::session::block_on;

/// A user, with the catalog and schema of unqualified names.
#[derive(Clone)]
pub struct Trino {
    user: String,
    place: Option<(String, String)>,
}

impl Trino {
    pub fn owner() -> Self {
        Self::user("owner")
    }

    pub fn user(user: &str) -> Self {
        Self { user: user.into(), place: None }
    }

    #[must_use]
    pub fn within(self, catalog: &str, schema: &str) -> Self {
        Self { place: Some((catalog.into(), schema.into())), ..self }
    }

    /// In the server's folder: `port`, `tls-port`, `certificate.pem`, and the `password` and `token` of `secure`.
    pub fn file(name: &str) -> PathBuf {
        PathBuf::from(std::env::var_os("TABLEKEEP_TEST_TRINO").expect("run it through scripts/trino"))
            .join(name)
    }

    pub fn read(name: &str) -> String {
        std::fs::read_to_string(Self::file(name)).unwrap().trim().to_owned()
    }

    pub fn url(user: &str, catalogs: &str) -> String {
        format!("trino://{user}@127.0.0.1:{}/{catalogs}", Self::read("port"))
    }

    /// For a user, a catalog or a schema. Several test programs share the server.
    pub fn new_name(stem: &str) -> String {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        format!("{stem}_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
    }

    pub fn http() -> &'static reqwest::Client {
        static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
            #[allow(deprecated, reason = "ring is the provider that the other libraries already bring")]
            let _ = rustls::crypto::ring::default_provider().install_default();
            // A kept connection would die with the runtime of the test that opened it.
            reqwest::Client::builder().pool_max_idle_per_host(0).no_proxy().build().unwrap()
        });
        &CLIENT
    }

    /// Returns its name.
    pub fn new_catalog(connector: &str, properties: &[(&str, &str)]) -> String {
        let properties: Vec<_> =
            properties.iter().map(|(name, value)| format!("\"{name}\" = '{value}'")).collect();
        let with =
            if properties.is_empty() { String::new() } else { format!("WITH ({})", properties.join(", ")) };
        let name = Self::new_name(connector);
        Self::owner().query(&format!("CREATE CATALOG {name} USING {connector} {with}"));
        name
    }

    /// Puts a rule for tables before the others, or takes it out again.
    pub fn set_rule(rule: &Value, applies: bool) {
        static EDITING: Mutex<()> = Mutex::new(());
        let (_one_at_a_time, draft) = (EDITING.lock().unwrap(), Self::file("rules.draft"));
        let mut rules: Value = serde_json::from_str(&Self::read("etc/rules.json")).unwrap();
        let tables = rules["tables"].as_array_mut().unwrap();
        tables.retain(|other| other != rule);
        tables.splice(..0, applies.then(|| rule.clone()));
        std::fs::write(&draft, rules.to_string()).unwrap();
        std::fs::rename(draft, Self::file("etc/rules.json")).unwrap();
        // The server reads the file again when its copy is 100 ms old.
        std::thread::sleep(Duration::from_millis(110));
    }

    pub fn set_hidden(user: &str, table: &str, is_hidden: bool) {
        Self::set_rule(&json!({ "user": user, "table": table, "privileges": [] }), is_hidden);
    }

    /// The state and text of each statement that a user has sent, oldest first.
    pub fn history(user: &str) -> Vec<(String, String)> {
        let sql = format!(
            "SELECT state, query FROM system.runtime.queries WHERE \"user\" = '{user}' ORDER BY query_id"
        );
        let text = |cell: &Option<String>| cell.clone().unwrap_or_default();
        Self::owner().query(&sql).iter().map(|row| (text(&row[0]), text(&row[1]))).collect()
    }

    /// Statements parted by semicolons.
    pub fn execute(&self, sql: &str) {
        sql.split(';').filter(|one| !one.trim().is_empty()).for_each(|one| drop(self.query(one)));
    }

    pub fn query(&self, sql: &str) -> Rows {
        self.run(sql).unwrap_or_else(|error| panic!("{error}\nin: {sql:.2000}")).1
    }

    /// The columns' names and the rows, or the server's message.
    pub fn run(&self, sql: &str) -> Result<(Vec<String>, Rows), String> {
        let url = format!("http://127.0.0.1:{}/v1/statement", Self::read("port"));
        let mut request = Self::http().post(url).body(sql.to_owned());
        if let Some((catalog, schema)) = &self.place {
            request = request.header("x-trino-catalog", catalog).header("x-trino-schema", schema);
        }
        let text = |cell: &Value| match cell {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        };
        block_on(async move {
            let (mut names, mut rows) = (Vec::new(), Vec::new());
            loop {
                let response = request.header("x-trino-user", &self.user).send().await.unwrap();
                let page: Value = response.json().await.unwrap();
                if let Some(error) = page.get("error") {
                    return Err(error["message"].to_string());
                }
                if let Some(columns) = page["columns"].as_array() {
                    names = columns.iter().filter_map(|column| text(&column["name"])).collect();
                }
                let data = page["data"].as_array().into_iter().flatten();
                rows.extend(data.map(|row| row.as_array().unwrap().iter().map(text).collect::<Vec<_>>()));
                let Some(next) = page["nextUri"].as_str() else { return Ok((names, rows)) };
                request = Self::http().get(next);
            }
        })
    }
}
