//! What uses the definitions, through the command and through MCP, on each engine.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::Bench;
use crate::data::{table_name, term};
use crate::database::{Database, analyzed};
use crate::mcp::Client;
use crate::report::{Row, count, time};
use crate::timing::percentile;

const CALLS: usize = 50;
const FORMULA: &str = "SUM(amount) WHERE status_code <> 'C'";

/// A formula for each table, exported to the folder `definitions`.
fn defined(database: &Database) -> Workspace {
    let workspace = analyzed(&database.url());
    let row = |at| format!("{},{FORMULA},{DB}/{}\n", term(at), table_name(at));
    let rows: String = (0..database.recipe.tables.len() as u32).map(row).collect();
    std::fs::write(workspace.scratch("terms.csv"), format!("term,formula,tables\n{rows}")).unwrap();
    workspace.ok(&["glossary", "import", "terms.csv", "--approve"]);
    workspace.ok(&["export", "definitions"]);
    workspace
}

impl Bench {
    pub fn definitions(&self) {
        let tables = self.options.tables;
        for (engine, many) in
            [(Engine::Postgres, tables), (Engine::Mysql, tables / 4), (Engine::Sqlite, tables / 4)]
        {
            self.definitions_on(&self.usual(engine, many), &self.usual(engine, many / 10));
        }
    }

    fn definitions_on(&self, large: &Database, small: &Database) {
        let [many, few] = [large, small].map(|database| count(database.recipe.tables.len()));
        let (crowded, roomy) = (defined(large), defined(small));
        let subject = format!("{}, {many} tables and formulas", large.engine().label());
        let (name, table) = (term(0), table_name(0));
        let question = format!("What was the {name}?");
        let following = format!("SELECT TERM('{name}') FROM {table}");
        let ignoring = format!("SELECT sum(amount) FROM {table}");

        for (work, command) in [
            ("`tool sql` with `TERM`", &["tool", "sql", DB, &following][..]),
            (
                "`tool sql` that ignores a definition",
                &["tool", "sql", DB, &ignoring, "--question", &question],
            ),
            ("`tool values`", &["tool", "values", DB, "r07"]),
            ("`glossary list`", &["glossary", "list"]),
            ("`glossary try`", &["glossary", "try", &name]),
            ("`check --against`", &["check", DB, "--against", "URL"]),
            ("`export`", &["export", "definitions"]),
            ("`apply`", &["apply", "definitions"]),
        ] {
            let run = |database: &Database, workspace| {
                let url = database.url();
                let arguments: Vec<_> =
                    command.iter().map(|&word| if word == "URL" { &url } else { word }).collect();
                database.time(workspace, &arguments)
            };
            let [ours, smaller] = self.medians([&|| run(large, &crowded), &|| run(small, &roomy)]);
            Row { result: String::new(), ..Row::timed(format!("{subject}: {work}"), ours, &few, smaller) }
                .print();
        }

        let mut client = Client::start(&crowded);
        for (work, tool, arguments, expected) in [
            (" with `TERM`", "run_sql", json!({"connection": DB, "sql": following}), &name[..]),
            (
                " that ignores a definition",
                "run_sql",
                json!({"connection": DB, "sql": ignoring, "question": question}),
                "does not follow",
            ),
            ("", "find_values", json!({"connection": DB, "text": "r07"}), "R07"),
        ] {
            let params = json!({"name": tool, "arguments": arguments});
            let times: Vec<_> = (0..CALLS).map(|_| client.ask("tools/call", &params, expected)).collect();
            let (first, ours) = (time(times[0]), time(percentile(times, 0.5)));
            let work = format!("{subject}: MCP `{tool}`{work}");
            Row { work, ours, result: format!("first call {first}"), ..Row::default() }.print();
        }
    }
}
