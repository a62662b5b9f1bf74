use tablekeep_domain::{CodeOrigin, ColumnEdit, ConnectionOptions, Edits, RowCount};

use crate::analysis::{Setup, analyze, insert, on_every_engine};

const ORDERS: &str =
    "CREATE TABLE orders (id int PRIMARY KEY, status varchar(10), pay_type int, gift_yn char(1),
    item_name varchar(20), amount decimal(8,2), qty int, ord_dt char(8), store_id int);";

fn orders(rows: usize, status: impl Fn(usize) -> String) -> String {
    let row = |n| format!("{n}, '{}', {}0, 'N', 'pen', 9.50, 1, '20240105', 7", status(n), n % 2 + 1);
    format!("{ORDERS} {}", insert("orders", rows, row))
}

#[test]
fn empty_and_tiny_tables_watch_their_codes_and_nothing_else() {
    for sql in [ORDERS.to_owned(), orders(3, |n| format!("s{n}"))] {
        on_every_engine(&sql, |database| {
            assert_eq!(analyze(database).code_columns("orders"), ["status", "pay_type", "gift_yn"]);
        });
    }
}

#[test]
fn a_rare_value_outside_the_sample_is_in_the_set() {
    on_every_engine(&orders(20_000, |n| if n == 7_777 { "rare" } else { "new" }.into()), |database| {
        let analysis = analyze(database);
        let card = analysis.card("orders");
        assert_eq!(card.rows, Some(RowCount { count: 20_000, estimated: false }));
        assert!(card.sampled_rows < 2_000);
        let status = analysis.set("orders.status");
        let counts: Vec<_> = status.values.iter().map(|code| (&*code.value, code.count)).collect();
        assert_eq!((counts, status.complete), (vec![("new", Some(19_999)), ("rare", Some(1))], true));
        assert_eq!(analysis.codes("orders.pay_type"), ["10", "20"]);
        assert_eq!(analysis.column("orders.ord_dt").shape.as_deref(), Some("date as YYYYMMDD"));

        let options = ConnectionOptions { scan_budget: 2_000, ..Default::default() };
        let over_budget = Setup { options, ..Default::default() }.analyze(&database.url());
        assert!(!over_budget.set("orders.status").complete);
        assert!(over_budget.codes("orders.status").contains(&"new"));
    });
}

#[test]
fn a_declared_list_is_whole_even_where_no_row_uses_it() {
    let sql =
        "CREATE TABLE jobs (zz varchar(5) CHECK (zz IN ('a', 'b'))); INSERT INTO jobs VALUES ('a'), (NULL)";
    on_every_engine(sql, |database| {
        // MariaDB shows no CHECK to an account that has only grants on tables.
        let analysis = Setup::default().analyze(&database.owner_url());
        assert_eq!(analysis.codes("jobs.zz"), ["a", "b"]);
        assert_eq!(analysis.set("jobs.zz").origin, CodeOrigin::Declared);
    });
}

#[test]
fn a_code_table_holds_every_key_up_to_ten_thousand() {
    let table = |name: &str, rows| {
        let rows = insert(name, rows, |n| format!("{n}, 'Label {n}'"));
        format!("CREATE TABLE {name} (code int PRIMARY KEY, label varchar(20)); {rows}")
    };
    on_every_engine(&(table("reasons", 10_000) + &table("too_many", 10_001)), |database| {
        let analysis = analyze(database);
        assert_eq!(analysis.code_tables(), ["reasons"]);
        let keys = analysis.set("reasons.code");
        assert_eq!((keys.origin, keys.values.len()), (CodeOrigin::CodeTableKey, 10_000));
        assert_eq!(keys.values[9_999].label.as_deref(), Some("Label 10000"));
        assert_eq!(analysis.code_columns("too_many"), [""; 0]);
    });
}

#[test]
fn an_administrator_overrides_the_code_flag() {
    on_every_engine(&orders(3, |_| "new".into()), |database| {
        let edit = |code, personal| ColumnEdit { code: Some(code), personal, ..ColumnEdit::default() };
        let columns =
            [("status", edit(false, None)), ("qty", edit(true, None)), ("gift_yn", edit(true, Some(true)))];
        let edits =
            Edits { columns: columns.map(|(name, edit)| (name.into(), edit)).into(), ..Edits::default() };
        let analysis = Setup { edits, ..Default::default() }.analyze(&database.url());
        assert_eq!(analysis.code_columns("orders"), ["pay_type", "qty"]);
    });
}

#[test]
fn a_code_column_stays_one_until_its_values_stop_repeating() {
    let rows = insert("events", 40, |n| format!("'v{}'", n % 2));
    on_every_engine(&format!("CREATE TABLE events (zz varchar(9)); {rows}"), |database| {
        let first = analyze(database);
        assert_eq!(first, analyze(database));
        let again = || Setup { previous: Some(&first), ..Default::default() }.analyze(&database.url());
        database.execute("DELETE FROM events");
        assert_eq!(again().code_columns("events"), ["zz"]);
        database.execute(&insert("events", 200, |n| format!("'v{n}'")));
        assert_eq!(again().code_columns("events"), [""; 0]);
    });
}
