use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;

use crate::analysis::{analyze, on_every_engine};

#[test]
fn a_name_suggests_a_join_and_types_and_values_must_agree() {
    let sql = "
        CREATE TABLE customers (id int PRIMARY KEY, parent_id int); INSERT INTO customers VALUES (1, NULL), (2, 1);
        CREATE TABLE stores (store_id int PRIMARY KEY); INSERT INTO stores VALUES (1), (2);
        CREATE TABLE order_status (code char(1) PRIMARY KEY, label varchar(9));
        INSERT INTO order_status VALUES ('N', 'New'), ('P', 'Paid');
        CREATE TABLE orders (id int PRIMARY KEY, billing_cust_id int, store_id int, stripe_customer_id varchar(9),
            status char(1), gift_yn char(1));
        INSERT INTO orders VALUES (1, 2, 900, 'cus_1', 'P', 'N');
        CREATE TABLE parcels (id int PRIMARY KEY, status char(1)); INSERT INTO parcels VALUES (1, 'N');";
    on_every_engine(sql, |database| {
        assert_eq!(
            analyze(database).inferred(),
            [
                "customers.parent_id > customers",
                "orders.billing_cust_id > customers",
                "orders.status > order_status"
            ]
        );
    });
}

#[test]
fn a_group_is_chosen_by_name_or_telling_values_and_never_guessed() {
    let sql = "
        CREATE TABLE code_group (grp_cd varchar(9) PRIMARY KEY, grp_nm varchar(20));
        INSERT INTO code_group VALUES ('G07', 'Return reason');
        CREATE TABLE common_code (grp_cd varchar(9), cd varchar(9), cd_nm varchar(20), PRIMARY KEY (grp_cd, cd));
        INSERT INTO common_code VALUES ('GRADE', '01', 'Gold'), ('GRADE', '02', 'Silver'), ('G07', '01', 'Broken'),
            ('G07', '02', 'Late'), ('G08', 'DLV01', 'Post'), ('G08', 'DLV02', 'Van');
        CREATE TABLE sales (grade_cd varchar(9), return_rsn_cd varchar(9), xx_cd varchar(9), yy_cd varchar(9));
        INSERT INTO sales VALUES ('01', '01', '01', 'DLV01'), ('02', '02', '02', 'DLV02');";
    on_every_engine(sql, |database| {
        let analysis = analyze(database);
        assert_eq!(analysis.codes("common_code.grp_cd"), ["G07", "G08", "GRADE"]);
        let of_sales: Vec<_> =
            analysis.inferred().into_iter().filter(|join| join.starts_with("sales")).collect();
        assert_eq!(
            of_sales,
            [
                "sales.grade_cd > common_code:GRADE",
                "sales.return_rsn_cd > common_code:G07",
                "sales.yy_cd > common_code:G08"
            ]
        );
    });
}

#[test]
fn the_same_schema_is_preferred_and_a_tie_gives_no_join() {
    let database = TestDatabase::new(Engine::Postgres);
    database.execute(
        "CREATE SCHEMA a; CREATE SCHEMA b; CREATE SCHEMA c;
         CREATE TABLE a.users (id int PRIMARY KEY); CREATE TABLE b.users (id int PRIMARY KEY);
         CREATE TABLE b.posts (user_id int); CREATE TABLE c.posts (user_id int);",
    );
    let joins: Vec<_> =
        analyze(&database).joins.iter().map(|join| format!("{} > {}", join.table, join.target)).collect();
    assert_eq!(joins, ["b.posts > b.users"]);
}
