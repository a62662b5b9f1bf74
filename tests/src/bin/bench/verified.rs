//! What 5,000 verified questions add to a search and to a quiet check.

use serde_json::json;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::Bench;
use crate::data::{table_name, term};
use crate::mcp::Client;
use crate::report::{Row, count, time};
use crate::timing::percentile;

const QUESTIONS: u32 = 5_000;
const CALLS: usize = 300;
const WORDINGS: [(&str, &str); 3] =
    [("total amount", "sum(amount)"), ("average weight", "avg(weight)"), ("number of rows", "count(*)")];

impl Bench {
    pub fn verified(&self) {
        let database = self.crowded(1);
        let (workspace, tables) = (Workspace::new(), database.recipe.tables.len() as u32);
        let backup = workspace.scratch("analyzed.zip").display().to_string();
        database.analyzed().ok(&["backup", &backup]);
        workspace.ok(&["restore", &backup, "--yes"]);
        let question = |at: u32| {
            let ((asked, measure), table) = (WORDINGS[(at / tables) as usize % WORDINGS.len()], at % tables);
            json!({
                "question": format!("What was the {asked} for the {} in case {at}?", term(table)),
                "sql": format!("SELECT {measure} FROM {} WHERE status_code <> 'C' AND id <= {at}", table_name(table)),
            })
        };
        let file: Vec<_> = (0..QUESTIONS).map(question).collect();
        std::fs::write(workspace.scratch("questions.json"), json!(file).to_string()).unwrap();
        let imported = seconds(|| workspace.ok(&["verified", "import", DB, "questions.json"]));
        let subject = format!("{} verified questions on {} tables", count(QUESTIONS), count(tables));
        Row { work: format!("Importing {subject}"), ours: time(imported), ..Row::default() }.print();

        let (mut client, mut random) = (Client::start(&workspace), fastrand::Rng::with_seed(1));
        let mut call = || {
            let at = random.u32(..tables.min(QUESTIONS));
            let arguments = json!({"question": format!("What was the total amount for the {}?", term(at))});
            let expected = format!("FROM {} WHERE", table_name(at));
            client.ask("tools/call", &json!({"name": "search_tables", "arguments": arguments}), &expected)
        };
        let (first, times) = (call(), (0..CALLS).map(|_| call()).collect::<Vec<_>>());
        let [median, slow] = [0.5, 0.95].map(|share| percentile(times.iter().copied(), share));
        let row = Row {
            work: format!("MCP `search_tables`, {subject}, 95% of calls"),
            ours: time(slow),
            result: format!("median {}, first call {}", time(median), time(first)),
            ..Row::default()
        };
        row.target("≤ 10 ms", slow <= 0.01).print();

        let [with, without] = [&workspace, database.analyzed()].map(|workspace| {
            let check = |_| seconds(|| workspace.ok(&["check", DB, "--quick"]));
            time(percentile((0..self.options.runs).map(check), 0.5))
        });
        let (work, result) = (format!("Quiet check, {subject}"), format!("{without} with none"));
        Row { work, ours: with, result, ..Row::default() }.print();
    }
}

fn seconds(work: impl FnOnce() -> String) -> f64 {
    let started = std::time::Instant::now();
    work();
    started.elapsed().as_secs_f64()
}
