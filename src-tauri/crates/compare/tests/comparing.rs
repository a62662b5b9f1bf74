use fastrand::Rng;
use serde_json::{Value, json};
use tablekeep_compare::{
    Difference, Expected, Match, Order, Row, Table, difference, drawn_from, rounded_places,
};
use tablekeep_domain::Engine;
use tablekeep_sql::Statement;

fn parsed(sql: &str) -> Statement {
    Statement::parse(sql, tablekeep_sources::dialect(Engine::Postgres)).unwrap()
}

struct Given {
    rows: Vec<Row>,
    numeric: Vec<bool>,
    places: Vec<Vec<i32>>,
    names: Vec<String>,
}

impl Given {
    /// Text that starts with `#` is a decimal, which engines send as text.
    fn new(rows: Value, places: &[i32]) -> Self {
        let mut rows: Vec<Row> = serde_json::from_value(rows).unwrap();
        let mut numeric = vec![false; rows.first().map_or(1, Vec::len)];
        for (place, value) in rows.iter_mut().flat_map(|row| row.iter_mut().enumerate()) {
            let decimal = value.as_str().and_then(|text| text.strip_prefix('#')).map(Value::from);
            numeric[place] |= value.is_number() || decimal.is_some();
            *value = decimal.unwrap_or(value.take());
        }
        Self { places: vec![places.to_vec(); numeric.len()], rows, numeric, names: Vec::new() }
    }

    fn table(&self) -> Table<'_> {
        Table { rows: &self.rows, numeric: &self.numeric, places: &self.places, names: &self.names }
    }
}

fn same(approved: &Given, answer: &Given) -> bool {
    Expected::in_any_order(approved.table()).matches(answer.table()) == Match::Same
}

fn same_rows(approved: Value, answer: Value) -> bool {
    same(&Given::new(approved, &[]), &Given::new(answer, &[]))
}

#[test]
fn values_are_equal_where_they_mean_the_same() {
    // Each with the places that the second one's query rounds to.
    let cases: &[(Value, Value, &[i32], bool)] = &[
        (json!(1200), json!("#1200.00"), &[], true),
        (json!(1200.5), json!("$1,200.50"), &[], true),
        (json!(-0.0), json!(0), &[], true),
        (json!(true), json!(1), &[], true),
        (json!(0.1 + 0.2), json!("#0.3"), &[], true),
        (json!(1.1e-13), json!(0), &[], true),
        (json!("#33.3333333333333333"), json!("#33.33"), &[2], true),
        (json!("#33.3333333333333333"), json!(33.333333333333336), &[], true),
        (json!("#0.33333333333333333333"), json!("#0.3333333333333333"), &[], true),
        (json!(0.333333333), json!("#0.3333"), &[], true),
        (json!(4.26), json!(4.3), &[1], true),
        (json!(2.675), json!(2.67), &[2], true),
        (json!(-2.675), json!(-2.68), &[2], true),
        (json!(1234.56), json!(1235), &[0], true),
        (json!(12.345), json!("12.3%"), &[], true),
        (json!("2027-03-01"), json!("2027-03-01 00:00:00+09"), &[], true),
        (json!("2027-03"), json!("2027-03-01T00:00:00.000Z"), &[], true),
        (json!("BOX"), json!("BOX   "), &[], true),
        (json!(0.25), json!(25), &[0, 2], false),
        (json!(0.25), json!("25%"), &[], false),
        (json!(0.2531), json!(0.25), &[], false),
        (json!(1000.4), json!(1000), &[], false),
        (json!(1000.4), json!(1000), &[2], false),
        (json!(1234.52), json!(1234.5), &[2], false),
        (json!(0.4), json!(0), &[0], false),
        (json!(2.4), json!(2), &[0], false),
        (json!(0.004), json!("#0.00"), &[2], false),
        (json!(33.337), json!(33.33), &[2], false),
        (json!(1_000_000), json!(1_000_001), &[0], false),
        (json!(98765432109.01), json!(98765432109.02), &[], false),
        (json!("#9007199254740993"), json!("#9007199254740992"), &[], false),
        (json!(5), json!(-5), &[], false),
        (json!(7), json!("007"), &[], false),
        (json!("1.1"), json!("1.10"), &[], false),
        (json!(null), json!(0), &[], false),
        (json!(null), json!(""), &[], false),
        (json!("box"), json!("BOX"), &[], false),
        (json!("2027-03-01"), json!("2027-03-01 00:00:01"), &[], false),
        (json!("2027-03-01 00:00:00+00"), json!("2027-03-01 00:00:00+09"), &[], false),
    ];
    for (one, other, places, expected) in cases {
        let (left, right) = (Given::new(json!([[one]]), &[]), Given::new(json!([[other]]), places));
        assert_eq!((same(&left, &right), same(&right, &left)), (*expected, *expected), "{one} and {other}");
    }
}

