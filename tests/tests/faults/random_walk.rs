//! Random schema changes, renames, grants, outages, pauses, flags, checks, analyses and cancels, played with a
//! follower against a plain model of the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use tablekeep_core::{AnalysisRequest, ConnectionForm, Depth, Owner, SecretInput, Selection, SystemClock};
use tablekeep_domain::{Change, Engine, Role, TableState};
use tablekeep_tests::fixtures::rows;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::DB;

on_each_engine!(the_product_agrees_with_a_plain_model);

/// Each table is renamed back and forth between its two names.
const TABLES: [[&str; 2]; 3] = [["t0", "u0"], ["t1", "u1"], ["t2", "u2"]];
const DESCRIPTION: &str = "Written by the administrator";
const NOTE: &str = "Written by the analyst";

fn number(name: &str) -> usize {
    name[1..].parse().unwrap()
}

/// Starts the values of the table's column `tag_cd`, which only a flag keeps off its card.
fn tag(name: &str) -> String {
    format!("ZQ{}", number(name))
}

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
    paused: bool,
    /// These two are by the table's number, whatever it is called.
    flagged: BTreeSet<usize>,
    described: BTreeSet<usize>,
    /// The names that the analyst has put a note on.
    noted: BTreeSet<&'static str>,
}

impl Model {
    /// Whether the list was verified.
    fn compare(&mut self, outage: bool, read_values: bool) -> bool {
        if outage || self.paused || self.revoked.len() == TABLES.len() {
            return false;
        }
        for (&name, live) in &self.live {
            let known = self.known.entry(name).or_default();
            let returned = std::mem::replace(&mut known.unavailable, self.revoked.contains(name));
            if let (Some(card), false) = (&mut known.card, known.unavailable) {
                known.added.columns = &live.columns - &card.columns;
                known.removed_columns = &card.columns - &live.columns;
                if read_values || returned {
                    card.values.extend(&known.added.values - &live.values);
                    known.added.values = &live.values - &card.values;
                }
            }
        }
        for (name, known) in &mut self.known {
            known.unavailable |= !self.live.contains_key(name);
        }
        self.known.retain(|_, known| known.card.is_some() || !known.unavailable);
        true
    }

    fn erase(&mut self, name: &'static str) {
        self.described.remove(&number(name));
        self.noted.remove(name);
    }

    fn usable(&self) -> Vec<&'static str> {
        let with_cards = self.known.iter().filter(|(_, known)| known.card.is_some() && !known.unavailable);
        with_cards.map(|(&name, _)| name).filter(|_| !self.paused).collect()
    }

    fn state(known: &Known) -> TableState {
        match known {
            Known { unavailable: true, .. } => TableState::Unavailable,
            Known { card: None, .. } => TableState::NotAnalyzed,
            _ if known.added == Shape::default() && known.removed_columns.is_empty() => TableState::Analyzed,
            _ => TableState::SchemaChanged,
        }
    }

    fn assert_agrees_with(&self, app: &Owner, trail: &[String]) {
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
        self.assert_cards_agree(app, app.rename_offers(DB).unwrap().is_empty(), trail);
    }

    /// For the administrator and the follower alike.
    fn assert_cards_agree(&self, app: &Owner, renames_are_answered: bool, trail: &[String]) {
        let usable: Vec<_> = app.tool_tables(DB).unwrap().into_iter().map(|table| table.name.table).collect();
        assert_eq!(usable, self.usable(), "{trail:#?}");
        for name in usable {
            let card = app.tool_card(DB, &name).unwrap().text;
            assert_eq!(
                card.contains(&tag(&name)),
                !self.flagged.contains(&number(&name)),
                "{card} {trail:#?}"
            );
            let is_described = renames_are_answered && self.described.contains(&number(&name));
            assert!(!is_described || card.contains(DESCRIPTION), "{card} {trail:#?}");
        }
    }
}

