//! Keys, comments and labels.

use serde_json::json;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::rows;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace, column};

use crate::models::with_model;

on_each_engine!(
    a_key_that_changes_marks_the_table_until_it_is_back,
    a_label_that_changes_marks_the_code_table,
    a_dictionary_needs_no_declared_key,
);

fn stock(engine: Engine) -> TestDatabase {
    let database = TestDatabase::new(engine);
    database.execute(
        "CREATE TABLE stock (id integer NOT NULL, bin integer NOT NULL, qty integer, PRIMARY KEY (id));
         CREATE UNIQUE INDEX once ON stock (bin, qty); CREATE TABLE wages (id integer)",
    );
    database
}

fn rekey(database: &TestDatabase, key: Option<&str>) {
    let key = key.map(|key| format!("PRIMARY KEY ({key})"));
    database.execute(&match database.engine() {
        Engine::Postgres => format!(
            "ALTER TABLE stock DROP CONSTRAINT IF EXISTS stock_pkey {}",
            key.map(|key| format!(", ADD {key}")).unwrap_or_default()
        ),
        _ => format!(
            "DROP TABLE stock; CREATE TABLE stock (id integer NOT NULL, bin integer NOT NULL, qty integer {});
             CREATE UNIQUE INDEX once ON stock (bin, qty)",
            key.map(|key| format!(", {key}")).unwrap_or_default()
        ),
    });
}

fn a_key_that_changes_marks_the_table_until_it_is_back(engine: Engine) {
    let database = stock(engine);
    if engine == Engine::Mysql {
        // Until its second is over, a table's date vouches for nothing and every check reads its keys.
        database.execute("DO SLEEP(2)");
    }
    let workspace = Workspace::analyzed(&database);
    let summary = || workspace.summary_after_quick_check("stock");
    database.execute(if engine == Engine::Mysql {
        "DROP INDEX once ON stock; DO SLEEP(2)"
    } else {
        "DROP INDEX once"
    });
    assert_eq!(summary(), "unique key removed (bin, qty)");
    assert!(!workspace.ok(&["tool", "card", DB, "stock"]).contains("Unique:"));
    database.execute("CREATE UNIQUE INDEX twice ON stock (qty, bin); CREATE INDEX plain ON stock (qty)");
    assert_eq!(summary(), "", "the same key under another name and in another order");
    database.execute("DROP TABLE stock; CREATE TABLE stock (id integer PRIMARY KEY, bin integer, qty integer, UNIQUE (bin, qty))");
    database.execute(if engine == Engine::Postgres {
        "ALTER TABLE stock RENAME qty TO n"
    } else {
        "ALTER TABLE stock RENAME COLUMN qty TO n"
    });
    assert_eq!(summary(), "1 column added (n); 1 column removed (qty)", "a key is not told twice");
    database.execute("ALTER TABLE stock RENAME COLUMN n TO qty");

    rekey(&database, None);
    assert_eq!(summary(), "primary key removed (id)");
    assert!(!workspace.ok(&["tool", "card", DB, "stock"]).contains("Primary key:"));
    rekey(&database, Some("id, bin"));
    assert_eq!(summary(), "primary key changed (id → id, bin)");
    let change = json!([{"kind": "key_changed", "primary": true, "from": ["id"], "to": ["id", "bin"]}]);
    assert_eq!(workspace.table("stock")["changes"], change);
    assert_eq!(workspace.follower_as("all", "*").table("stock")["changes"], change);
    workspace.ok(&["analyze", DB, "--needing-action"]);
    assert_eq!(summary(), "");
}

#[test]
fn a_renamed_column_keeps_its_key_and_its_comment() {
    let database = stock(Engine::Postgres);
    database.execute("COMMENT ON COLUMN stock.id IS 'Counts up'");
    let workspace = Workspace::analyzed(&database);
    database.execute("ALTER TABLE stock RENAME id TO serial_no");
    assert_eq!(workspace.summary_after_quick_check("stock"), "1 column renamed (id → serial_no)");
    database.execute("ALTER TABLE stock DROP CONSTRAINT stock_pkey");
    assert_eq!(
        workspace.summary_after_quick_check("stock"),
        "1 column renamed (id → serial_no); primary key removed (serial_no)"
    );
    let history = column(&workspace.json(&["changes", DB]), "state");
    assert_eq!(history.iter().filter(|state| *state == "schema_changed").count(), 2);
}

