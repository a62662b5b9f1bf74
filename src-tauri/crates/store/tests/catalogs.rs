//! Two tables that differ in their catalog alone stay two.

use jiff::Timestamp;
use serde_json::json;
use tablekeep_domain::{
    ConnectionSettings, ErrorCode, ListedTable, Note, Pattern, TableKind, TableName, linked_table,
    resolve_table,
};
use tablekeep_store::{Organization, Store};

fn names() -> [TableName; 3] {
    [None, Some("hive"), Some("lake")].map(|catalog| TableName {
        catalog: catalog.map(Into::into),
        ..TableName::new(Some("sales"), "orders")
    })
}

#[test]
fn a_name_is_shown_found_and_matched_with_its_catalog() {
    let [_, names @ ..] = names();
    let find = |typed, among| resolve_table(typed, among, |name: &TableName| name).map(ToString::to_string);
    assert_eq!(find("lake.sales.orders", &names[..]).unwrap(), "lake.sales.orders");
    assert_eq!(find("Hive.Sales.Orders", &names[..]).unwrap(), "hive.sales.orders");
    assert_eq!(find("sales.orders", &names[..]).unwrap_err().code, ErrorCode::Ambiguous);
    assert_eq!(find("sales.orders", &names[..1]).unwrap(), "hive.sales.orders");
    assert_eq!(find("lake.sales.orders", &names[..1]).unwrap_err().code, ErrorCode::NotFound);
    assert_eq!(linked_table("sales.orders", &names[..1], |name| name), Some(&names[0]));
    let matching = |pattern: &str| names.each_ref().map(|name| Pattern(pattern.into()).matches_table(name));
    assert_eq!(matching("lake.*.*"), [false, true]);
    assert_eq!(matching("lake.*"), [false, false], "that names a schema");
    assert_eq!(matching("lake*"), [false, false]);
    assert_eq!(matching("*.sales.*"), [true, true]);
    assert_eq!(matching("sales.*"), [true, true]);
    assert_eq!(matching("hive.sales.orders"), [true, false]);
}

#[test]
fn the_store_keeps_catalogs_apart() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::<Organization>::open(folder.path()).unwrap();
    let settings: ConnectionSettings = serde_json::from_value(json!({
        "address": { "engine": "postgres", "host": "db", "port": 5432, "database": "d", "user": "u" },
        "options": {},
        "password": { "kind": "none" },
        "ssh_secret": { "kind": "none" },
    }))
    .unwrap();
    let at = Timestamp::UNIX_EPOCH;
    let test = store.write(|db| {
        let connection = db.insert_connection("warehouse", &settings)?;
        for name in names() {
            let (id, columns, estimated_rows, write_marker) = Default::default();
            let table = ListedTable {
                name,
                kind: TableKind::Table,
                id,
                columns,
                estimated_rows,
                write_marker,
                details_marker: None,
            };
            db.insert_table(connection, &table, at)?;
        }
        let [plain, hive, lake] = names();
        let listed: Vec<_> = db.tables(connection)?.into_iter().map(|table| table.name).collect();
        assert_eq!(listed, [hive.clone(), lake.clone(), plain.clone()]);
        assert_eq!(db.history(connection)?[0].name, lake);

        let table = db.table_named(connection, &lake)?.unwrap().id;
        let note = |text: &str| Note { id: "n".into(), text: text.into(), author: "owner".into(), at };
        db.put_note(table, &note("Gross"))?;
        db.put_note(table, &note("Net"))?;
        assert_eq!(db.tables_with_text(connection, |text| text == "Net")?, [table]);
        assert_eq!(
            [plain, hive, lake].map(|name| db.notes_named(connection, &name).unwrap().len()),
            [0, 0, 1]
        );
        Ok(())
    });
    test.unwrap();
}
