//! The search index that is kept between runs.

use rusqlite::Connection;
use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::{numbered_tables, rows};
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, binary, column};

use crate::support::Mcp;

const ROLE: [&str; 2] = ["--role", "most"];
const NONE: [&str; 0] = [];

/// Enough tables for an index to be kept. Both indexes are, and the role lacks only `ship_kind`.
fn searched() -> (TestDatabase, Workspace) {
    let database = numbered_tables(Engine::Sqlite, 100);
    database.execute(&format!(
        "CREATE TABLE ship_kind (kind_cd text PRIMARY KEY, kind_name text);
         INSERT INTO ship_kind VALUES ('A', 'zeppelin'), ('B', 'catamaran');
         CREATE TABLE trips (id integer PRIMARY KEY, kind_cd text REFERENCES ship_kind, grade_cd text);
         INSERT INTO trips VALUES {}",
        rows(60, |n| format!("{n}, '{}', '{}'", ["A", "B"][n % 2], ["quokka", "wombat"][n % 2]))
    ));
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["role", "add", "most", "--allow", "db/t*"]);
    assert_eq!(found(&workspace, "zeppelin", &[]), ["ship_kind", "trips"]);
    assert_eq!(found(&workspace, "zeppelin", &ROLE), NONE);
    assert_eq!(kept(&workspace).len(), 2);
    (database, workspace)
}

/// In order of name.
fn found(workspace: &Workspace, question: &str, role: &[&str]) -> Vec<String> {
    let mut tables =
        column(&workspace.json(&[&["tool", "search", DB, question], role].concat())["tables"], "table");
    tables.sort();
    tables
}

fn store(workspace: &Workspace) -> Connection {
    Connection::open(workspace.home().join("organization.db")).unwrap()
}

