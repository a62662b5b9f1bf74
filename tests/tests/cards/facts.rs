//! What a card says of a table's rows with no model: their key, which of them count, their documents and dates.

use serde_json::{Value, json};
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::analysis::insert;
use crate::outlets::assert_holds;

on_each_engine!(
    a_key_is_found_and_says_how_far_it_was_proved,
    the_rows_that_count_come_with_a_filter_that_runs,
    a_snapshot_is_told_from_a_list_of_events,
    json_keys_are_listed_unless_they_are_data,
    dates_kept_as_text_have_their_exact_format,
    a_views_sql_goes_only_to_those_who_may_see_all_of_it
);

fn analyzed(engine: Engine, sql: &[&str]) -> (TestDatabase, Workspace) {
    let database = TestDatabase::new(engine);
    database.execute(&sql.concat());
    let workspace = Workspace::analyzed(&database);
    (database, workspace)
}

fn card(workspace: &Workspace, table: &str) -> Value {
    workspace.json(&["tool", "card", DB, table])
}

fn text(workspace: &Workspace, table: &str) -> String {
    workspace.ok(&["tool", "card", DB, table])
}

fn day(n: usize) -> String {
    format!("'2024-{:02}-{:02}'", 1 + n / 28 % 12, 1 + n % 28)
}

fn a_key_is_found_and_says_how_far_it_was_proved(engine: Engine) {
    let (_database, workspace) = analyzed(
        engine,
        &[
            "CREATE TABLE declared (id int PRIMARY KEY); INSERT INTO declared VALUES (1), (2);
             CREATE TABLE prices (ticker_id int, price_date date, price int);
             CREATE TABLE order_lines (order_id int, line_no int, amount int);
             CREATE TABLE events (event_id int, amount int); CREATE TABLE twice (twice_id int, amount int);",
            &insert("prices", 30, |n| format!("{}, {}, {n}", n % 3, day(n / 3))),
            // Only one order has a second line, and only one id repeats, which a sample is unlikely to show.
            &insert("order_lines", 9_000, |n| format!("{n}, {}, 5", 1 + n % 7)),
            "INSERT INTO order_lines VALUES (4444, 9, 5);",
            &insert("events", 9_000, |n| format!("{n}, 5")),
            &insert("twice", 9_000, |n| format!("{}, 5", if n == 4_444 { 2_222 } else { n })),
        ],
    );
    let key = |table| card(&workspace, table)["row_key"].clone();
    assert_eq!(key("declared"), json!({"columns": ["id"], "evidence": "declared"}));
    assert_eq!(key("prices"), json!({"columns": ["ticker_id", "price_date"], "evidence": "all_rows"}));
    assert_eq!(key("order_lines"), json!({"columns": ["order_id", "line_no"], "evidence": "all_rows"}));
    assert_eq!(key("twice"), Value::Null);
    assert_holds(&text(&workspace, "events"), &["One row per (event_id): not declared; true of all rows"]);

    workspace.ok(&["connection", "edit", DB, "--scan-budget", "3000"]);
    workspace.ok(&["analyze", DB, "events"]);
    assert_holds(&text(&workspace, "events"), &["One row per (event_id): not declared; seen in a sample"]);
}

