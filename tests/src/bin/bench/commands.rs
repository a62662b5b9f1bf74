//! The other commands, each as a whole process, on a small workspace and on a crowded one.

use std::cell::Cell;

use tablekeep_domain::Engine;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::Bench;
use crate::data::{table_name, term};
use crate::database::{Database, add_terms, analyzed};
use crate::report::{Row, count, time};

fn furnished(database: &Database) -> Workspace {
    let workspace = analyzed(&database.url());
    add_terms(&workspace, database.recipe.tables.len() as u32);
    workspace
}

impl Bench {
    pub fn commands(&self) {
        let (small, large) = (self.usual(Engine::Postgres, self.options.tables / 10), self.crowded(5));
        let [few, many] = [&small, &large].map(|database| count(database.recipe.tables.len()));
        let (roomy, crowded) = (furnished(&small), furnished(&large));
        let (table, question) = (table_name(0), format!("What was the {} last month?", term(0)));
        let query = format!("SELECT status_code, sum(amount) FROM {table} GROUP BY 1");
        let serial = Cell::new(0);
        for command in [
            &["tables", DB][..],
            &["tool", "card", DB, &table],
            &["tool", "search", DB, &question],
            &["tool", "sql", DB, &query],
            &["glossary", "match", &question],
            &["glossary", "export", "#.xlsx"],
            &["summary", DB, "--rebuild"],
            &["report", DB, "--to", "#.html"],
            &["backup", "#.zip"],
        ] {
            // Each run writes a file of its own.
            let run = |database: &Database, workspace| {
                let name = serial.replace(serial.get() + 1).to_string();
                let arguments: Vec<_> = command.iter().map(|word| word.replace('#', &name)).collect();
                database.time(workspace, &arguments.iter().map(String::as_str).collect::<Vec<_>>())
            };
            let [ours, smaller] = self.medians([&|| run(&large, &crowded), &|| run(&small, &roomy)]);
            let words = if matches!(command[0], "tool" | "glossary") { 2 } else { 1 };
            let work = format!("`{}`, {many} tables and terms", command[..words].join(" "));
            Row { result: String::new(), ..Row::timed(work, ours, &few, smaller) }.print();
        }
        for file in ["terms.csv", "terms.xlsx"] {
            if file.ends_with("xlsx") {
                crowded.ok(&["glossary", "export", file]);
            }
            let path = crowded.scratch(file).display().to_string();
            let [cost] = self
                .medians([&|| large.time(&Workspace::new(), &["glossary", "import", &path, "--approve"])]);
            let work = format!("`glossary import {file} --approve`, {many} terms");
            Row { work, ours: time(cost.wall), ..Row::default() }.target("≤ 2 s", cost.wall <= 2.0).print();
        }
    }
}
