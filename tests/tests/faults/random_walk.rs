//! Random schema changes, grants, outages, checks, analyses and cancels, played against a plain model of the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use tablekeep_core::{AnalysisRequest, App, ConnectionForm, Depth, Selection, SystemClock};
use tablekeep_domain::{Change, Engine, TableState};
use tablekeep_tests::fixtures::rows;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::DB;

on_each_engine!(the_product_agrees_with_a_plain_model);

const TABLES: [&str; 3] = ["t0", "t1", "t2"];

/// A table's optional columns and its status values. As a difference: those that are new.
#[derive(Clone, Debug, Default, PartialEq)]
struct Shape {
    columns: BTreeSet<String>,
    values: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
struct Known {
    card: Option<Shape>,
    unavailable: bool,
    added: Shape,
    removed_columns: BTreeSet<String>,
}

#[derive(Default)]
struct Model {
    live: BTreeMap<&'static str, Shape>,
    revoked: BTreeSet<&'static str>,
    known: BTreeMap<&'static str, Known>,
}

impl Model {
    /// Whether the list was verified.
    fn compare(&mut self, outage: bool, read_values: bool) -> bool {
        if outage || self.revoked.len() == TABLES.len() {
            return false;
        }
        for (&name, live) in &self.live {
            let known = self.known.entry(name).or_default();
            let returned = std::mem::replace(&mut known.unavailable, self.revoked.contains(name));
            if let (Some(card), false) = (&known.card, known.unavailable) {
                known.added.columns = &live.columns - &card.columns;
                known.removed_columns = &card.columns - &live.columns;
                if read_values || returned {
                    known.added.values = &live.values - &card.values;
                }
            }
        }
        self.known.retain(|_, known| known.card.is_some() || !known.unavailable);
        true
    }

    fn state(known: &Known) -> TableState {
        match known {
            Known { unavailable: true, .. } => TableState::Unavailable,
            Known { card: None, .. } => TableState::NotAnalyzed,
            _ if known.added == Shape::default() && known.removed_columns.is_empty() => TableState::Analyzed,
            _ => TableState::SchemaChanged,
        }
    }

