//! `pg_dump`, and DataHub's ingestion into a file, on the same databases as Tablekeep.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::servers::program;
use tablekeep_tests::workspace::Workspace;

use crate::Bench;
use crate::database::Database;
use crate::everyday::QUICK;
use crate::report::{Row, count};
use crate::timing::Cost;

fn ingest(datahub: &Path, database: &Database, profiling: bool) -> Cost {
    let (scratch, port) = (Workspace::new(), database.server.as_ref().unwrap().port());
    let recipe = json!({
        "source": {"type": "postgres", "config": {
            "host_port": format!("127.0.0.1:{port}"), "database": database.recipe.name, "username": "reader",
            "profiling": {"enabled": profiling},
        }},
        "sink": {"type": "file", "config": {"filename": scratch.scratch("out.json")}},
    });
    std::fs::write(scratch.scratch("recipe.yml"), recipe.to_string()).unwrap();
    let mut command = Command::new(datahub);
    command.args(["ingest", "--no-spinner", "-c"]).arg(scratch.scratch("recipe.yml"));
    command.env("HOME", scratch.scratch("")).envs([
        ("DATAHUB_TELEMETRY_ENABLED", "false"),
        ("DATAHUB_NO_UPGRADE_CHECK", "true"),
        ("GE_USAGE_STATS", "false"),
    ]);
    database.time_program(&command)
}

fn report(work: String, ours: Cost, peer: &str, theirs: Cost) {
    let result = format!("{:.0}× faster", theirs.wall / ours.wall);
    Row { result, ..Row::timed(work, ours, peer, theirs) }.print();
}

impl Bench {
    pub fn peers(&self) {
        let tables = self.options.tables;
        let (all, tenth) = (self.usual(Engine::Postgres, tables), self.usual(Engine::Postgres, tables / 10));
        let check = || all.time(all.analyzed(), QUICK);
        let work = format!("Background check, {} quiet tables", count(tables));
        let mut dump = Command::new(program("pg_dump"));
        dump.args(["--schema-only", &all.url()]);
        let [ours, theirs] = self.medians([&check, &|| all.time_program(&dump)]);
        report(work.clone(), ours, "`pg_dump -s`", theirs);

        let Some(datahub) = &self.options.datahub else { return };
        let [ours, theirs] = self.medians([&check, &|| ingest(datahub, &all, false)]);
        report(work, ours, "DataHub, structure only", theirs);
        let [ours, theirs] =
            self.medians([&|| tenth.time_analysis(&tenth.url()), &|| ingest(datahub, &tenth, true)]);
        report(format!("Analysis, {} tables", count(tables / 10)), ours, "DataHub with profiling", theirs);
    }
}