fn comment(database: &TestDatabase, of_table: &str, of_column: &str) {
    database.execute(&match database.engine() {
        Engine::Postgres => {
            format!("COMMENT ON TABLE stock IS '{of_table}'; COMMENT ON COLUMN stock.qty IS '{of_column}'")
        }
        _ => format!("ALTER TABLE stock COMMENT '{of_table}', MODIFY qty integer COMMENT '{of_column}'"),
    });
}

#[test]
fn a_first_comment_joins_the_card_and_a_changed_one_marks_it() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let database = stock(engine);
        let workspace = Workspace::analyzed(&database);
        let summary = || workspace.summary_after_quick_check("stock");
        comment(&database, "On the shelves", "Counted in pieces");
        assert_eq!(summary(), "");
        assert!(workspace.ok(&["tool", "card", DB, "stock"]).contains("Counted in pieces"));
        comment(&database, "On the  shelves ", "Counted in dozens, unlike wages");
        assert_eq!(summary(), "1 comment changed (qty)");
        let printed = workspace.ok(&["check", DB]);
        assert!(printed.contains(r#"qty comment: "Counted in pieces" → "Counted in dozens"#), "{printed}");

        let analyst = workspace.follower_as("shelves", "stock");
        let card = analyst.ok(&["tool", "card", DB, "stock"]);
        assert!(card.contains("Counted in dozens") && !card.contains("pieces"), "{card}");
        assert_eq!(analyst.table("stock")["changes"][0]["kind"], "comment_changed");
        assert!(analyst.files_holding("wages").is_empty(), "that table is outside the role");
        assert!(!workspace.ok(&["tool", "tables", DB, "--json", "--role", "shelves"]).contains("wages"));

        comment(&database, "", "Counted in pieces");
        assert_eq!(summary(), "table comment changed");
        comment(&database, "On the shelves", "Counted in pieces");
        assert_eq!(summary(), "");
    }
}

fn payments(engine: Engine) -> TestDatabase {
    let database = TestDatabase::new(engine);
    database.execute(&format!(
        "CREATE TABLE pay_method (pay_cd varchar(4) PRIMARY KEY, pay_nm varchar(40), sort_order integer);
         INSERT INTO pay_method VALUES ('CA', 'Cash', 1), ('CC', 'Credit card', 2), ('BT', NULL, 3);
         CREATE TABLE sales (id integer PRIMARY KEY, pay_cd varchar(4)); INSERT INTO sales VALUES {}",
        rows(90, |n| format!("{n}, '{}'", ["CA", "CC", "BT"][n % 3]))
    ));
    database
}

fn a_label_that_changes_marks_the_code_table(engine: Engine) {
    let database = payments(engine);
    let workspace = Workspace::analyzed(&database);
    let relabel = |code: &str, label: &str| {
        database.execute(&format!(
            "UPDATE pay_method SET pay_nm = '{label}', sort_order = 9 WHERE pay_cd = '{code}'"
        ));
        workspace.ok(&["check", DB]);
        workspace.summary_after_quick_check("pay_method")
    };
    assert_eq!(relabel("BT", "Bank transfer"), "", "a first label makes nothing false");
    assert_eq!(relabel("CA", "Zq credit account"), "1 label changed in pay_cd (CA)");
    assert_eq!(
        workspace.table("pay_method")["changes"][0]["labels"],
        json!([{"value": "CA", "from": "Cash", "to": "Zq credit account"}])
    );
    for reader in [&workspace, &workspace.follower_as("all", "*")] {
        assert_eq!(reader.table("pay_method")["changes"][0]["kind"], "label_changed");
        let card = reader.ok(&["tool", "card", DB, "sales"]);
        assert!(card.contains("Zq credit account") && !card.contains("Cash"), "{card}");
    }
    assert!(workspace.follower_as("sales", "sales").files_holding("Zq credit").is_empty());
    assert_eq!(relabel("CA", "Cash"), "");

    assert_eq!(relabel("CC", "ask zq@example.com"), "1 label changed in pay_cd (CC)");
    assert!(workspace.files_holding("zq@example").is_empty());
    workspace.ok(&["analyze", DB, "pay_method"]);
    assert_eq!(relabel("CA", "Cash"), "");

    relabel("CA", "Zq cheque");
    workspace.ok(&["edit", DB, "pay_method", "pay_nm", "--personal", "yes"]);
    assert_eq!(relabel("CA", "Zq voucher"), "");
    assert!(workspace.files_holding("Zq ").is_empty());
}

