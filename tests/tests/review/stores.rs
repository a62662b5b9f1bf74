//! A small chain of stores, with the traps that real data has.

use serde_json::Value;
use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::rows;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::{DB, Workspace};

pub struct Stores {
    pub database: TestDatabase,
    pub workspace: Workspace,
}

impl Stores {
    /// Store 6 has no order, and stores 1 and 2 share a name. Each order has one to three items.
    pub fn new(engine: Engine) -> Self {
        let database = TestDatabase::new(engine);
        let (moment, json) = match engine {
            Engine::Postgres | Engine::Trino => ("timestamp", "jsonb"),
            Engine::Mysql => ("datetime", "json"),
            _ => ("datetime", "text"),
        };
        let orders = rows(60, |n| {
            let (status, day) = (["paid", "paid", "new", "cancelled"][n % 4], 1 + n / 2);
            let doc = r#"{"channel": "web"}"#;
            format!(
                "{n}, {}, '{status}', {}, {}, '2024-01-{day:02} 10:30:00', '202401{day:02}', '{doc}'",
                1 + n % 5,
                n * 10,
                n % 3
            )
        });
        let items = rows(120, |n| {
            format!("{n}, {}, {}, {}", if n <= 60 { n } else { 1 + n % 40 }, 1 + n % 3, 5 + n % 7)
        });
        let payments = rows(90, |n| format!("{n}, {}, 7", 1 + n % 45));
        database.execute(&format!(
            "CREATE TABLE regions (id int PRIMARY KEY, name varchar(30) NOT NULL);
             CREATE TABLE stores (id int PRIMARY KEY, name varchar(30) NOT NULL, region_id int NOT NULL, parent_id int,
                 floor_area varchar(10), rating int, owner_email varchar(40), opened varchar(10), FOREIGN KEY (region_id) REFERENCES regions (id));
             CREATE TABLE orders (id int PRIMARY KEY, store_id int NOT NULL, status varchar(10) NOT NULL,
                 total decimal(10, 2) NOT NULL, discount decimal(10, 2) NOT NULL, placed_at {moment} NOT NULL,
                 ship_day char(8), doc {json}, FOREIGN KEY (store_id) REFERENCES stores (id));
             CREATE TABLE items (id int PRIMARY KEY, order_id int NOT NULL, quantity int NOT NULL,
                 price decimal(10, 2) NOT NULL, FOREIGN KEY (order_id) REFERENCES orders (id));
             CREATE TABLE payments (id int PRIMARY KEY, order_id int NOT NULL, amount decimal(10, 2) NOT NULL,
                 FOREIGN KEY (order_id) REFERENCES orders (id));
             INSERT INTO regions VALUES (1, 'São Paulo'), (2, 'Île-de-France'), (3, 'Bavaria');
             INSERT INTO stores VALUES (1, 'Central', 1, NULL, '90', 4, 'one@example.com', NULL),
                 (2, 'Central', 2, 1, '1200', 5, 'two@example.com', NULL), (3, 'Harbour', 1, 1, '350', NULL, 'three@example.com', NULL),
                 (4, 'Airport', 3, 2, '75', 3, 'four@example.com', NULL), (5, 'Old Town', 2, 2, '410', 5, 'five@example.com', NULL),
                 (6, 'Station', 3, 1, '60', 2, 'six@example.com', NULL);
             UPDATE stores SET opened = CASE WHEN id < 3 THEN '11/02/2023' ELSE '03/15/2024' END;
             INSERT INTO orders VALUES {orders}; INSERT INTO items VALUES {items}; INSERT INTO payments VALUES {payments}"
        ));
        Self { workspace: Workspace::analyzed(&database), database }
    }

    pub fn sql(&self, sql: &str, flags: &[&str]) -> Value {
        self.workspace.json(&[&["tool", "sql", DB, sql], flags].concat())
    }

    /// The first cell of a query's result.
    pub fn first(&self, sql: &str) -> f64 {
        number(&self.sql(sql, &[])["rows"][0][0]).unwrap()
    }

    /// Why a query is refused.
    pub fn refusal(&self, sql: &str) -> String {
        self.workspace.fails(&["tool", "sql", DB, sql])
    }

    /// A term's problems, as one text.
    pub fn problems(&self, term: &str) -> String {
        let terms = self.workspace.json(&["glossary", "list"]);
        terms.as_array().unwrap().iter().find(|row| row["term"] == term).unwrap()["problems"].to_string()
    }

    /// The first cell of a query that the database runs by itself.
    pub fn truth(&self, sql: &str) -> f64 {
        self.database.query(sql)[0][0].as_ref().unwrap().parse().unwrap()
    }

    pub fn define(&self, term: &str, formula: &str, tables: &[&str]) {
        define(&self.workspace, term, formula, tables);
    }
}

pub fn define(workspace: &Workspace, term: &str, formula: &str, tables: &[&str]) {
    let links: Vec<_> = tables.iter().map(|table| format!("--link={DB}/{table}")).collect();
    let add = ["glossary", "add", term, "--definition", "As the formula says.", "--formula", formula];
    workspace.ok(&add.into_iter().chain(links.iter().map(String::as_str)).collect::<Vec<_>>());
}

/// A decimal comes as text.
pub fn number(cell: &Value) -> Option<f64> {
    cell.as_f64().or_else(|| cell.as_str()?.parse().ok())
}

/// The message of a result's finding of this kind.
pub fn finding<'a>(result: &'a Value, kind: &str) -> Option<&'a str> {
    result["findings"].as_array().unwrap().iter().find(|finding| finding["kind"] == kind)?["message"].as_str()
}
