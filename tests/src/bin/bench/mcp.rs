//! How long a running MCP server takes to answer, as its client sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use tablekeep_tests::workspace::{DB, Workspace};

use crate::Bench;
use crate::data::{area_and_subject, table_name, term};
use crate::database::add_terms;
use crate::report::{Row, count, time};
use crate::timing::percentile;

const CALLS: usize = 300;

/// Speaks in plain lines, so that a client library's time is no part of the figures.
pub struct Client {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    sent: u32,
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

impl Client {
    pub fn start(workspace: &Workspace) -> Self {
        let mut server =
            workspace.command(&["mcp"]).stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let mut client = Self { server, input, output, sent: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        client.ask("initialize", &hello, "capabilities");
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: &Value) {
        self.input.write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// The result, and the seconds until it came.
    pub fn exchange(&mut self, method: &str, params: &Value) -> (Value, f64) {
        self.sent += 1;
        let (request, mut line) =
            (json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}), String::new());
        let started = Instant::now();
        self.send(&request);
        self.output.read_line(&mut line).unwrap();
        let seconds = started.elapsed().as_secs_f64();
        (serde_json::from_str::<Value>(&line).unwrap()["result"].take(), seconds)
    }

    /// The seconds until an answer, which must hold `expected`.
    pub fn ask(&mut self, method: &str, params: &Value, expected: &str) -> f64 {
        let (result, seconds) = self.exchange(method, params);
        assert!(result["isError"] != true && result.to_string().contains(expected), "{params}: {result}");
        seconds
    }
}

impl Bench {
    pub fn mcp(&self) {
        let database = self.crowded(5);
        let (workspace, tables) = (database.analyzed(), database.recipe.tables.len() as u32);
        add_terms(workspace, tables);

        let mut client = Client::start(workspace);
        let mut random = fastrand::Rng::with_seed(1);
        for tool in ["search_tables", "get_table_card", "lookup_terms", "run_sql"] {
            let mut call = || {
                let at = random.u32(..tables);
                let question = format!("What was the {} by region last month?", term(at));
                let (arguments, expected) = match tool {
                    "search_tables" => (
                        json!({"connection": DB, "question": question}),
                        area_and_subject(at).replace(' ', "_"),
                    ),
                    "get_table_card" => {
                        (json!({"connection": DB, "table": table_name(at)}), "status_code".into())
                    }
                    "run_sql" => {
                        let sql =
                            format!("SELECT status_code, sum(amount) FROM {} GROUP BY 1", table_name(at));
                        (json!({"connection": DB, "sql": sql}), "status_code".into())
                    }
                    _ => (json!({"question": question}), term(at)),
                };
                client.ask("tools/call", &json!({"name": tool, "arguments": arguments}), &expected)
            };
            let (first, times) = (call(), (0..CALLS).map(|_| call()).collect::<Vec<_>>());
            let [median, slow] = [0.5, 0.95].map(|share| percentile(times.iter().copied(), share));
            let row = Row {
                work: format!("MCP `{tool}`, {} tables and terms, 95% of calls", count(tables)),
                ours: time(slow),
                result: format!("median {}, first call {}", time(median), time(first)),
                ..Row::default()
            };
            if tool == "run_sql" { row } else { row.target("≤ 10 ms", slow <= 0.01) }.print();
        }
    }
}