fn the_rows_that_count_come_with_a_filter_that_runs(engine: Engine) {
    let moment = if engine == Engine::Postgres { "timestamp" } else { "datetime" };
    let gone = |n: usize| n.is_multiple_of(4);
    let either = |n, dead: &str, live: &str| if gone(n) { dead } else { live }.to_owned();
    // Every fourth row is an old version of the one before it.
    let version = |n: usize, end: &str| {
        format!("{n}, {}, {}, {}", n - usize::from(gone(n)), day(n), either(n, &day(n + 1), end))
    };
    let (database, workspace) = analyzed(
        engine,
        &[
            &format!(
                "CREATE TABLE a (id int PRIMARY KEY, deleted_at {moment});
                 CREATE TABLE b (id int PRIMARY KEY, is_deleted boolean, deleted_at {moment});
                 CREATE TABLE c (id int PRIMARY KEY, del_yn char(1)); CREATE TABLE d (id int PRIMARY KEY, use_at char(1));
                 CREATE TABLE e (sk int PRIMARY KEY, item_id int, valid_from date, valid_to date);
                 CREATE TABLE f (sk int PRIMARY KEY, item_id int, start_date date, end_date date);
                 CREATE TABLE g (sk int PRIMARY KEY, item_id int, is_current int);
                 CREATE TABLE subscriptions (id int PRIMARY KEY, plan_id int, start_date date, end_date date);
                 CREATE TABLE coupons (id int PRIMARY KEY, shop_id int, valid_from date, valid_to date);
                 CREATE TABLE parcels (id int PRIMARY KEY, del_dt date, deleted int, is_active int, is_current int);"
            ),
            &insert("a", 40, |n| format!("{n}, {}", either(n, &day(n), "NULL"))),
            &insert("b", 40, |n| format!("{n}, {}, {}", gone(n), either(n, &day(n), "NULL"))),
            &insert("c", 40, |n| format!("{n}, {}", either(n, "'Y'", if n == 1 { "NULL" } else { "'N'" }))),
            &insert("d", 40, |n| format!("{n}, {}", either(n, "'N'", "'Y'"))),
            &insert("e", 40, |n| version(n, "NULL")),
            &insert("f", 40, |n| version(n, "'9999-12-31'")),
            &insert("g", 40, |n| format!("{n}, {}, {}", n - usize::from(gone(n)), either(n, "0", "1"))),
            &insert("subscriptions", 40, |n| version(n, "NULL")),
            &insert("coupons", 40, |n| format!("{n}, {}, {}, {}", n % 3, day(n), either(n, &day(n + 1), "NULL"))),
            &insert("parcels", 40, |n| format!("{n}, {}, {n}, {1}, {1}", either(n, "NULL", &day(n)), n % 2)),
        ],
    );
    let no = if engine == Engine::Postgres { "is_deleted = false" } else { "is_deleted = 0" };
    for (table, kind, sql) in [
        ("a", "soft_delete", "deleted_at IS NULL"),
        ("b", "soft_delete", no),
        ("c", "soft_delete", "(del_yn = 'N' OR del_yn IS NULL)"),
        ("d", "in_use", "use_at = 'Y'"),
        ("e", "current_version", "valid_to IS NULL"),
        ("f", "current_version", "end_date = '9999-12-31'"),
        ("g", "current_version", "is_current = 1"),
    ] {
        let filters = card(&workspace, table)["filters"].clone();
        assert_eq!(
            (&filters[0]["kind"], &filters[0]["sql"], &filters[1]),
            (&json!(kind), &json!(sql), &Value::Null)
        );
        assert_holds(&text(&workspace, table), &[&format!("WHERE {sql}")]);
        let counted = database.query(&format!("SELECT count(*) FROM {table} WHERE {sql}"));
        assert_eq!(counted[0][0].as_deref(), Some("30"), "{table}");
    }
    for table in ["subscriptions", "coupons", "parcels"] {
        assert_eq!(card(&workspace, table)["filters"], json!([]), "{table}");
    }
    assert_holds(
        &text(&workspace.follower_as("all", "*"), "e"),
        &["versions of (item_id)", "valid_to IS NULL"],
    );
    workspace.ok(&["edit", DB, "d", "use_at", "--personal", "yes"]);
    assert_eq!(card(&workspace, "d")["filters"], json!([]));
}

#[test]
fn facts_follow_a_renamed_column_and_go_with_a_revoked_one() {
    let (database, workspace) = analyzed(
        Engine::Postgres,
        &[
            "CREATE TABLE stock (item_id int, as_of date, quantity int, deleted_at date);",
            &insert("stock", 30, |n| {
                format!("{}, {}, {n}, {}", n % 3, day(n / 3), if n == 5 { day(n) } else { "NULL".into() })
            }),
            "CREATE VIEW live AS SELECT item_id FROM stock WHERE deleted_at IS NULL",
        ],
    );
    database
        .execute("ALTER TABLE stock RENAME deleted_at TO \"Gone\"; ALTER TABLE stock RENAME as_of TO taken");
    let count = workspace.ok(&["tool", "sql", DB, "SELECT count(*) FROM stock"]);
    assert!(!count.contains("stock.deleted_at"), "{count}");
    workspace.run(&["check", DB]);
    let renamed = ["WHERE \"Gone\" IS NULL", "One row per (item_id, taken)", "for each taken"];
    assert_holds(&text(&workspace, "stock"), &renamed);
    assert_holds(&text(&workspace.follower_as("all", "*"), "stock"), &renamed);
    assert_holds(&text(&workspace, "live"), &["\"Gone\" IS NULL"]);
    let count = workspace.json(&["tool", "sql", DB, "SELECT count(*) FROM stock"]);
    assert_holds(&count["warnings"].to_string(), &["29 in place of 30"]);

    database.revoke("stock");
    database.execute(&format!("GRANT SELECT (item_id, quantity) ON stock TO {}", database.reader()));
    workspace.run(&["check", DB]);
    let stock = card(&workspace, "stock");
    assert_eq!(
        [&stock["row_key"], &stock["filters"], &stock["snapshot"]],
        [&Value::Null, &json!([]), &Value::Null]
    );
    assert_eq!(card(&workspace, "live")["view_sql"], Value::Null);
}

