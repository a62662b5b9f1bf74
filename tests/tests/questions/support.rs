use std::sync::Arc;

use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tablekeep_core::{Owner, SystemClock};
use tablekeep_domain::Engine;
use tablekeep_tests::model_server::{Answer, ModelServer};
use tablekeep_tests::served::Served;
use tablekeep_tests::servers::{Session, TestDatabase};
use tablekeep_tests::workspace::{DB, Workspace};

/// It has no join, so that no estimate refuses it.
pub const SLOW: &str = "SELECT sum((SELECT sum((SELECT sum((SELECT sum((SELECT sum(a.id + b.id + c.id + d.id + e.id) \
    FROM orders e)) FROM orders d)) FROM orders c)) FROM orders b)) FROM orders a";

/// The official SDK's client, on the real command.
pub struct Mcp {
    pub client: RunningService<RoleClient, ()>,
    pub runtime: tokio::runtime::Runtime,
    pub process_id: u32,
}

impl Mcp {
    pub fn start(workspace: &Workspace, flags: &[&str]) -> Self {
        Self::on(workspace.command(&[&["mcp"], flags].concat()).into())
    }

    pub fn on(command: tokio::process::Command) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let process = runtime.block_on(async { TokioChildProcess::new(command).unwrap() });
        let process_id = process.id().unwrap();
        Self { client: runtime.block_on(().serve(process)).unwrap(), runtime, process_id }
    }

    pub fn over_http(served: &Served, token: &str) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let config = StreamableHttpClientTransportConfig::with_uri(served.url()).auth_header(token);
        let http = tablekeep_model::http_client(&served.url().parse().unwrap()).unwrap();
        let client = runtime
            .block_on(async { ().serve(StreamableHttpClientTransport::with_client(http, config)).await });
        Self { client: client.unwrap(), runtime, process_id: served.process.id() }
    }

    pub fn tools(&self) -> Vec<String> {
        let tools = self.runtime.block_on(self.client.list_all_tools()).unwrap();
        tools.into_iter().map(|tool| tool.name.into()).collect()
    }

    pub fn call(&self, name: &str, arguments: Value) -> Result<String, String> {
        let result = self.runtime.block_on(self.client.call_tool(request(name, arguments))).unwrap();
        let text = result.content[0].as_text().unwrap().text.clone();
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }
}

pub fn request(name: &str, arguments: Value) -> CallToolRequestParams {
    serde_json::from_value(json!({ "name": name, "arguments": arguments })).unwrap()
}

pub fn open(workspace: &Workspace) -> Owner {
    Owner::open(&workspace.home(), Arc::new(SystemClock)).unwrap()
}

pub fn scripted(workspace: &Workspace, answers: Vec<Answer>) -> ModelServer {
    let model = ModelServer::answering(answers);
    workspace.use_model(&model, 1);
    model
}

pub fn run_sql(sql: &str) -> Answer {
    Answer::tool_call("run_sql", json!({ "sql": sql }))
}

pub fn open_card(table: &str) -> Answer {
    Answer::tool_call("get_table_card", json!({ "table": table }))
}

pub fn define(workspace: &Workspace, term: &str, formula: &str, tables: &[&str]) {
    let links: Vec<_> = tables.iter().map(|table| json!({ "connection": DB, "table": table })).collect();
    let entry = json!({ "term": term, "definition": format!("What counts as {term}."), "formula": formula, "links": links });
    open(workspace)
        .add_term(tablekeep_core::GlossaryScope::Organization, serde_json::from_value(entry).unwrap())
        .unwrap();
}

/// Whether the server's own process list shows [`SLOW`].
pub fn is_running(database: &TestDatabase) -> bool {
    let reader = database.reader();
    let sql = match database.engine() {
        Engine::Postgres => format!(
            "SELECT 1 FROM pg_stat_activity WHERE usename = '{reader}' AND state = 'active' AND query LIKE 'SELECT sum(%'"
        ),
        Engine::Mysql => {
            format!(
                "SELECT 1 FROM information_schema.processlist WHERE user = '{reader}' AND info LIKE 'SELECT sum(%'"
            )
        }
        _ => unreachable!("only the servers have a process list"),
    };
    !Session::connect(&database.owner_url()).unwrap().query(&sql).is_empty()
}