fn kept(workspace: &Workspace) -> Vec<i64> {
    let store = store(workspace);
    let mut checksums = store.prepare("SELECT checksum FROM search_indexes ORDER BY role").unwrap();
    checksums.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn every_write_is_seen_by_the_next_search_and_no_other_card_is_read() {
    let (database, workspace) = searched();
    let before = kept(&workspace);
    workspace.ok(&["check", DB]);
    assert_eq!(found(&workspace, "quokka", &ROLE), ["trips"]);
    assert_eq!(found(&workspace, "quokka", &[]), ["ship_kind", "trips"]);
    assert_eq!(kept(&workspace), before);

    // Behind the stamp's back, so that the word is found only if this card is read again.
    let behind = "BEGIN; CREATE TEMP TABLE was AS SELECT * FROM card_stamps;
        UPDATE cards SET card = json_set(card, '$.search_words', json_array('reread')) WHERE table_id = (SELECT id FROM tables WHERE name = 't99');
        REPLACE INTO card_stamps SELECT * FROM was; COMMIT";
    store(&workspace).execute_batch(behind).unwrap();
    let server = Mcp::start(&workspace, &ROLE);
    let expect = |word: &str, tables: &[&str]| {
        for role in [&[][..], &ROLE] {
            assert_eq!(found(&workspace, &format!("{word} reread"), role), tables, "{word} {role:?}");
        }
        let text = server.call("search_tables", json!({ "question": word })).unwrap();
        assert_eq!(text.matches("\n- t").count(), tables.len(), "{word}: {text}");
    };
    workspace.ok(&["tool", "note", DB, "t1", "Holds walruses"]);
    expect("walrus", &["t1"]);
    let note = column(&workspace.json(&["notes", "list", DB, "t1"]), "id").remove(0);
    workspace.ok(&["notes", "remove", DB, "t1", &note]);
    expect("walrus", &[]);
    workspace.ok(&["edit", DB, "t2", "--description", "Penguins"]);
    expect("penguin", &["t2"]);
    workspace.ok(&["glossary", "add", "Ocelot margin", "--definition", "Its margin", "--link", "db/t3"]);
    expect("ocelot", &["t3"]);
    workspace.ok(&["glossary", "remove", "Ocelot margin"]);
    expect("ocelot", &[]);
    database.execute("ALTER TABLE t4 ADD COLUMN gecko integer; CREATE TABLE toucans (beak integer)");
    workspace.ok(&["analyze", DB, "t4", "toucans"]);
    expect("gecko toucan", &["t4", "toucans"]);
    database.execute("ALTER TABLE t4 DROP COLUMN gecko; DROP TABLE toucans");
    workspace.ok(&["check", DB]);
    expect("gecko toucan", &[]);

    database.execute("UPDATE ship_kind SET kind_name = 'gondola' WHERE kind_cd = 'B'");
    workspace.ok(&["check", DB]);
    assert_eq!(found(&workspace, "gondola", &[]), ["ship_kind", "trips"]);
    assert_eq!(found(&workspace, "catamaran reread", &[]), NONE);

    workspace.ok(&["edit", DB, "t5", "--description", "Copied from HiddenLedger"]);
    expect("ledger", &["t5"]);
    database.execute("CREATE TABLE hiddenledger (id integer)");
    workspace.ok(&["check", DB]);
    assert_eq!(found(&workspace, "ledger reread", &ROLE), NONE, "the role must not hear of the new table");
    workspace.ok(&["role", "edit", "most", "--allow", "db/*"]);
    expect("ledger", &["t5"]);
    assert!(found(&workspace, "zeppelin", &ROLE).contains(&"ship_kind".into()));
    workspace.ok(&["role", "edit", "most", "--allow", "db/t*"]);
    assert_eq!(found(&workspace, "zeppelin", &ROLE), NONE);
    workspace.ok(&["role", "remove", "most"]);
    assert_eq!(kept(&workspace).len(), 1);
}

#[test]
fn an_erasure_leaves_nothing_in_an_index_of_the_administrator_or_of_a_follower() {
    let (_database, workspace) = searched();
    let (follower, file) = (Workspace::new(), workspace.scratch("most.tablekeep").display().to_string());
    workspace.ok(&["publish", "--role", "most", "--to", &file]);
    follower.ok(&["follow", &file]);
    assert_eq!((found(&follower, "quokka", &[]), kept(&follower).len()), (vec!["trips".into()], 1));
    let server = Mcp::start(&workspace, &[]);
    let search = |word: &str| server.call("search_tables", json!({ "question": word })).unwrap();
    assert!(search("quokka").contains("trips"));

    workspace.ok(&["edit", DB, "trips", "grade_cd", "--personal", "yes"]);
    assert!(workspace.files_holding("quokka").is_empty());
    workspace.ok(&["reset", DB, "ship_kind", "--yes"]);
    assert!(search("quokka zeppelin").contains("no table matches"));
    for workspace in [&workspace, &follower] {
        assert_eq!(found(workspace, "quokka zeppelin", &[]), NONE);
        assert_eq!(kept(workspace).len(), 1);
        assert!(
            workspace.files_holding("quokka").is_empty() && workspace.files_holding("zeppelin").is_empty()
        );
    }
}

#[test]
fn a_search_is_answered_when_its_index_is_damaged_or_cannot_be_stored() {
    let (_database, workspace) = searched();
    let store = store(&workspace);
    store
        .execute_batch(
            "UPDATE search_indexes SET bytes = unhex(replace(hex(bytes), hex('quokka'), hex('quokkb')))",
        )
        .unwrap();
    assert_eq!(found(&workspace, "quokka", &ROLE), ["trips"]);

    workspace.ok(&["tool", "note", DB, "t1", "Holds walruses"]);
    let before = kept(&workspace);
    store.execute_batch("PRAGMA wal_checkpoint(TRUNCATE); BEGIN IMMEDIATE").unwrap();
    assert_eq!(found(&workspace, "walrus", &[]), ["t1"], "while another process writes");
    store.execute_batch("COMMIT").unwrap();

    // With no room at all, a file can be opened only while another process has it open.
    let personal = Connection::open(workspace.home().join("personal.db")).unwrap();
    personal.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0)).unwrap();
    let mut full = std::process::Command::new("sh");
    full.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$@""#, "sh"]).arg(binary());
    let ran =
        full.arg("--home").arg(workspace.home()).args(["tool", "search", DB, "walrus"]).output().unwrap();
    assert!(ran.status.success() && String::from_utf8_lossy(&ran.stdout).contains("t1"), "{ran:?}");
    assert_eq!(kept(&workspace), before);
}
