//! The team's server. Elicitation and single sign-on are in `tests/e2e/server.test.ts`, with the SDK for TypeScript.

mod following;
mod limits;
mod listening;
mod logins;
mod people;
mod usage;

use tablekeep_domain::Engine;
use tablekeep_tests::fixtures::shop;
use tablekeep_tests::servers::TestDatabase;
use tablekeep_tests::workspace::Workspace;

/// The tokens are those of `sales-1`, who has the orders, and of `stock-1`, who has the items.
fn team(engine: Engine) -> (TestDatabase, Workspace, [String; 2]) {
    let database = shop(engine);
    let workspace = Workspace::analyzed(&database);
    let tokens = [("sales", "db/orders"), ("stock", "db/items")].map(|(role, tables)| {
        workspace.ok(&["role", "add", role, "--allow", tables]);
        workspace.add_person(&format!("{role}-1"), role)
    });
    (database, workspace, tokens)
}
