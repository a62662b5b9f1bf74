//! Which joins are inferred, and which are not.

use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::workspace::{DB, Workspace};

use crate::{database, joins, table};

on_each_engine!(
    prefixed_and_run_together_names_are_read,
    roles_and_half_names_lead_where_the_rows_agree,
    keys_of_several_columns_are_joined_whole,
    numbers_that_fit_by_chance_make_no_join,
);

#[track_caller]
fn assert_finds(engine: Engine, tables: &[String], expected: &[&str]) {
    assert_eq!(joins(&Workspace::analyzed(&database(engine, tables))), expected);
}

fn prefixed_and_run_together_names_are_read(engine: Engine) {
    let tables = [
        table("xyvessel", "xyvslid varchar(9) PRIMARY KEY, xyvsltons int", 9, |n| format!("'V{n}', {n}")),
        table("xyvoyage", "xyvoid int PRIMARY KEY, xyvovslid varchar(9)", 20, |n| {
            format!("{n}, 'V{}'", n % 9 + 1)
        }),
        table("supplier", "s_suppkey int PRIMARY KEY, s_rank int", 9, |n| format!("{n}, {n}")),
        table("delivery", "d_suppkey int, d_weight int", 20, |n| format!("{}, {n}", n % 9 + 1)),
        table("postal_addresses", "id int PRIMARY KEY", 30, |n| n.to_string()),
        table("purchase_orders", "id int PRIMARY KEY, billingpostaladdressid int", 12, |n| {
            format!("{n}, {}", n * 2)
        }),
        table("receipts", "po_id int, id_supplier int", 12, |n| format!("{n}, {}", n % 9 + 1)),
    ];
    let expected = [
        "delivery.d_suppkey > supplier.s_suppkey",
        "purchase_orders.billingpostaladdressid > postal_addresses.id",
        "receipts.id_supplier > supplier.s_suppkey",
        "receipts.po_id > purchase_orders.id",
        "xyvoyage.xyvovslid > xyvessel.xyvslid",
    ];
    assert_finds(engine, &tables, &expected);
}

fn roles_and_half_names_lead_where_the_rows_agree(engine: Engine) {
    let tables = [
        table("app_users", "id int PRIMARY KEY, invited_by int", 40, |n| format!("{n}, {}", n / 2)),
        table("employees", "id int PRIMARY KEY, reports_to int", 12, |n| format!("{n}, {}", n % 3 + 1)),
        table("products", "id int PRIMARY KEY", 90, |n| n.to_string()),
        table("messages", "id int PRIMARY KEY, sender_id int, approver_id int, reply_to_id int", 60, |n| {
            format!("{n}, {}, {}, {}", n % 40 + 1, n % 12 + 1, n / 2 + 1)
        }),
        table("radio_stations", "id int PRIMARY KEY", 8, |n| (700 + n).to_string()),
        table("depots", "ref varchar(9) PRIMARY KEY", 6, |n| format!("'DP-{n:03}'")),
        table(
            "adverts",
            "station int, sold_in_product int, product_id varchar(5), hub_code varchar(9)",
            20,
            |n| format!("{}, {n}, '{n}', 'DP-{:03}'", 701 + n % 8, n % 6 + 1),
        ),
    ];
    let expected = [
        "adverts.hub_code > depots.ref",
        "adverts.product_id > products.id",
        "adverts.sold_in_product > products.id",
        "adverts.station > radio_stations.id",
        "app_users.invited_by > app_users.id",
        "employees.reports_to > employees.id",
        "messages.approver_id > employees.id",
        "messages.reply_to_id > messages.id",
        "messages.sender_id > app_users.id",
    ];
    assert_finds(engine, &tables, &expected);
}

fn keys_of_several_columns_are_joined_whole(engine: Engine) {
    let tables = [
        table("buyers", "tenant_id int, id int, PRIMARY KEY (tenant_id, id)", 12, |n| {
            format!("{}, {}", n % 2 + 1, n.div_ceil(2))
        }),
        table("carts", "tenant_id int, buyer_id int", 12, |n| format!("{}, {}", n % 2 + 1, n % 6 + 1)),
        table("waybill_legs", "waybill int, leg int, PRIMARY KEY (waybill, leg)", 12, |n| {
            format!("{}, {}", n.div_ceil(2), n % 2 + 1)
        }),
        table("scans", "leg int, waybill int", 20, |n| format!("{}, {}", n % 2 + 1, n % 5 + 1)),
        table("plans", "waybill int, leg int", 6, |n| format!("{n}, {}", n + 2)),
    ];
    let expected =
        ["carts.tenant_id,buyer_id > buyers.tenant_id,id", "scans.waybill,leg > waybill_legs.waybill,leg"];
    assert_finds(engine, &tables, &expected);
}

fn numbers_that_fit_by_chance_make_no_join(engine: Engine) {
    let keyed = |name| table(name, "id int PRIMARY KEY", 50, |n| n.to_string());
    let columns = "id int PRIMARY KEY, quantity int, batch_id int, rooms int, room_number int, cost_per_room int, type_id int, \
                   external_user_id varchar(9), report_id int, owner_id int, owner_type varchar(9), user_id int, sender_id int";
    let row = |n: usize| {
        let owner = ["user", "port"][n % 2];
        format!("{n}, {n}, {n}, {n}, {n}, {n}, {n}, '{n}', {n}, {n}, '{owner}', {}, {}", n * 10, n * 3)
    };
    let tables = [
        keyed("users"),
        keyed("rooms"),
        keyed("ports"),
        keyed("payment_types"),
        table("stays", columns, 40, row),
    ];
    assert_finds(engine, &tables, &[]);
}