    fn assert_agrees_with(&self, app: &App, trail: &[String]) {
        let tables = app.tables(DB).unwrap();
        let actual: Vec<_> =
            tables.iter().map(|table| (table.summary.name.table.as_str(), table.summary.state)).collect();
        let expected: Vec<_> = self.known.iter().map(|(&name, known)| (name, Self::state(known))).collect();
        assert_eq!(actual, expected, "{trail:#?}");
        for (table, known) in tables.iter().zip(self.known.values()) {
            let (mut added, mut removed) = (Shape::default(), BTreeSet::new());
            for change in table.summary.changes.clone() {
                match change {
                    Change::ColumnAdded { column, .. } => added.columns.extend([column]),
                    Change::ColumnRemoved { column, .. } => removed.extend([column]),
                    Change::ValuesAdded(change) => added.values.extend(change.values),
                    other => panic!("{other:?} after {trail:#?}"),
                }
            }
            assert_eq!((&added, &removed), (&known.added, &known.removed_columns), "{trail:#?}");
        }
        let usable: Vec<_> =
            app.tool_tables(DB, None).unwrap().into_iter().map(|table| table.name.table).collect();
        let with_cards = self.known.iter().filter(|(_, known)| known.card.is_some() && !known.unavailable);
        assert_eq!(usable, with_cards.map(|(&name, _)| name).collect::<Vec<_>>(), "{trail:#?}");
    }
}

/// Changes the database as its owners would, and says how.
fn alter(rng: &mut Rng, database: &TestDatabase, model: &mut Model, name: &'static str) -> String {
    if model.revoked.remove(name) {
        database.grant(name);
        return format!("grant {name}");
    }
    let live = model.live.get_mut(name).unwrap();
    let (column, value) = (format!("extra_{}_amt", rng.u8(..2)), rng.choice(["X", "Y"]).unwrap().to_owned());
    let sql = match rng.u8(..5) {
        0 => {
            database.revoke(name);
            model.revoked.insert(name);
            return format!("revoke {name}");
        }
        1 | 2 if live.columns.remove(&column) => format!("ALTER TABLE {name} DROP COLUMN {column}"),
        1 | 2 => {
            live.columns.insert(column.clone());
            format!("ALTER TABLE {name} ADD COLUMN {column} numeric(9,2)")
        }
        _ if live.values.remove(&value) => format!("DELETE FROM {name} WHERE status_cd = '{value}'"),
        _ => {
            live.values.insert(value.clone());
            format!("INSERT INTO {name} (id, status_cd) VALUES ({}, '{value}')", rng.u32(100..1_000_000))
        }
    };
    database.execute(&sql);
    sql
}

/// Does what an administrator would, and says what.
async fn operate(rng: &mut Rng, app: &App, model: &mut Model, name: &'static str, outage: bool) -> String {
    let choice = rng.u8(..8);
    match choice {
        0..=2 => assert_eq!(app.check(DB, Depth::Full).await.unwrap().verified, model.compare(outage, true)),
        3..=5 => {
            let tables = Selection::Chosen(vec![name.into()]);
            let request =
                AnalysisRequest { connection: DB.into(), tables, fresh: false, without_model: true };
            let analysis = app.request_analysis(request).await;
            assert_eq!(analysis.is_ok(), model.compare(outage, false) && !model.revoked.contains(name));
            if let Ok(analysis) = analysis {
                if choice == 5 {
                    app.cancel_analysis(None).unwrap();
                } else {
                    model
                        .known
                        .insert(name, Known { card: Some(model.live[name].clone()), ..Known::default() });
                }
                analysis.run().await.unwrap();
            }
        }
        6 => {
            app.cleanup(DB, &[]).await.unwrap();
            model.compare(outage, false);
            model.known.retain(|_, known| !known.unavailable);
        }
        _ => {
            let known = model.known.remove(name);
            assert_eq!(app.reset(DB, &[name.into()]).is_ok(), known.is_some());
            model.known.extend(known.filter(|known| !known.unavailable).map(|_| (name, Known::default())));
        }
    }
    let what = ["check", "check", "check", "analyze", "analyze", "analyze and cancel", "cleanup", "reset"]
        [choice as usize];
    format!("{what} {name}, outage: {outage}")
}

fn the_product_agrees_with_a_plain_model(engine: Engine) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let seeds = std::env::var("TABLEKEEP_TEST_SEEDS").map_or(2, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut rng, mut model) = (Rng::with_seed(seed * 3 + engine as u64), Model::default());
        let (database, home) = (TestDatabase::new(engine), tempfile::tempdir().unwrap());
        for name in TABLES {
            let values = rows(40, |n| format!("{n}, '{}'", ["A", "B"][n % 2]));
            database.execute(&format!(
                "CREATE TABLE {name} (id integer, status_cd varchar(2)); INSERT INTO {name} VALUES {values}"
            ));
            model.live.insert(name, Shape::default());
        }
        let app = App::open(home.path(), Arc::new(SystemClock)).unwrap();
        runtime.block_on(app.add_connection(DB, ConnectionForm::from_url(&database.url()).unwrap())).unwrap();
        model.compare(false, false);
        let mut trail = vec![format!("seed {seed}")];
        for _ in 0..120 {
            let name = rng.choice(TABLES).unwrap();
            if rng.bool() {
                trail.push(alter(&mut rng, &database, &mut model, name));
            } else {
                let outage = (rng.u8(..10) == 0).then(|| database.outage());
                trail.push(runtime.block_on(operate(&mut rng, &app, &mut model, name, outage.is_some())));
            }
            model.assert_agrees_with(&app, &trail);
        }
    }
}
