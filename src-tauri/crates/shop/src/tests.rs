use super::*;

fn count(path: &Path, rows: &str) -> u32 {
    let shop = Connection::open(path).unwrap();
    shop.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0)).unwrap()
}

#[test]
fn the_rows_agree_with_each_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/shop.db");
    create(&path).unwrap();
    assert!(count(&path, "ORDERS") > 2_000);
    for contradiction in [
        "pragma_foreign_key_check",
        "ORDERS o WHERE AMT <> (SELECT round(total(LINE_AMT), 2) FROM ORDER_LINE WHERE ORD_NO = o.ORD_NO)",
        "ORDERS WHERE AMT <> round(GROSS_AMT - DISC_AMT, 2)",
        "ORDERS JOIN CUST_MST USING (CUST_ID) WHERE ORD_DT < JOIN_DT",
        "ORDERS JOIN PAYMENT USING (ORD_NO) WHERE PAID_AMT <> AMT OR STATUS_CODE IN ('N', 'C')",
        "SHIPMENT WHERE DLVR_DT < SHIP_DT OR DLVR_DT > '20261231'",
        "ORDER_LINE WHERE ITEM_ID NOT IN (SELECT ITEM_ID FROM ITEM_MST)",
        "ORDER_STATUS WHERE STATUS_CODE NOT IN (SELECT STATUS_CODE FROM ORDERS)",
    ] {
        assert_eq!(count(&path, contradiction), 0, "{contradiction}");
    }
}

#[test]
fn the_release_applies_once_and_creating_again_undoes_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.db");
    create(&path).unwrap();
    let original = std::fs::read(&path).unwrap();
    assert!(!is_released(&path).unwrap());

    apply_release(&path).unwrap();
    apply_release(&path).unwrap();
    assert!(is_released(&path).unwrap());
    assert!(count(&path, "ORDERS WHERE RETURN_YN = 'Y' AND STATUS_CODE = 'R'") > 50);
    assert_eq!(count(&path, "ORDER_STATUS WHERE STATUS_CODE = 'R'"), 1);
    assert_eq!(count(&path, "sqlite_schema WHERE name = 'PAYROLL'"), 0);

    create(&path).unwrap();
    assert!(std::fs::read(&path).unwrap() == original);
}

#[test]
fn a_missing_shop_is_not_created_by_accident() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shop.db");
    assert!(apply_release(&path).is_err() && is_released(&path).is_err());
    assert!(!path.exists());
}