#[test]
fn rounding_is_read_from_the_query() {
    let sql = "SELECT round(a), ROUND(b, 2), c::numeric(9, 3), d::numeric FROM (SELECT round(e, 1) FROM t) u";
    assert_eq!(rounded_places(&parsed(sql), 4), [&[0, 1][..], &[2, 1], &[3, 1], &[1]]);
    assert_eq!(rounded_places(&parsed("SELECT sum(a) / count(*) FROM t WHERE round(b) > 0"), 1), [[0; 0]]);
}

#[test]
fn a_figure_is_held_to_the_one_of_its_name() {
    let named = |names: &str, rows| Given {
        names: names.split(' ').map(String::from).collect(),
        ..Given::new(rows, &[])
    };
    let approved = named("active inactive", json!([[9, 1]]));
    assert!(same(&approved, &named("inactive active", json!([[1, 9]]))));
    assert!(same(&approved, &named("off on", json!([[1, 9]]))));
    assert!(!same(&approved, &named("active inactive", json!([[1, 9]]))));
    assert!(!same(&named("revenue", json!([[5]])), &named("revenue of_one", json!([[8, 5]]))));
    assert!(same(&named("count", json!([[5]])), &named("count matching", json!([[8, 5]]))));
}

#[test]
fn rows_are_a_multiset_and_stay_whole() {
    assert!(same_rows(json!([["a", 1], ["b", 2]]), json!([[2, "x", "b"], [1, "y", "a"]])));
    assert!(!same_rows(json!([["a", 1], ["b", 2]]), json!([["a", 2], ["b", 1]])));
    assert!(!same_rows(json!([["a"], ["a"], ["b"]]), json!([["a"], ["b"], ["b"]])));
    assert!(!same_rows(json!([["a"], ["a"]]), json!([["a"]])));
    assert!(!same_rows(json!([[3, 3]]), json!([[3, 4]])), "one column cannot stand for two");
    assert!(same_rows(json!([[1, 2], [2, 3], [3, 1]]), json!([[2, 1], [3, 2], [1, 3]])));
}

#[test]
fn nothing_and_zero_are_blank() {
    let is_blank = |rows| Given::new(rows, &[]).table().is_blank();
    assert!(is_blank(json!([])) && is_blank(json!([[0, null, "#0.00"]])));
    assert!(!is_blank(json!([["a", 0]])) && !is_blank(json!([[false]])));
}

/// Whether the answer is right, where the approved query and its wider form give these rows.
fn in_order(sql: &str, approved: Value, wider: Value, answer: Value) -> bool {
    let [approved, wider, answer] = [approved, wider, answer].map(|rows| Given::new(rows, &[]));
    let columns = ["k".to_owned(), "n".to_owned()];
    let order = Order::of(&parsed(sql), &columns[..approved.numeric.len()], approved.rows.len());
    let with_ties = order.wider.as_ref().and(order.expected_with_ties(wider.table(), approved.rows.len()));
    let mut all = [order.expected(approved.table())].into_iter().chain(with_ties);
    all.any(|expected| expected.matches(answer.table()) == Match::Same)
}

