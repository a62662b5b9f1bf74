use tablekeep_domain::Engine;
use tablekeep_tests::workspace::{DB, Ran, Workspace, column};

use crate::{TOTAL, WEIGHT, row, shop};

fn import(workspace: &Workspace, name: &str, bytes: impl AsRef<[u8]>, more: &[&str]) -> Ran {
    std::fs::write(workspace.scratch(name), bytes).unwrap();
    workspace.run(&[&["verified", "import", DB, name, "--json"], more].concat())
}

#[test]
fn files_are_read_as_people_save_them() {
    let (_database, workspace) = shop(Engine::Sqlite);
    let (question, sql) = ("Größte, \"erste\" 합계?", "SELECT id, 'a;b'\nFROM orders");
    let (quoted, object) =
        (question.replace('"', "\"\""), serde_json::json!({"Question": question, "SQL": sql}));
    let utf16 =
        |text: String| [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let files: [(&str, Vec<u8>); 8] = [
        (
            "a.csv",
            format!("\u{FEFF}Question,SQL\r\n\"{quoted}\",\"{}\"\r\n\r\n", sql.replace('\n', "\r\n")).into(),
        ),
        (
            "b.csv",
            format!("sep=;\nOur list;;\n\nNo;SQL query (checked);Question\n1;\"{sql}\";\"{quoted}\"\n;;")
                .into(),
        ),
        ("c.txt", utf16(format!("질문\t쿼리\n\"{quoted}\"\t\"```sql\n{sql}\n```\""))),
        ("d.json", format!("\u{FEFF}[{object}]").into()),
        ("e.json", format!("{{\"version\": 1, \"questions\": [{object}]}}").into()),
        ("f.jsonl", format!("{object}\n\n").into()),
        (
            "g.YML",
            format!("- question: '{question}'\n  sql: |\n    {}\n", sql.replace('\n', "\n    ")).into(),
        ),
        ("h.yaml", format!("name: model\ntables: [{{name: t}}]\nverified_queries:\n  - {object}\n").into()),
    ];
    for (name, bytes) in files {
        let ran = import(&workspace, name, bytes, &[]);
        assert_eq!(ran.code, Some(0), "{name}: {ran:?}");
        let rows = workspace.json(&["verified", "list", DB]);
        assert_eq!([column(&rows, "question"), column(&rows, "sql")], [[question], [sql]], "{name}");
        workspace.ok(&["verified", "remove", DB, question]);
    }
}

#[test]
fn bad_rows_are_named_and_the_rest_go_in() {
    let (_database, workspace) = shop(Engine::Sqlite);
    let file = format!(
        "question,sql,pin\ntotal,{TOTAL},yes\nwipe,DELETE FROM orders,\nempty,,\ntotal?,{WEIGHT},\n\
         cut,SELECT 1,no, amt FROM orders\nunsure,{WEIGHT},perhaps\nweight,{WEIGHT},\n"
    );
    let outcomes = |ran: &Ran| column(&ran.json(), "outcome").join(" ");
    let expected = "added problem problem problem problem problem added";
    assert_eq!(outcomes(&import(&workspace, "q.csv", &file, &["--dry-run"])), expected);
    assert_eq!(workspace.json(&["verified", "list", DB]), serde_json::json!([]));
    let ran = import(&workspace, "q.csv", &file, &[]);
    assert_eq!((ran.code, outcomes(&ran).as_str()), (Some(1), expected));
    assert!(
        ran.stderr.contains("Row 3 is left out") && ran.stderr.contains("Row 2 has the same question"),
        "{ran:?}"
    );
    assert_eq!(workspace.json(&["audit"])[0]["via"], "import of q.csv");

    let unworded = serde_json::json!([{"sql": TOTAL}, {"question": "weight", "sql": WEIGHT}]).to_string();
    assert_eq!(outcomes(&import(&workspace, "q.json", unworded, &[])), "problem unchanged");

    let corrected = format!("question,sql\ntotal,{}\nweight,{WEIGHT}\n", TOTAL.replace("100", "1"));
    assert_eq!(outcomes(&import(&workspace, "q.csv", &corrected, &[])), "problem unchanged");
    assert_eq!(outcomes(&import(&workspace, "q.csv", &corrected, &["--update"])), "updated unchanged");
    assert_eq!(row(&workspace, "total")["pin"]["rows"], serde_json::json!([[37]]));
}

#[test]
fn a_file_that_cannot_be_read_saves_nothing() {
    let (_database, workspace) = shop(Engine::Sqlite);
    for (name, text, said) in [
        ("a.yaml", "- question: a\n  sql: SELECT 1\n- question: [b\n", "line"),
        ("b.json", "[{\"question\": \"a\", \"sql\": \"SELECT 1\"},\n{", "line 2"),
        ("c.csv", "question,sql\na,SELECT 1\nb,\"SELECT 2\n", "row 3"),
        ("d.csv", "term,definition\na,b\n", "term, definition"),
        ("e.csv", "", "no question"),
        ("f.json", "{\"terms\": []}", "no question"),
    ] {
        let ran = import(&workspace, name, text, &[]);
        assert!(ran.code == Some(1) && ran.stderr.contains(said), "{name}: {ran:?}");
    }
    assert_eq!(workspace.json(&["verified", "list", DB]), serde_json::json!([]));
}