/// Changes the database as its owners would, and says how.
fn alter(rng: &mut Rng, database: &TestDatabase, model: &mut Model, name: &'static str) -> String {
    if model.revoked.remove(name) {
        database.grant(name);
        return format!("grant {name}");
    }
    if rng.u8(..5) == 0 {
        let other = TABLES[number(name)].into_iter().find(|other| *other != name).unwrap();
        let (shape, sql) =
            (model.live.remove(name).unwrap(), format!("ALTER TABLE {name} RENAME TO {other}"));
        model.live.insert(other, shape);
        database.execute(&sql);
        return sql;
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
async fn operate(rng: &mut Rng, app: &Owner, model: &mut Model, name: &'static str, outage: bool) -> String {
    let choice = rng.u8(..8);
    match choice {
        0..=2 => assert_eq!(
            app.administrator().unwrap().check(DB, Depth::Full).await.unwrap().verified,
            model.compare(outage, true)
        ),
        3..=5 => {
            let tables = Selection::Chosen(vec![name.into()]);
            let request =
                AnalysisRequest { connection: DB.into(), tables, fresh: false, without_model: true };
            let analysis = app.administrator().unwrap().request_analysis(request).await;
            assert_eq!(analysis.is_ok(), model.compare(outage, false) && !model.revoked.contains(name));
            if let Ok(analysis) = analysis {
                if choice == 5 {
                    app.administrator().unwrap().cancel_analysis(None).unwrap();
                } else {
                    let (old, mut card) = (model.known.remove(name).unwrap(), model.live[name].clone());
                    card.values.extend(old.card.into_iter().chain([old.added]).flat_map(|seen| seen.values));
                    model.known.insert(name, Known { card: Some(card), ..Known::default() });
                }
                analysis.run().await.unwrap();
            }
        }
        6 => {
            app.administrator().unwrap().cleanup(DB, &[]).await.unwrap();
            model.compare(outage, false);
            let removed: Vec<_> = model.known.extract_if(.., |_, known| known.unavailable).collect();
            removed.into_iter().for_each(|(name, _)| model.erase(name));
        }
        _ => {
            let known = model.known.remove(name);
            model.erase(name);
            assert_eq!(app.administrator().unwrap().reset(DB, &[name.into()]).is_ok(), known.is_some());
            model.known.extend(known.filter(|known| !known.unavailable).map(|_| (name, Known::default())));
        }
    }
    let what = ["check", "check", "check", "analyze", "analyze", "analyze and cancel", "cleanup", "reset"]
        [choice as usize];
    format!("{what} {name}, outage: {outage}")
}

/// Decides something about a table or the connection, and says what.
async fn decide(rng: &mut Rng, app: &Owner, model: &mut Model, name: &'static str) -> String {
    let is_listed = model.known.get(name).is_some_and(|known| !known.unavailable);
    match rng.u8(..8) {
        choice if model.paused || choice == 0 => {
            app.administrator().unwrap().switch_connection(DB, model.paused).await.unwrap();
            model.paused = !model.paused;
            model.compare(false, false);
            format!("paused: {}", model.paused)
        }
        1 => {
            // Flagging compares the list if the table has changed, so the model has to see the same one.
            app.compare_list(DB).await.unwrap();
            model.compare(false, false);
            if model.known.get(name).is_some_and(|known| !known.unavailable) && !model.revoked.contains(name)
            {
                app.administrator()
                    .unwrap()
                    .edit_column(DB, &name.into(), "tag_cd", |edit| edit.personal = Some(true))
                    .await
                    .unwrap();
                model.flagged.insert(number(name));
            }
            format!("flag {name}")
        }
        2..=4 if is_listed => {
            app.administrator().unwrap().describe_table(DB, &name.into(), Some(DESCRIPTION.into())).unwrap();
            model.described.insert(number(name));
            format!("describe {name}")
        }
        _ => {
            for offer in app.rename_offers(DB).unwrap() {
                assert_eq!(number(&offer.from.table), number(&offer.to.table), "{offer:?}");
                app.administrator().unwrap().accept_rename(DB, &offer.from.table, &offer.to.table).unwrap();
            }
            "accept renames".to_owned()
        }
    }
}

/// Brings the follower up to date, which must have kept every note that was not withdrawn, and adds one.
async fn follow(admin: &Owner, analyst: &Owner, model: &mut Model, name: &'static str, trail: &[String]) {
    admin.sync_team().await.unwrap();
    analyst.sync_team().await.unwrap();
    model.assert_cards_agree(analyst, admin.rename_offers(DB).unwrap().is_empty(), trail);
    let usable = model.usable();
    for name in usable.iter().filter(|name| model.noted.contains(*name)) {
        assert!(analyst.tool_card(DB, name).unwrap().text.contains(NOTE), "{name} {trail:#?}");
    }
    if usable.contains(&name) {
        analyst.tool_note(DB, name, NOTE).unwrap();
        model.noted.insert(name);
    }
}

fn the_product_agrees_with_a_plain_model(engine: Engine) {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let seeds = std::env::var("TABLEKEEP_TEST_SEEDS").map_or(2, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (mut rng, mut model) = (Rng::with_seed(seed * 3 + engine as u64), Model::default());
        let (database, home) = (TestDatabase::new(engine), tempfile::tempdir().unwrap());
        for [name, _] in TABLES {
            let values = rows(40, |n| format!("{n}, '{}', '{}{}'", ["A", "B"][n % 2], tag(name), n % 2));
            // Columns of its own tell it from the others after a rename.
            let own: String = (0..6).map(|n| format!(", {name}_{n} integer")).collect();
            database.execute(&format!(
                "CREATE TABLE {name} (id integer, status_cd varchar(2), tag_cd varchar(8){own});
                 INSERT INTO {name} (id, status_cd, tag_cd) VALUES {values}"
            ));
            model.live.insert(name, Shape::default());
        }
        let app = Owner::open(home.path(), Arc::new(SystemClock)).unwrap();
        runtime
            .block_on(
                app.administrator()
                    .unwrap()
                    .add_connection(DB, ConnectionForm::from_url(&database.url()).unwrap()),
            )
            .unwrap();
        model.compare(false, false);
        let analyst = Owner::open(&home.path().join("analyst"), Arc::new(SystemClock)).unwrap();
        let file = home.path().join("all.tablekeep").display().to_string();
        let allow = vec!["*/*".parse().unwrap()];
        app.administrator()
            .unwrap()
            .add_role(Role { name: "all".into(), allow, sample_rows: false, show_names: None })
            .unwrap();
        runtime
            .block_on(app.administrator().unwrap().publish("all", &file, SecretInput::None, false))
            .unwrap();
        runtime.block_on(analyst.follow(&file, None, SecretInput::None)).unwrap();
        let mut trail = vec![format!("seed {seed}")];
        for _ in 0..200 {
            let name = rng.choice(model.live.keys().copied().collect::<Vec<_>>()).unwrap();
            let step = rng.u8(..10);
            if step < 2 {
                trail.push(runtime.block_on(decide(&mut rng, &app, &mut model, name)));
            } else if step < 4 {
                trail.push(format!("follow, and note {name}"));
                runtime.block_on(follow(&app, &analyst, &mut model, name, &trail));
            } else if step < 7 {
                trail.push(alter(&mut rng, &database, &mut model, name));
            } else {
                let outage = (rng.u8(..10) == 0).then(|| database.outage());
                trail.push(runtime.block_on(operate(&mut rng, &app, &mut model, name, outage.is_some())));
            }
            model.assert_agrees_with(&app, &trail);
        }
    }
}