#[test]
fn two_tables_that_fit_equally_give_no_join() {
    let keyed = |name| table(name, "id int PRIMARY KEY", 9, |n| n.to_string());
    let trips = table("trips", "origin_id int", 9, |n| n.to_string());
    assert_finds(Engine::Sqlite, &[keyed("airports"), trips.clone()], &["trips.origin_id > airports.id"]);
    assert_finds(Engine::Sqlite, &[keyed("airports"), keyed("stations"), trips], &[]);
}

#[test]
fn tables_with_no_keys_are_joined_by_their_first_ids() {
    let tables = [
        table("fuel_stations", "station_id int, pumps int", 9, |n| format!("{n}, 4")),
        table("bank_branches", "branch_id int, staff int", 9, |n| format!("{n}, 4")),
        table("station_loans", "station_id int, branch_id int", 9, |n| format!("{n}, {}", n % 4 + 1)),
    ];
    let expected = [
        "station_loans.branch_id > bank_branches.branch_id",
        "station_loans.station_id > fuel_stations.station_id",
    ];
    assert_finds(Engine::Sqlite, &tables, &expected);
}

#[test]
fn a_tables_own_key_and_a_name_one_letter_off_refer_to_nothing() {
    let keyed = |name, key: &str| table(name, &format!("{key} int PRIMARY KEY"), 9, |n| n.to_string());
    let tags = table("tags", "id int, msid int", 9, |n| format!("{n}, {n}"));
    let tables =
        [keyed("courses", "id"), keyed("enrolments", "student_course_id"), keyed("movie", "mid"), tags];
    assert_finds(Engine::Sqlite, &tables, &[]);
}

#[test]
fn the_order_of_analyses_does_not_matter_and_new_rows_do() {
    let users = table("users", "id int PRIMARY KEY", 3, |n| n.to_string());
    let database = database(Engine::Sqlite, &[users, table("posts", "author_id int", 9, |n| n.to_string())]);
    let workspace = Workspace::connected(&database);
    workspace.ok(&["analyze", DB, "posts"]);
    workspace.ok(&["analyze", DB, "users"]);
    assert!(joins(&workspace).is_empty());
    database.execute("INSERT INTO users SELECT author_id FROM posts WHERE author_id > 3");
    workspace.ok(&["analyze", DB, "users"]);
    assert_eq!(joins(&workspace), ["posts.author_id > users.id"]);
    workspace.ok(&["reset", DB, "users", "--yes"]);
    assert!(joins(&workspace).is_empty());
}

#[test]
fn a_join_on_a_personal_column_stores_none_of_its_values() {
    let email = |n: usize| format!("'zq{n}@example.com'");
    let customers = table("customers", "email varchar(40) UNIQUE", 9, email);
    let workspace = Workspace::analyzed(&database(
        Engine::Sqlite,
        &[customers, table("tickets", "customer_email varchar(40)", 9, email)],
    ));
    assert_eq!(joins(&workspace), ["tickets.customer_email > customers.email"]);
    assert!(workspace.files_holding("@example.com").is_empty());
}

#[test]
fn a_natural_id_is_not_taken_for_a_surrogate_key() {
    let tables = [
        table("dim_product", "product_key int PRIMARY KEY, product_id int", 90, |n| {
            format!("{n}, {}", n.div_ceil(3))
        }),
        table("categories", "id int PRIMARY KEY, category_id int", 9, |n| {
            format!("{n}, {}", if n > 3 { "1" } else { "NULL" })
        }),
        table("sales", "product_id int, product_key int, category_id int", 60, |n| {
            format!("{}, {n}, {}", n % 30 + 1, n % 9 + 1)
        }),
    ];
    let found = joins(&Workspace::analyzed(&database(Engine::Sqlite, &tables)));
    let from_sales: Vec<_> = found.iter().filter(|join| join.starts_with("sales.")).collect();
    assert_eq!(
        from_sales,
        ["sales.category_id > categories.id", "sales.product_key > dim_product.product_key"]
    );
}

#[test]
fn a_join_waits_for_its_own_tenants_table_and_follows_renames_and_drops() {
    let customers =
        |schema| table(&format!("{schema}.customers"), "id int PRIMARY KEY", 20, |n| n.to_string());
    let orders = table("acme.orders", "customer_id int", 40, |n| (n % 20 + 1).to_string());
    let tables =
        ["CREATE SCHEMA acme; CREATE SCHEMA birch;".into(), customers("acme"), customers("birch"), orders];
    let database = database(Engine::Postgres, &tables);
    let workspace = Workspace::connected(&database);
    workspace.ok(&["analyze", DB, "acme.orders", "birch.customers"]);
    assert_eq!(joins(&workspace), [""; 0]);
    workspace.ok(&["analyze", DB, "acme.customers"]);
    database.execute("ALTER TABLE acme.orders RENAME customer_id TO buyer");
    workspace.ok(&["check", DB]);
    crate::assert_card_has(&workspace, "acme.orders", "- buyer = acme.customers.id");
    crate::assert_card_has(&workspace, "acme.customers", "- acme.orders.buyer = id");
    database.execute("DROP TABLE acme.customers");
    workspace.ok(&["check", DB]);
    assert_eq!(joins(&workspace), [""; 0]);
}
