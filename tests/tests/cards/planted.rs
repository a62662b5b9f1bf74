//! Whatever a table and its columns are called, text that is one row's or one owner's is kept nowhere.

use fastrand::Rng;
use tablekeep_domain::Engine;
use tablekeep_tests::on_each_engine;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::DB;

use crate::outlets::Outlets;

on_each_engine!(planted_values_are_found_nowhere);

/// Every planted value holds one of these, and nothing else does.
const MARKS: [&str; 5] = ["zqx", "ZQX", "щъы", "鱻龘", "뷁쀍"];
const TABLES: usize = 20;

/// Each type, with how it writes a value `@`.
fn containers(engine: Engine) -> Vec<(&'static str, &'static str)> {
    let own: &[_] = match engine {
        Engine::Postgres => &[
            ("jsonb", r#"'{"k": ["@"]}'"#),
            ("json", r#"'"@"'"#),
            ("xml", "'<k>@</k>'"),
            ("hstore", r#"'k => "@"'"#),
            ("text[]", "ARRAY['@', 'k']"),
            ("varchar(60)[][]", "ARRAY[['@'], ['k']]"),
            ("jsonb[]", r#"ARRAY['"@"'::jsonb]"#),
            ("couple", "ROW(1, '@')"),
            ("couple[]", "ARRAY[ROW(1, '@')::couple]"),
            ("parents", "ROW(1, '@')"),
            ("wrapped", "'@'"),
            ("citext", "'@'"),
            ("name", "'@'"),
            ("span", "span('@', NULL)"),
            ("tsvector", "'@'"),
            ("bytea", "convert_to('@', 'UTF8')"),
        ],
        Engine::Mysql => {
            &[("json", r#"'{"k": ["@"]}'"#), ("blob", "'@'"), ("varbinary(90)", "'@'"), ("longtext", "'@'")]
        }
        // Any column can hold text.
        _ => &[
            ("json", r#"'{"k": ["@"]}'"#),
            ("blob", "CAST('@' AS blob)"),
            ("", "'@'"),
            ("integer", "'@'"),
            ("real", "'@'"),
            ("datetime", "'@'"),
            ("boolean", "'@'"),
        ],
    };
    [&[("text", "'@'"), ("varchar(60)", "'@'"), ("char(60)", "'@'"), ("text", "'[@, k]'")], own].concat()
}

fn letters(random: &mut Rng, alphabet: &str, count: usize) -> String {
    let alphabet: Vec<char> = alphabet.chars().collect();
    (0..count).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
}

fn made_up_name(random: &mut Rng, number: usize) -> String {
    let alphabet = ["bfgjkvwz", "bfgjkvwz", "бгджзфц", "ガギグゲゴ", "갸겨괴궈"][random.usize(..5)];
    format!("{}{number}", letters(random, alphabet, 6))
}

/// The same text for the same `style` and `owner`.
fn planted(style: u64, owner: usize) -> String {
    let random = &mut Rng::with_seed(style * 100_000 + owner as u64);
    let word = letters(random, "abcdefghijklmnop", 6);
    match style % 7 {
        0 => format!("zqx{word}"),
        1 => format!("ZQX{owner:06}"),
        2 => format!("Azqx{word} B{word}"),
        3 => format!("{word}#zqx{owner}!"),
        4 => format!("щъы{}", letters(random, "абвгдежз", 6)),
        5 => format!("鱻龘{}", letters(random, "山川田中本木林森石竹", 5)),
        _ => format!("뷁쀍 {owner}"),
    }
}

struct Column {
    name: String,
    container: (&'static str, &'static str),
    style: u64,
    /// Whether it has a value of its own in each row, in a few among harmless ones, or for each parent.
    spread: u8,
}

impl Column {
    fn cell(&self, row: usize, parent: usize) -> String {
        let text = match self.spread {
            0 => planted(self.style, row),
            1 if row % 97 == 1 => planted(self.style, row),
            1 => [["north", "south"], ["2024-01-05", "2024-02-06"], ["7", "12"]][self.style as usize % 3]
                [row % 2]
                .into(),
            _ => planted(self.style, parent),
        };
        self.container.1.replace('@', &text)
    }
}

fn planted_values_are_found_nowhere(engine: Engine) {
    let seeds = std::env::var("TABLEKEEP_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        plant(engine, &mut Rng::with_seed(seed));
    }
}

fn plant(engine: Engine, random: &mut Rng) {
    let database = TestDatabase::new(engine);
    if engine == Engine::Postgres {
        database.execute(
            "CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE TYPE couple AS (n int, t text);
             CREATE DOMAIN wrapped AS text; CREATE TYPE span AS RANGE (subtype = text)",
        );
    }
    let parents: Vec<_> = (0..12).map(|id| format!("({id}, '{}')", planted(0, id))).collect();
    database.execute(&format!(
        "CREATE TABLE parents (id int PRIMARY KEY, t text); INSERT INTO parents VALUES {}",
        parents.join(", ")
    ));
    let containers = containers(engine);
    let (mut containers, mut later) = (containers.iter().copied().cycle(), Vec::new());
    for number in 0..TABLES {
        let (table, link) = (made_up_name(random, number), made_up_name(random, 9));
        let columns: Vec<_> = (0..random.usize(2..6))
            .zip(&mut containers)
            .map(|(at, container)| Column {
                name: made_up_name(random, at),
                container,
                style: random.u64(..1_000),
                spread: random.u8(..3),
            })
            .collect();
        let declared: Vec<_> =
            columns.iter().map(|column| format!("{} {}", column.name, column.container.0)).collect();
        let key = if random.bool() {
            format!(", FOREIGN KEY ({link}) REFERENCES parents (id)")
        } else {
            String::new()
        };
        let (count, owners) = ([1, 3, 30, 200, 1_300][random.usize(..5)], random.usize(3..12));
        let row = |n: usize| {
            let cells: Vec<_> = columns.iter().map(|column| column.cell(n, n % owners)).collect();
            format!("({n}, {}, {})", n % owners, cells.join(", "))
        };
        database.execute(&format!(
            "CREATE TABLE {table} (id int PRIMARY KEY, {link} int, {}{key}); INSERT INTO {table} VALUES {}",
            declared.join(", "),
            (1..=count).map(row).collect::<Vec<_>>().join(", ")
        ));
        if random.u8(..4) == 0 {
            let alias = made_up_name(random, 0);
            database.execute(&format!(
                "CREATE VIEW v{number} AS SELECT {} AS {alias} FROM {table}",
                columns[0].name
            ));
        }
        later.push(format!("INSERT INTO {table} VALUES {}", row(97 * 100 + 1)));
    }
    let outlets = Outlets::of(&database);
    outlets.assert_hold_none(&MARKS);
    outlets.workspace.ok(&["check", DB]);
    assert!(outlets.workspace.states().values().all(|state| state == "analyzed"));

    database.execute(&later.join(";"));
    outlets.workspace.ok(&["check", DB]);
    outlets.assert_hold_none(&MARKS);
    outlets.workspace.ok(&["analyze", DB, "--all"]);
    outlets.assert_hold_none(&MARKS);
}
