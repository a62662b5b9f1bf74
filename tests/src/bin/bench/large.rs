//! Very large tables, and what a check costs other sessions.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tablekeep_domain::Engine;
use tablekeep_tests::workspace::DB;

use crate::Bench;
use crate::data::Recipe;
use crate::database::Database;
use crate::everyday::{FULL, QUICK};
use crate::report::{Row, count, time};

/// The longest that an `ALTER TABLE` takes, going round the tables while `work` runs.
fn longest_alter(database: &Database, tables: &[&str], work: impl FnOnce()) -> f64 {
    let (mut owner, is_done) = (database.owner(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let altering = scope.spawn(|| {
            let mut longest = Duration::ZERO;
            for table in tables.iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed)) {
                let started = Instant::now();
                // Takes an exclusive lock, and changes nothing.
                owner.execute(&format!("ALTER TABLE {table} ALTER id SET NOT NULL"));
                longest = longest.max(started.elapsed());
                std::thread::sleep(Duration::from_millis(2));
            }
            longest.as_secs_f64()
        });
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        is_done.store(true, Ordering::Relaxed);
        outcome.unwrap();
        altering.join().unwrap()
    })
}

impl Bench {
    fn one_table(&self, millions: u32, most_scans: f64) -> std::rc::Rc<Database> {
        let database = self.servers.open(Engine::Postgres, Recipe::big(millions));
        database.owner().execute("DELETE FROM big WHERE id > 2000000000");
        let [analysis, check, scan] = self.medians([
            &|| database.time_analysis(&database.url()),
            &|| database.time(database.analyzed(), FULL),
            &|| database.time_scan(),
        ]);
        for (work, ours) in [("Analysis", analysis), ("Full check", check)] {
            Row::within(format!("{work}, {millions} million rows"), ours, "one scan", scan, most_scans)
                .print();
        }
        database
    }

    pub fn large(&self) {
        self.one_table(4, 1.5);
    }

    pub fn huge(&self) {
        let database = self.one_table(30, 0.1);
        database.owner().execute("INSERT INTO big (id, status_code) VALUES (2000000001, 'NEW')");
        database.analyzed().ok(&["check", DB]);
        let is_found =
            database.analyzed().table("big")["change_summary"] == "1 value added to status_code (NEW)";
        let ours = if is_found { "found" } else { "not found" }.into();
        Row { work: "A new code in its newest row".into(), ours, ..Row::default() }
            .target("found", is_found)
            .print();
    }

    pub fn alter(&self) {
        let many = self.usual(Engine::Postgres, self.options.tables);
        let large = self.servers.open(Engine::Postgres, Recipe::big(4));
        let names: Vec<_> = many.recipe.tables.iter().map(|(name, _)| name.as_str()).collect();
        for (what, database, tables) in [
            (format!("{} tables", count(names.len())), &many, &names[..]),
            ("4 million rows".into(), &large, &["small"]),
        ] {
            let workspace = database.analyzed();
            let busy = longest_alter(database, tables, || {
                for check in [QUICK, FULL].repeat(3) {
                    workspace.ok(check);
                }
            });
            let idle = longest_alter(database, tables, || std::thread::sleep(Duration::from_millis(500)));
            let work = format!("Longest `ALTER TABLE` on a small table during checks of {what}");
            let row = Row {
                work,
                ours: time(busy),
                reference: format!("no check: {}", time(idle)),
                ..Row::default()
            };
            row.target("≤ 100 ms", busy <= 0.1).print();
        }
    }
}