fn a_snapshot_is_told_from_a_list_of_events(engine: Engine) {
    let daily = |n: usize| format!("{}, {}, {n}, 5", n % 50, day(n / 50));
    let (_database, workspace) = analyzed(
        engine,
        &[
            "CREATE TABLE positions (account_id int, business_date date, balance int, deposits int);
             CREATE TABLE invoices (customer_id int, invoice_date date, balance int, total int);
             CREATE TABLE daily_sales (store_id int, sale_date date, amount int, quantity int);
             CREATE TABLE inventory (item_id int, depot_id int, counted date, quantity int, PRIMARY KEY (item_id, depot_id));
             CREATE TABLE accounts (id int PRIMARY KEY, opened date, balance int);",
            &insert("positions", 5_000, daily),
            &insert("invoices", 200, daily),
            &insert("daily_sales", 200, daily),
            &insert("inventory", 5_000, |n| format!("{}, {}, {}, 5", n / 2, n % 2, day(n % 9))),
            &insert("accounts", 200, |n| format!("{n}, {}, 5", day(n / 50))),
        ],
    );
    let positions = card(&workspace, "positions");
    assert_eq!(
        positions["snapshot"],
        json!({"date": "business_date", "of": ["account_id"], "balances": ["balance"]})
    );
    assert_eq!(positions["row_key"]["columns"], json!(["account_id", "business_date"]));
    assert_holds(&text(&workspace, "positions"), &["Never sum balance across dates"]);
    for table in ["invoices", "daily_sales", "inventory", "accounts"] {
        assert_eq!(card(&workspace, table)["snapshot"], Value::Null, "{table}");
    }
}

