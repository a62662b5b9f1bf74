//! Generated tables, as SQL that every engine accepts.

const SUBJECTS: [&str; 20] = [
    "order",
    "invoice",
    "shipment",
    "payment",
    "refund",
    "contract",
    "quote",
    "ticket",
    "booking",
    "claim",
    "delivery",
    "receipt",
    "transfer",
    "inspection",
    "repair",
    "license",
    "campaign",
    "budget",
    "forecast",
    "lease",
];
const AREAS: [&str; 13] = [
    "retail",
    "wholesale",
    "export",
    "online",
    "factory",
    "partner",
    "fleet",
    "depot",
    "branch",
    "project",
    "service",
    "vendor",
    "outlet",
];

pub const COLUMNS: &str = "id integer NOT NULL, status_code varchar(4), region_code varchar(8), customer_id integer, \
    title varchar(60), amount decimal(12,2), weight double precision, due_on date, created_at timestamp NULL, note varchar(200)";
pub const CODE_COLUMNS: &str = "status_code, region_code";

/// A database to generate.
pub struct Recipe {
    pub name: String,
    pub script: String,
    /// Each table, with the columns that a check groups it by.
    pub tables: Vec<(String, String)>,
}

pub fn table_name(number: u32) -> String {
    format!("{}_{number}", area_and_subject(number).replace(' ', "_"))
}

/// Creates `seed`. Copying its rows inside the server is far quicker than sending each table's.
pub fn seed(rows: u32) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut row = |id: u32| {
        let status = ["N", "P", "S", "D", "C"][random.usize(..5)];
        let (area, subject) = (AREAS[random.usize(..AREAS.len())], SUBJECTS[random.usize(..SUBJECTS.len())]);
        let day = format!("2026-{:02}-{:02}", random.u8(1..13), random.u8(1..29));
        let note = format!("'Checked at the {area} desk, slip {}'", random.u32(..1_000_000));
        format!(
            "({id}, '{status}', 'R{:02}', {}, '{area} {subject} {id}', {}.{:02}, {:.3}, '{day}', '{day} {:02}:{:02}:00', {})",
            random.u8(1..13),
            random.u32(1..50_000),
            random.u32(..90_000),
            random.u8(..100),
            random.f64() * 500.0,
            random.u8(4..24),
            random.u8(..60),
            if id.is_multiple_of(3) { "NULL" } else { &note }
        )
    };
    let ids: Vec<u32> = (1..=rows).collect();
    let inserts = ids.chunks(500).map(|ids| {
        format!("INSERT INTO seed VALUES {};\n", ids.iter().map(|&id| row(id)).collect::<Vec<_>>().join(", "))
    });
    format!("CREATE TABLE seed ({COLUMNS});\n{}", inserts.collect::<String>())
}

pub fn copy_of_seed(name: &str) -> String {
    format!("CREATE TABLE {name} ({COLUMNS}, PRIMARY KEY (id)); INSERT INTO {name} SELECT * FROM seed;\n")
}

impl Recipe {
    /// `create` gives the statements for one table, which may read `seed`.
    pub fn each(name: String, tables: u32, rows: u32, codes: &str, create: impl Fn(&str) -> String) -> Self {
        let tables: Vec<_> = (0..tables).map(|number| (table_name(number), codes.to_owned())).collect();
        let batches = tables.chunks(50).map(|batch| {
            format!("BEGIN;\n{}COMMIT;\n", batch.iter().map(|(name, _)| create(name)).collect::<String>())
        });
        Self {
            name,
            script: format!("{}{}DROP TABLE seed;\n", seed(rows), batches.collect::<String>()),
            tables,
        }
    }

    /// Tables of 10 columns, 2 of them code columns.
    pub fn usual(tables: u32, rows: u32) -> Self {
        Self::each(format!("usual_{tables}_{rows}"), tables, rows, CODE_COLUMNS, copy_of_seed)
    }

    /// For PostgreSQL: one such table named `big`, beside one named `small`.
    pub fn big(millions: u32) -> Self {
        let script = format!(
            "{}{} BEGIN; CREATE TABLE big ({COLUMNS});
             INSERT INTO big SELECT n * 1000 + id, {CODE_COLUMNS}, customer_id + n, title, amount, weight, due_on,
               created_at, note FROM generate_series(0, {millions} * 1000 - 1) n, LATERAL (SELECT * FROM seed OFFSET 0 * n) s;
             ALTER TABLE big ADD PRIMARY KEY (id); COMMIT; DROP TABLE seed;",
            seed(1000),
            copy_of_seed("small")
        );
        Self { name: format!("big_{millions}"), script, tables: vec![("big".into(), CODE_COLUMNS.into())] }
    }
}

pub fn area_and_subject(number: u32) -> String {
    format!("{} {}", AREAS[number as usize % AREAS.len()], SUBJECTS[number as usize % SUBJECTS.len()])
}

pub fn term(number: u32) -> String {
    format!("{} rate {number}", area_and_subject(number))
}

pub fn glossary_csv(terms: u32) -> String {
    let row = |at| format!("{},The settled share of the amount in {}.\n", term(at), table_name(at));
    format!("term,definition\n{}", (0..terms).map(row).collect::<String>())
}