fn a_dictionary_needs_no_declared_key(engine: Engine) {
    let database = TestDatabase::new(engine);
    database.execute(&format!(
        "CREATE TABLE sys_dict_data (dict_code integer PRIMARY KEY, dict_sort integer, dict_label varchar(40),
           dict_value varchar(20), dict_type varchar(40), css_class varchar(20), is_default char(1), status char(1));
         INSERT INTO sys_dict_data (dict_code, dict_label, dict_value, dict_type) VALUES
           (1, 'Unpaid', '0', 'order_status'), (2, 'Paid', '1', 'order_status'), (3, 'Shipped', '2', 'order_status'),
           (4, 'Cash', '0', 'pay_type'), (5, 'Card', '1', 'pay_type');
         CREATE TABLE lookups (id integer PRIMARY KEY, type varchar(20), value varchar(20), label varchar(40));
         INSERT INTO lookups VALUES (1, 'size', 'S', 'Small'), (2, 'size', 'S', 'Short');
         CREATE TABLE orders (id integer PRIMARY KEY, order_status varchar(2)); INSERT INTO orders VALUES {}",
        rows(90, |n| format!("{n}, '{}'", n % 3))
    ));
    let workspace = Workspace::analyzed(&database);
    let card = |table| workspace.ok(&["tool", "card", DB, table]);
    assert!(
        card("sys_dict_data").contains("dict_label labels dict_value within each dict_type"),
        "{}",
        card("sys_dict_data")
    );
    assert!(card("orders").contains(r#"'2'="Shipped""#), "{}", card("orders"));
    assert!(!card("lookups").contains("Code table"), "its pairs repeat");
    database.execute(
        "INSERT INTO sys_dict_data (dict_code, dict_label, dict_value, dict_type) VALUES (6, 'Gift', '2', 'pay_type');
         UPDATE sys_dict_data SET dict_label = 'Refunded' WHERE dict_code = 2",
    );
    workspace.ok(&["check", DB]);
    assert_eq!(
        workspace.table("sys_dict_data")["change_summary"],
        "1 value added to dict_value (2) in group pay_type; 1 label changed in dict_value (1 in group order_status)"
    );
}

#[test]
fn a_model_is_asked_only_about_what_a_change_outdates() {
    let database = payments(Engine::Postgres);
    database.execute(
        "COMMENT ON TABLE pay_method IS 'Ways to pay'; COMMENT ON COLUMN pay_method.sort_order IS 'Up'",
    );
    let (workspace, server) = with_model(&database, 1);
    workspace.ok(&["analyze", DB, "--all"]);
    for (change, columns, is_about_the_table) in [
        ("COMMENT ON COLUMN pay_method.sort_order IS 'Down'", &["sort_order"][..], false),
        ("UPDATE pay_method SET pay_nm = 'Coins' WHERE pay_cd = 'CA'", &["pay_cd"], false),
        ("COMMENT ON TABLE pay_method IS 'Ways to be paid'", &[], true),
        ("ALTER TABLE sales DROP CONSTRAINT sales_pkey", &["id"], true),
    ] {
        let sent = server.requests().len();
        database.execute(change);
        workspace.ok(&["check", DB]);
        workspace.ok(&["analyze", DB, "--needing-action"]);
        let [request] = &server.requests()[sent..] else { panic!("not one request after {change}") };
        assert_eq!(request.asked_columns(), columns, "{change}");
        assert_eq!(request.system().contains("what a row is"), is_about_the_table, "{change}");
        workspace.ok(&["check", DB, "--fail-on-change"]);
    }
    let card = workspace.ok(&["tool", "card", DB, "pay_method"]);
    assert!(card.contains("Description:") && card.contains("About pay_nm"), "{card}");
}