#[test]
fn order_counts_where_the_approved_query_ranks() {
    let rows = || json!([["a", 9], ["b", 5], ["c", 5]]);
    let (tie_swapped, reversed) =
        (json!([["a", 9], ["c", 5], ["b", 5]]), json!([["c", 5], ["b", 5], ["a", 9]]));
    for (order, ties_are_free, is_free) in [
        ("", true, true),
        ("ORDER BY k", true, true),
        ("ORDER BY 1", true, true),
        ("ORDER BY n DESC", true, false),
        ("ORDER BY 2 DESC", true, false),
        ("ORDER BY sum(x) DESC, k", true, false),
        ("ORDER BY n DESC, k LIMIT 3", false, false),
    ] {
        let sql = format!("SELECT k, sum(x) AS n FROM t GROUP BY k {order}");
        let passes = |answer: &Value| in_order(&sql, rows(), rows(), answer.clone());
        assert_eq!(
            (passes(&rows()), passes(&tie_swapped), passes(&reversed)),
            (true, ties_are_free, is_free),
            "{sql}"
        );
    }
}

#[test]
fn any_row_that_ties_at_a_limit_will_do() {
    let sql = "SELECT k FROM t ORDER BY x DESC LIMIT 2";
    let order = Order::of(&parsed(sql), &["k".into()], 2);
    assert_eq!(order.wider.as_deref(), Some("SELECT k, x FROM t ORDER BY x DESC LIMIT 1002"));
    let all = || json!([["a", 9], ["b", 5], ["c", 5], ["d", 1]]);
    let passes = |answer| in_order(sql, json!([["a"], ["b"]]), all(), answer);
    assert!(passes(json!([["a"], ["c"]])) && passes(json!([["a"], ["c"], ["b"]])));
    for wrong in [json!([["a"], ["d"]]), json!([["b"], ["c"]]), json!([["b"], ["a"]]), json!([["a"]])] {
        assert!(!passes(wrong.clone()), "{wrong}");
    }
    let second =
        |answer| in_order("SELECT k FROM t ORDER BY x DESC LIMIT 1 OFFSET 2", json!([["c"]]), all(), answer);
    assert!(second(json!([["b"]])) && !second(json!([["a"]])));
}

#[test]
fn a_difference_has_only_the_rows_that_differ() {
    let approved = Given::new(json!([["a", 1], ["b", 2], ["c", 3]]), &[]);
    let of = |answer| difference(approved.table(), Given::new(answer, &[]).table());
    assert_eq!(
        of(json!([[3, "c", "x"], [7, "b", "y"], [1, "a", "z"], [4, "d", "z"]])),
        Difference { missing: vec![1], unexpected: vec![1, 3], lacking: vec![] }
    );
    assert_eq!(
        of(json!([[1], [2], [3]])),
        Difference { missing: vec![], unexpected: vec![], lacking: vec![0] }
    );
}

#[test]
fn the_answer_is_the_result_that_the_text_gives_first() {
    let chosen = |results: Value, text: &str| {
        let results: Vec<Vec<Row>> = serde_json::from_value(results).unwrap();
        drawn_from(&results.iter().map(Vec::as_slice).collect::<Vec<_>>(), "Revenue in 2026?", text)
    };
    let two = || json!([[["1200.40"]], [[950]]]);
    assert_eq!(chosen(json!([]), "It is 5."), None);
    assert_eq!(chosen(two(), "See the result."), Some(1));
    assert_eq!(chosen(two(), "In 2026 it was **$1,200**, or 950 after returns."), Some(0));
    assert_eq!(chosen(two(), "950 after returns, and 1,200.40 before."), Some(1));
    assert_eq!(chosen(two(), "Out of 1,200 films, 950 are long."), Some(1));
    assert_eq!(chosen(two(), "Of the **950** films, sales were 1,200."), Some(0));
    assert_eq!(chosen(json!([[[2026]], [[950]]]), "In 2026 it was 950."), Some(1));
    assert_eq!(chosen(json!([[[0.253]], [[950]]]), "25.3% of 950."), Some(0));
    assert_eq!(chosen(json!([[[2]], [["Kim"], ["Lee"]]]), "There are 2: Kim and Lee."), Some(1));
    assert_eq!(chosen(json!([[[1]], [["web", 70], ["shop", 20]]]), "1. web: 70\n2. shop: 20"), Some(1));
    assert_eq!(chosen(json!([[["web"]], [[70]]]), "On the web it was 70."), Some(1));
    assert_eq!(chosen(json!([[["web", 70]], [["web", 90]]]), "The web made 70."), Some(0));
}

