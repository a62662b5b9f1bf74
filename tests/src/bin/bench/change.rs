//! What goes to a model after a small change. The model is scripted, so sizes are in characters.

use tablekeep_domain::Engine;
use tablekeep_tests::model_server::{ModelServer, Seen};
use tablekeep_tests::workspace::DB;

use crate::Bench;
use crate::data::Recipe;
use crate::database::{Database, connected};
use crate::report::{Row, count};
use crate::shapes::wide;

/// The requests of a first analysis, and of the one after a column is added to the first `changed` tables.
fn requests(database: &Database, changed: usize) -> [Vec<Seen>; 2] {
    let alter = |action: &str| {
        for (table, _) in &database.recipe.tables[..changed] {
            database.owner().execute(&format!("ALTER TABLE {table} {action}"));
        }
    };
    alter("DROP COLUMN IF EXISTS return_yn");
    let (workspace, model) = (connected(&database.url()), ModelServer::start());
    workspace.use_model(&model, 8);
    workspace.ok(&["analyze", DB, "--all"]);
    let first = model.requests();
    alter("ADD return_yn char(1) DEFAULT 'N'");
    workspace.ok(&["check", DB]);
    workspace.ok(&["analyze", DB, "--needing-action"]);
    let second = model.requests().split_off(first.len());
    [first, second]
}

fn characters(requests: &[Seen]) -> usize {
    let schema = |seen: &Seen| seen.schema().map(ToString::to_string).unwrap_or_default();
    requests.iter().map(|seen| [seen.system(), seen.user(), schema(seen)].concat().chars().count()).sum()
}

impl Bench {
    pub fn change(&self) {
        let recipe = Recipe { name: "changing".into(), ..Recipe::usual(500, 100) };
        let [first, second] = requests(&self.servers.open(Engine::Postgres, recipe), 3).map(|all| all.len());
        let work = "Model requests after 3 of 500 tables changed".into();
        let (ours, reference) = (count(second), format!("first analysis: {first}"));
        Row { work, ours, reference, ..Row::default() }.target("3", second == 3).print();

        let database = self.servers.open(Engine::Postgres, wide(1, 4));
        let [first, second] = requests(&database, 1).map(|all| characters(&all));
        let row = Row {
            work: "Characters sent after a column is added to 40".into(),
            ours: count(second),
            reference: format!("first analysis: {}", count(first)),
            result: format!("{:.2}×", second as f64 / first as f64),
            ..Row::default()
        };
        row.target("≤ 0.25×", second * 4 <= first).print();
    }
}
