//! Databases that are awkward in one way each.

use tablekeep_domain::Engine;

use crate::Bench;
use crate::data::{CODE_COLUMNS, COLUMNS, Recipe};

/// Tables of `groups` times 10 columns, with 2 code columns in each 10.
pub fn wide(tables: u32, groups: u32) -> Recipe {
    let each_group = |part: &dyn Fn(u32) -> String| (0..groups).map(part).collect::<Vec<_>>().join(", ");
    let columns = each_group(&|at| {
        format!(
            "id + {at} AS line{at}_no, chr(65 + (id * {at} + customer_id) % 5) AS step{at}_code, \
             'R' || (customer_id + id / ({at} + 1)) % 12 AS zone{at}_code, customer_id AS buyer{at}_id, \
             title AS title{at}, amount AS amount{at}, weight AS weight{at}, due_on AS due{at}_on, \
             created_at AS changed{at}_at, note AS note{at}"
        )
    });
    let codes = each_group(&|at| format!("step{at}_code, zone{at}_code"));
    Recipe::each(format!("wide_{tables}_{groups}"), tables, 1000, &codes, |name| {
        format!("CREATE TABLE {name} AS SELECT {columns} FROM seed;\n")
    })
}

fn long_text() -> Recipe {
    Recipe::each("long_text".into(), 10, 1000, CODE_COLUMNS, |name| {
        format!(
            "CREATE TABLE {name} AS SELECT *, repeat(md5(title) || ' ' || title || '. ', 400) AS body FROM seed;\n"
        )
    })
}

fn code_tables() -> Recipe {
    let mut recipe = Recipe::each("code_tables".into(), 500, 200, "kind_code", |name| {
        format!(
            "CREATE TABLE {name}_kind (kind_code varchar(8) PRIMARY KEY, kind_name varchar(60));
             INSERT INTO {name}_kind SELECT 'K' || id, title FROM seed WHERE id <= 20;
             CREATE TABLE {name} AS SELECT id, 'K' || 1 + id % 20 AS kind_code, amount FROM seed;
             ALTER TABLE {name} ADD FOREIGN KEY (kind_code) REFERENCES {name}_kind;\n"
        )
    });
    let kinds: Vec<_> =
        recipe.tables.iter().map(|(name, codes)| (format!("{name}_kind"), codes.clone())).collect();
    recipe.tables.extend(kinds);
    recipe
}

fn partitions() -> Recipe {
    Recipe::each("partitions".into(), 2, 200, CODE_COLUMNS, |name| {
        let parts = (0..1000).map(|at| {
            format!(
                "CREATE TABLE {name}_{at} PARTITION OF {name} FOR VALUES IN ({at});
                 INSERT INTO {name}_{at} SELECT *, {at} FROM seed; COMMIT; BEGIN;\n"
            )
        });
        format!(
            "CREATE TABLE {name} ({COLUMNS}, day_no int) PARTITION BY LIST (day_no);\n{}",
            parts.collect::<String>()
        )
    })
}

impl Bench {
    pub fn shapes(&self) {
        for (what, recipe) in [
            ("10 tables of 400 columns", wide(10, 40)),
            ("10,000 texts of 20 kB", long_text()),
            ("500 code tables and 500 that use them", code_tables()),
            ("2 tables of 1,000 partitions", partitions()),
        ] {
            self.survey(what, &self.servers.open(Engine::Postgres, recipe));
        }
    }
}
