//! The queries are those that Trino's own generator ships.

use std::process::Command;

use tablekeep_tests::servers::{Trino, run};
use tablekeep_tests::tpch::assert_own_rows_and_no_false_warning;
use tablekeep_tests::workspace::DB;

use crate::connected;

fn query(number: u64) -> String {
    let prefix = std::env::var("TABLEKEEP_TRINO_PREFIX").unwrap();
    let (jar, file) = (
        format!("{prefix}/opt/trino-server/plugin/tpch/tpch-1.2.jar"),
        format!("io/trino/tpch/queries/q{number}.sql"),
    );
    let text = run(Command::new("unzip").args(["-p", &jar, &file]));
    let text = text.split_once('\n').unwrap().1.trim().trim_end_matches(';');
    // One of them first makes a view.
    match text.strip_prefix("CREATE OR REPLACE VIEW revenue AS").and_then(|rest| rest.split_once(';')) {
        Some((view, query)) => format!("WITH revenue AS ({view}) {query}"),
        None => text.to_owned(),
    }
}

#[test]
#[ignore = "needs scripts/trino"]
fn each_query_gives_the_engines_own_rows_and_no_false_warning() {
    let (workspace, _) = connected("tpch/tiny", &[]);
    workspace.ok(&["analyze", DB, "--all"]);
    let answered = (1..=22).map(|number| {
        let text = query(number);
        let own = Trino::owner().within("tpch", "tiny").query(&text);
        (number, text, own)
    });
    assert_own_rows_and_no_false_warning(&workspace, answered, |cell, own| cell.to_string() == own);
}
