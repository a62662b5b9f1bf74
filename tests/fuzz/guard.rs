//! The guard never panics, and what it sends to the server reads the tables that it reported.

#![no_main]

use tablekeep_domain::{Engine, TableName};
use tablekeep_guard::{Column, Guard};

libfuzzer_sys::fuzz_target!(|sql: &str| {
    for engine in [Engine::Postgres, Engine::Mysql, Engine::Sqlite] {
        let columns = vec![
            Column { name: "id".into(), ..Column::default() },
            Column { name: "email".into(), personal: true, codes: None },
            Column { name: "status".into(), personal: false, codes: Some(vec!["A".into()]) },
        ];
        let schema = (engine == Engine::Postgres).then_some("public");
        let tables: Vec<_> = ["t", "u"].map(|name| (TableName::new(schema, name), columns.clone())).into();
        let guard = Guard { engine, database: "db", extra_functions: &[], tables: &tables };
        let Ok(checked) = guard.check(sql) else { continue };
        if let Ok(again) = guard.check(&checked.sql) {
            assert_eq!(
                (again.tables, again.touches_personal),
                (checked.tables, checked.touches_personal),
                "{}",
                checked.sql
            );
        }
    }
});
