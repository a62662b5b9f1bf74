//! People's names: stand-ins in a turn, and the names themselves where an administrator allows that.

mod gold_queries;
mod shown;
mod stand_ins;

use tablekeep_domain::Engine;
use tablekeep_tests::servers::TestDatabase;

const SURNAMES: [&str; 3] = ["Okafor", "Zqbrien", "Lindqvist"];
const SECRETS: [&str; 5] = ["example.com", "555-0142", "078-05-1120", "hunter", "987654321"];

/// The fourth and fifth customers typed something else for their name.
fn customers(engine: Engine) -> TestDatabase {
    let database = TestDatabase::new(engine);
    database.execute(
        "CREATE TABLE customers (id integer PRIMARY KEY, first_name varchar(40), full_name varchar(60),
             email varchar(60), phone varchar(20), ssn varchar(11), password varchar(20));
         INSERT INTO customers VALUES
             (1, 'Maria', 'Maria Okafor', 'm@example.com', '212-555-0142', '078-05-1120', 'hunter'),
             (2, 'May', 'May O''Zqbrien', 'o@example.com', '213-555-0142', '078-05-1120', 'hunter'),
             (3, 'Åsa', 'Åsa *Lindqvist*', 'a@example.com', '214-555-0142', '078-05-1120', 'hunter'),
             (4, NULL, 'typo@example.com', NULL, NULL, NULL, NULL),
             (5, NULL, 'id 987654321', NULL, NULL, NULL, NULL);
         CREATE TABLE orders (id integer PRIMARY KEY, customer_id integer REFERENCES customers (id), amt integer,
             channel varchar(20));
         INSERT INTO orders VALUES (1, 1, 10, 'web'), (2, 2, 20, 'web'), (3, 2, 25, 'shop'), (4, 3, 7, 'shop')",
    );
    database
}

#[track_caller]
fn assert_has_none(text: &str, values: &[&str]) {
    assert!(values.iter().all(|value| !text.contains(value)), "{text}");
}
