//! A background check on Trino, beside the statements that it sends for the catalog.

use std::path::Path;
use std::time::Instant;

use tablekeep_tests::servers::Trino;
use tablekeep_tests::workspace::DB;

use crate::Bench;
use crate::database::analyzed;
use crate::report::Row;
use crate::timing::{Cost, measure};

const TABLES: usize = 500;

impl Bench {
    pub fn trino(&self) {
        if std::env::var_os("TABLEKEEP_TEST_TRINO").is_none() {
            return eprintln!("Trino is left out. Run `scripts/trino scripts/bench trino`.");
        }
        let (schema, user) = (Trino::new_name("bench"), Trino::new_name("reader"));
        let owner = Trino::owner().within("memory", &schema);
        owner.execute(&format!("CREATE SCHEMA {schema}"));
        let columns: String = (0..10).map(|at| format!(", n * {at} AS amount_{at}")).collect();
        for table in 0..TABLES {
            owner.execute(&format!(
                "CREATE TABLE t{table} AS SELECT n AS id, chr(65 + n % 3) AS status_cd{columns} FROM UNNEST(sequence(1, 100)) t(n)"
            ));
        }
        let workspace = analyzed(&Trino::url(&user, &format!("memory/{schema}")));
        let check = || measure(&workspace.command(&["check", DB, "--quick"]), Path::new("/dev/null"), None);
        check();
        let sent = Trino::history(&user).into_iter().rev().map(|(_, sql)| sql);
        let statements: Vec<_> = sent.take(2).collect();
        assert!(statements.iter().any(|sql| sql.contains("information_schema.columns")), "{statements:?}");
        let catalog = || {
            let started = Instant::now();
            std::thread::scope(|scope| {
                statements.iter().for_each(|sql| drop(scope.spawn(|| Trino::user(&user).query(sql))));
            });
            Cost { wall: started.elapsed().as_secs_f64(), cpu: 0.0, server_cpu: 0.0, peak_megabytes: 0.0 }
        };
        let [ours, theirs] = self.medians([&check, &catalog]);
        let work = format!("Trino: background check, {TABLES} unchanged tables");
        Row { cpu: String::new(), ..Row::within(work, ours, "its two catalog statements", theirs, 1.5) }
            .print();
    }
}
