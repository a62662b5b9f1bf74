use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::workspace::{DB, Workspace};

#[test]
fn a_report_has_the_diffs_and_terms_of_its_period_as_plain_text() {
    let source = shop(Engine::Sqlite);
    let admin = Workspace::analyzed(&source);
    let link = format!("{DB}/orders");
    admin.ok(&[
        "glossary",
        "add",
        "revenue",
        "--definition",
        "Sales",
        "--formula",
        "SUM(amt)",
        "--link",
        &link,
    ]);
    source.execute("ALTER TABLE orders DROP COLUMN amt; ALTER TABLE orders ADD COLUMN \"<b>|[x]\" text");
    admin.ok(&["check", DB]);
    let report = |name: &str, period: &[&str]| {
        let file = admin.scratch(name);
        admin.ok(&[&["report", DB, "--to", file.to_str().unwrap()], period].concat());
        std::fs::read_to_string(file).unwrap()
    };
    let (page, markdown) = (report("r.html", &[]), report("r.md", &["--since", "2001-01-01"]));
    assert!(page.contains("<td>&lt;b&gt;|[x]</td>") && page.contains("</strong> revenue"), "{page}");
    assert!(
        markdown.contains(r"| &lt;b>\|\[x\] |") && markdown.contains("affected:** revenue"),
        "{markdown}"
    );
    assert!(report("old.md", &["--until", "2001-01-01"]).contains("0 events"));
}