fn json_keys_are_listed_unless_they_are_data(engine: Engine) {
    let row = |n: usize| {
        let seats = if n.is_multiple_of(3) { "null".to_owned() } else { n.to_string() };
        let plan =
            format!(r#"{{"plan": "pro", "seats": {seats}, "items": [{{"sku": "S{n}", "gift": true}}]}}"#);
        let shares = format!(
            r#"{{"by_email": {{"pat{}@example.com": 1}}, "seen": {{"{}": {{"times": 2}}}}, "votes": {{"kpark{}": 1, "alice": 2}}}}"#,
            n % 2,
            90_210 + n % 2,
            ["x", "y"][n % 2]
        );
        // With an address in most rows, text that holds JSON would be personal as a whole.
        let shares = if n.is_multiple_of(5) { &shares } else { "{}" };
        let own = if n <= 10 { r#"{"theme": "dark", "zanzibar": 1}"# } else { r#"{"theme": "dark"}"# };
        let long = format!(r#"{{"a": 1, "text": "{}", "trailer": 2}}"#, "word ".repeat(80));
        format!("{n}, {}, '{plan}', '{shares}', '{own}', '{long}'", if n <= 10 { 1 } else { n })
    };
    let (_database, workspace) = analyzed(
        engine,
        &[
            "CREATE TABLE orders (id int PRIMARY KEY, customer_id int, payload json, shares json, extra json, doc json);",
            &insert("orders", 60, row),
        ],
    );
    let orders = text(&workspace, "orders");
    assert_holds(
        &orders,
        &[
            "plan string",
            "seats number|null",
            "items[].sku string",
            "items[].gift boolean",
            "by_email.* number",
            "seen.*.times number",
            "votes.* number",
            "keys theme string, and others",
            "keys a number, text string, and others",
        ],
    );
    assert_eq!(
        card(&workspace, "orders")["columns"][4]["json_keys"],
        json!([{"path": "theme", "types": ["string"]}])
    );
    for data in ["@example", "90210", "kpark", "alice", "zanzibar"] {
        assert!(workspace.files_holding(data).is_empty(), "{data}");
    }
    workspace.ok(&["edit", DB, "orders", "payload", "--personal", "yes"]);
    assert!(workspace.files_holding("items[].sku").is_empty());
    workspace.ok(&["analyze", DB, "orders"]);
    assert!(!text(&workspace, "orders").contains("seats"));
}

fn dates_kept_as_text_have_their_exact_format(engine: Engine) {
    type Writer = fn(usize) -> String;
    let formats: [(Writer, &str); 11] = [
        (|n| format!("{n:02}/03/2024"), "date as DD/MM/YYYY"),
        (|n| format!("3/{n}/2024 {}:05 PM", 1 + n % 12), "time as M/D/YYYY H:MM AM/PM"),
        (
            |n| format!("{:02}.03.2024", 1 + n % 12),
            "date as DD.MM.YYYY or MM.DD.YYYY (the values do not tell which)",
        ),
        (|n| format!("202304{n:02} 09:30:00"), "time as YYYYMMDD HH:MM:SS"),
        (|n| format!("2024-03-{n:02}T09:30:00.250Z"), "time as YYYY-MM-DDTHH:MM:SS.SSSZ"),
        (|n| format!("2024/03/{n:02}"), "date as YYYY/MM/DD"),
        (|n| format!("{n:02}-JAN-24"), "date as DD-Mon-YY"),
        (|n| format!("March {n}, 2024"), "date as Month D, YYYY"),
        (
            |n| if n % 2 == 0 { format!("2024-03-{n:02}") } else { format!("{n:02}/03/2024") },
            "mixed date formats: ",
        ),
        (
            |n| if n == 1 { "unknown".into() } else { format!("202403{n:02}") },
            "YYYYMMDD (some values are not dates)",
        ),
        (|n| format!("1980{:02}{n:02}", 1 + n % 12), "birth date as YYYYMMDD, personal"),
    ];
    let names: Vec<_> =
        ('a'..='j').map(|letter| format!("{letter}_date")).chain(["birth_date".into()]).collect();
    let columns: Vec<_> = names.iter().map(|name| format!("{name} varchar(40)")).collect();
    let row = |n| formats.map(|(write, _)| format!("'{}'", write(n))).join(", ");
    let (_database, workspace) = analyzed(
        engine,
        &[&format!("CREATE TABLE orders ({});", columns.join(", ")), &insert("orders", 28, row)],
    );
    let orders = text(&workspace, "orders");
    for (name, (_, format)) in names.iter().zip(formats) {
        assert_holds(orders.lines().find(|line| line.starts_with(&format!("- {name}"))).unwrap(), &[format]);
    }
    assert!(!orders.contains("'01/03/2024' to") && !orders.contains("1980"), "{orders}");
}

fn a_views_sql_goes_only_to_those_who_may_see_all_of_it(engine: Engine) {
    let (database, workspace) = analyzed(
        engine,
        &[
            "CREATE TABLE customers (id int PRIMARY KEY, last_name varchar(20), email varchar(40), salary int);
             CREATE TABLE sales (id int PRIMARY KEY, customer_id int, status varchar(10), channel varchar(10), total int);",
            &insert("customers", 20, |n| format!("{n}, 'Name{n}', 'c{n}@example.com', {n}")),
            &insert("sales", 40, |n| format!("{n}, {}, '{}', 'kiosk', {n}", 1 + n % 20, ["paid", "void"][n % 2])),
            "CREATE VIEW sales_paid AS SELECT s.id, s.total FROM sales s JOIN customers c ON c.id = s.customer_id
             WHERE s.status = 'paid' AND s.total > 15 AND s.channel <> 'kiosk' AND c.email <> 'boss@example.com'
               AND lower(c.last_name) NOT IN ('okafor', 'moyo') AND c.salary < 98765 /* for Tendai */",
        ],
    );
    if engine == Engine::Mysql {
        database.execute(&format!("GRANT SHOW VIEW ON {}.* TO {}", database.name(), database.reader()));
        workspace.ok(&["analyze", DB, "sales_paid"]);
    }
    let follower = workspace.follower_as("all", "*");
    for reader in [&workspace, &follower] {
        let view = text(reader, "sales_paid");
        assert_holds(&view, &["Defined as: ", "'paid'", "> 15", "'kiosk'", "[masked]"]);
        for hidden in ["boss@", "okafor", "moyo", "98765", "Tendai"] {
            assert!(!view.contains(hidden) && follower.files_holding(hidden).is_empty(), "{hidden}: {view}");
        }
    }
    let narrow = workspace.follower_as("narrow", "sales*");
    assert!(narrow.files_holding("last_name").is_empty());
    for view in
        [card(&narrow, "sales_paid"), workspace.json(&["tool", "card", DB, "sales_paid", "--role", "narrow"])]
    {
        assert!(view["view_sql"].is_null() && !view.to_string().contains("customers"), "{view}");
    }
    workspace.ok(&["edit", DB, "sales", "channel", "--personal", "yes"]);
    assert!(!text(&workspace, "sales_paid").contains("kiosk"));
}

#[test]
fn a_long_sqlite_view_is_read_to_its_end() {
    let padding = vec!["id > 0"; 40].join(" AND ");
    let view = |end: &str| format!("CREATE VIEW long AS SELECT id FROM sales WHERE {padding} AND id < {end}");
    let (database, workspace) = analyzed(Engine::Sqlite, &["CREATE TABLE sales (id int);", &view("77")]);
    assert_holds(&text(&workspace, "long"), &["AND id < 77"]);
    database.execute(&format!("DROP VIEW long; {}", view("88")));
    workspace.run(&["check", DB]);
    assert_holds(&text(&workspace, "long"), &["view redefined"]);
    assert_eq!(card(&workspace, "long")["view_sql"], Value::Null);
}

#[test]
fn a_mark_that_means_something_else_gives_no_filter() {
    let flag = |is: bool| if is { "'Y'" } else { "'N'" };
    let time = |is: bool, day: &str| if is { format!("'{day}'") } else { "NULL".to_owned() };
    let (_database, workspace) = analyzed(
        Engine::Sqlite,
        &[
            "CREATE TABLE coupons (id int, use_yn char(1), use_dt date);
             CREATE TABLE menus (id int, read_yn char(1), write_yn char(1), delete_yn char(1));
             CREATE TABLE documents (id int, delete_at date); CREATE TABLE shipments (id int, del_flag char(1));
             CREATE TABLE subscriptions (customer_id int, start_date date, end_date date);
             CREATE TABLE messages (id int, read_yn char(1), delete_yn char(1));",
            &insert("coupons", 40, |n| format!("{n}, {}, {}", flag(n < 9), time(n < 9, "2024-02-02"))),
            &insert("menus", 40, |n| format!("{n}, 'Y', {}, {}", flag(n < 20), flag(n < 9))),
            &insert("documents", 40, |n| format!("{n}, {}", time(n < 9, &format!("2091-01-0{n}")))),
            &insert("shipments", 40, |n| format!("{n}, {}", flag(n > 9))),
            &insert("subscriptions", 40, |n| {
                format!("{}, {}, '{}-12-31'", n / 2, day(n), if n % 2 == 1 { 9999 } else { 2024 })
            }),
            &insert("messages", 40, |n| format!("{n}, {}, {}", flag(n < 20), flag(n < 9))),
        ],
    );
    for table in ["coupons", "menus", "documents", "shipments", "subscriptions"] {
        assert_eq!(card(&workspace, table)["filters"], json!([]), "{table}");
    }
    assert_eq!(card(&workspace, "messages")["filters"][0]["column"], "delete_yn");
}

#[test]
fn surnames_and_logins_as_json_keys_are_not_kept() {
    let meta = r#"{"channel": "web", "approvals": {"zorblat": true, "jkowalczyk": false}, "settings": {"dark": true}}"#;
    let votes = r#"{"reactions": {"Nakagawa": 2}, "owner": {"김민준": 1}}"#;
    let (_database, workspace) = analyzed(
        Engine::Sqlite,
        &[
            "CREATE TABLE orders (id int PRIMARY KEY, meta json, votes json);",
            &insert("orders", 40, |n| format!("{n}, '{meta}', '{votes}'")),
        ],
    );
    assert_holds(
        &text(&workspace, "orders"),
        &["channel string", "approvals.* boolean", "settings.dark boolean"],
    );
    for name in ["zorblat", "jkowalczyk", "Nakagawa", "김민준"] {
        assert!(workspace.files_holding(name).is_empty(), "{name}");
    }
}

#[test]
fn a_documents_values_are_masked_without_their_keys_if_one_is_personal() {
    let (_database, workspace) = analyzed(
        Engine::Sqlite,
        &[
            "CREATE TABLE apps (id int PRIMARY KEY, login json, look json);",
            &insert("apps", 40, |n| {
                format!(r#"{n}, '{{"password": "hunter", "plan": "pro"}}', '{{"theme": "dark"}}'"#)
            }),
        ],
    );
    let rows = |what: &str, column: &str| {
        let sql = format!("SELECT {what} FROM apps, json_each({column}) AS e WHERE apps.id = 1");
        workspace.json(&["tool", "sql", DB, &sql])["rows"].clone()
    };
    assert_eq!(rows("e.value", "login"), json!([["[masked]"], ["[masked]"]]));
    assert_eq!(rows("e.key, e.value", "login"), json!([["password", "[masked]"], ["plan", "pro"]]));
    assert_eq!(rows("e.value", "look"), json!([["dark"]]));
}
