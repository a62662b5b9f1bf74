use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::workspace::{DB, Workspace, column};

#[test]
fn review_lists_recent_notes_to_delete_or_make_descriptions() {
    let database = shop(Engine::Sqlite);
    let workspace = Workspace::analyzed(&database);
    workspace.ok(&["edit", DB, "orders", "--description", "One row an order."]);
    let written = [("items", "Weights are in stones."), ("orders", "Tests have id 1."), ("orders", "cents")];
    for (table, text) in written {
        workspace.ok(&["tool", "note", DB, table, text]);
    }
    let notes = workspace.json(&["review", "notes"]);
    assert_eq!(column(&notes, "text"), ["cents", "Tests have id 1.", "Weights are in stones."]);
    assert_eq!(column(&notes, "table"), ["orders", "orders", "items"]);
    let [cents, tests, stones] = &column(&notes, "id")[..] else { panic!("three notes") };
    let analyst = workspace.follower_as("all", "*");
    assert!(analyst.fails(&["review", "notes", "--describe", tests]).contains("administrator"));

    for wrong in [["--column", "nope"], ["--text", " "]] {
        workspace.fails(&[&["review", "notes", "--describe", cents], &wrong[..]].concat());
    }
    assert_eq!(workspace.json(&["review", "notes"]), notes);

    workspace.ok(&["review", "notes", "--delete", stones]);
    workspace.ok(&["review", "notes", "--describe", tests]);
    workspace.ok(&["review", "notes", "--describe", cents, "--column", "AMT", "--text", "In cents."]);
    assert_eq!(workspace.ok(&["review", "notes"]), "No card has a note.\n");
    assert!(!workspace.ok(&["tool", "card", DB, "items"]).contains("stones"));
    let card = workspace.ok(&["tool", "card", DB, "orders"]);
    let line = |with: &str| card.lines().find(|line| line.contains(with)).unwrap();
    assert!(line("Description").contains("One row an order.") && line("Description").contains("id 1."));
    assert!(line("In cents.").contains("amt"), "{card}");
    assert!(workspace.fails(&["review", "notes", "--delete", stones]).contains("no note"));
}