/// A row of a name, a count, an amount in ten-thousandths, and a day. Few values, so that many repeat.
type Fact = (usize, i64, i64, u8);

fn fact(random: &mut Rng) -> Fact {
    (random.usize(..4), random.i64(0..5), 1_000_000 + random.i64(0..6) * 12_347, random.u8(1..4))
}

fn approved(facts: &[Fact]) -> Given {
    let row = |(name, count, amount, day): &Fact| {
        json!([format!("name {name}"), count, *amount as f64 / 1e4, format!("2027-01-0{day}")])
    };
    Given::new(facts.iter().map(row).collect(), &[])
}

/// The same facts as another query might give them.
fn retold(facts: &[Fact], random: &mut Rng) -> Given {
    let (style, mut columns) = (random.usize(..3), [0, 1, 2, 3, 4, 5]);
    random.shuffle(&mut columns);
    let width = random.usize(4..=6);
    let row = |(name, count, amount, day): &Fact| {
        let (amount, cents) = (*amount as f64 / 1e4, ((amount + 50) / 100) as f64 / 100.0);
        let cells = [
            json!(format!("name {name}")),
            [json!(count), json!(format!("#{count}.00")), json!(count.to_string())][style].clone(),
            [json!(amount * (1.0 + 1e-15)), json!(format!("#{cents:.2}")), json!(cents)][style].clone(),
            json!(format!("2027-01-0{day}{}", ["", " 00:00:00", "T00:00:00Z"][style])),
            json!(format!("about {name}")),
            json!(null),
        ];
        columns
            .iter()
            .filter(|column| **column < width)
            .map(|column| cells[*column].clone())
            .collect::<Value>()
    };
    Given::new(facts.iter().map(row).collect(), if style == 0 { &[] } else { &[2] })
}

#[test]
fn a_result_matches_exactly_when_its_facts_do() {
    let (mut right, mut wrong) = (0, 0);
    for seed in 0..1_500 {
        let random = &mut Rng::with_seed(seed);
        let mut facts: Vec<_> = (0..random.usize(1..9)).map(|_| fact(random)).collect();
        let is_ranked = random.bool();
        facts.sort_by_key(|fact| fact.1);
        let mut told = facts.clone();
        random.shuffle(&mut told);
        if random.bool() {
            told.sort_by_key(|fact| fact.1);
        }
        let (one, other) = (random.usize(..told.len()), random.usize(..told.len()));
        match random.u8(..12) {
            0 => told[one].2 += 100,
            1 => told[one].2 *= 100,
            2 => told[one].1 += 1,
            3 => told[one] = told[other],
            4 => (told[one].0, told[other].0) = (told[other].0, told[one].0),
            5 => told.push(told[one]),
            6 => drop(told.remove(one)),
            _ => {}
        }
        let sorted = |facts: &[Fact]| {
            let mut facts = facts.to_vec();
            facts.sort_unstable();
            facts
        };
        let is_right =
            sorted(&facts) == sorted(&told) && (!is_ranked || told.is_sorted_by_key(|fact| fact.1));
        let (approved, answer) = (approved(&facts), retold(&told, random));
        let sorted_by: &[usize] = if is_ranked { &[1] } else { &[] };
        let expected = Expected { sorted_by: Some(sorted_by), ..Expected::in_any_order(approved.table()) };
        assert_eq!(
            expected.matches(answer.table()) == Match::Same,
            is_right,
            "seed {seed}: {facts:?} {told:?}"
        );
        if !told.is_empty() {
            let Difference { missing, unexpected, .. } = difference(approved.table(), answer.table());
            assert_eq!(
                missing.is_empty() && unexpected.is_empty(),
                sorted(&facts) == sorted(&told),
                "seed {seed}"
            );
        }
        *if is_right { &mut right } else { &mut wrong } += 1;
    }
    assert!(right > 400 && wrong > 400, "{right} right and {wrong} wrong");
}
