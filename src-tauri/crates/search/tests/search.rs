mod spider;

use tablekeep_search::{Column, Document, Index, Revision, Search};

fn table(name: &str, columns: &str, joins: &[usize]) -> Document {
    let columns = columns.split(' ').map(|name| Column { name: name.into(), ..Column::default() }).collect();
    Document { name: name.into(), columns, joins: joins.into(), ..Document::default() }
}

fn shop() -> Vec<Document> {
    vec![
        table("students", "id fullName", &[]),
        table("courses", "id title", &[]),
        table("x1", "a b", &[0, 1]),
        table("TB_CUST_MST", "CUST_NO ADDR", &[]),
        table("TB_PMT", "AMT QTY", &[]),
        table("warehousestock", "HTTPStatus2", &[]),
        Document { description: "일별 매출집계".into(), ..table("t6", "c", &[]) },
        Document { codes: vec!["반품".into(), "Refunded".into()], ..table("t7", "c", &[]) },
        Document { notes: vec!["Holds churn.".into()], terms: vec!["ARR".into()], ..table("t8", "c", &[]) },
        table("order_items", "id", &[]),
        table("items_order", "order_items", &[]),
        table("x2", "course_id", &[]),
        table("차", "색", &[]),
        table("COMTN_INSTT", "MBTLNUM PWD", &[]),
    ]
}

fn found(question: &str) -> Vec<usize> {
    Index::build(shop()).search(Search::new(question, 15))
}

#[test]
fn words_are_found_however_a_table_spells_them() {
    for (question, first) in [
        ("Full names", 0),
        ("customer addresses", 3),
        ("payment amounts by quantity", 4),
        ("stock", 5),
        ("ｈｔｔｐ status", 5),
        ("지난달 매출을 알려줘", 6),
        ("반품금액은?", 7),
        ("refunds", 7),
        ("churned", 8),
        ("ARR은", 8),
        ("차는 몇 대", 12),
        ("organizations", 13),
        ("phones", 13),
        ("기관을 보여줘", 13),
        ("비밀번호는", 13),
        ("고객 주소", 3),
    ] {
        assert_eq!(found(question).first(), Some(&first), "{question}");
    }
}

#[test]
fn another_word_for_a_thing_finds_it_after_the_word_itself() {
    let documents =
        [table("clients", "id", &[]), table("customers", "id", &[]), table("parcels", "weight", &[])];
    assert_eq!(names(&documents, Search::new("customers", 15)), ["customers", "clients"]);
    assert_eq!(names(&documents, Search::new("Which is heaviest?", 15)), ["parcels"]);
}

#[test]
fn a_korean_noun_finds_its_english_even_without_vowels_inside_a_longer_name() {
    let documents = [
        table("tbrsrvtninfo", "id", &[]),
        table("tbguest", "rsrvtn_no", &[]),
        table("baskets", "id", &[]),
        table("provinces", "price", &[]),
    ];
    assert_eq!(names(&documents, Search::new("예약은 몇 건이야?", 15)), ["tbrsrvtninfo", "tbguest"]);
    assert_eq!(names(&documents, Search::new("reservations", 15)), ["tbrsrvtninfo", "tbguest"]);
    assert_eq!(names(&documents, Search::new("빈장바구니만", 15)), ["baskets"]);
}

#[test]
fn tables_whose_names_open_alike_support_each_other() {
    let mut documents: Vec<_> = (0..70).map(|n| table(&format!("t{n}"), "id colour", &[])).collect();
    documents.extend([table("fleet_makers", "id founder", &[]), table("fleet_data", "id colour", &[])]);
    assert_eq!(names(&documents, Search::new("founder and colour", 2)), ["fleet_makers", "fleet_data"]);
}

#[test]
fn a_very_long_question_still_ranks_by_score() {
    let words: Vec<_> =
        (0..64u8).map(|n| format!("zq{}{}x", (b'a' + n / 8) as char, (b'a' + n % 8) as char)).collect();
    let documents = [table("fewer", &words[1..].join(" "), &[]), table("whole", &words.join(" "), &[])];
    let documents = documents.map(|document| Document { schema: Some(document.name.clone()), ..document });
    assert_eq!(names(&documents, Search::new(&words.join(" "), 15)), ["whole.whole", "fewer.fewer"]);
}

#[test]
fn a_question_that_matches_nothing_finds_nothing() {
    for question in ["", "what is the", "zebra migrations", "날씨는", "은", "?!"] {
        assert_eq!(found(question), [0; 0], "{question}");
    }
    assert!(Index::build([]).search(Search::new("students", 5)).is_empty());
}

#[test]
fn link_tables_come_with_the_tables_that_they_join() {
    let ranking = found("Which students take which courses?");
    assert!([0, 1, 2].iter().all(|table| ranking[..3].contains(table)), "{ranking:?}");
    assert!(found("titles").contains(&11), "course_id joins courses with no declared key");
}

#[test]
fn linked_tables_come_first_and_then_an_exact_name() {
    let search = Search { linked: &[7, 99, 7], ..Search::new("ORDER_ITEMS", 3) };
    assert_eq!(Index::build(shop()).search(search), [7, 9, 10]);
}

fn names(documents: &[Document], search: Search) -> Vec<String> {
    let name = |document: &Document| match &document.schema {
        Some(schema) => format!("{schema}.{}", document.name),
        None => document.name.clone(),
    };
    Index::build(documents.to_vec()).search(search).into_iter().map(|at| name(&documents[at])).collect()
}

#[test]
fn a_bridge_is_found_by_its_column_names_alone_among_tables_that_match_better() {
    for (bridge, ends) in [
        ("main_author_id cited_paper_id", ["id name", "id title"]),
        ("authorid paperid", ["id name", "id title"]),
        ("aid pid", ["aid name", "pid title"]),
    ] {
        let mut documents: Vec<_> = (0..80).map(|n| table(&format!("t{n}"), "id title", &[])).collect();
        documents.extend([
            table("authors", ends[0], &[]),
            table("papers", ends[1], &[]),
            table("x", bridge, &[]),
        ]);
        let mut found = names(&documents, Search::new("Names of authors and titles of their papers", 3));
        found.sort();
        assert_eq!(found, ["authors", "papers", "x"], "{bridge}");
    }
}

#[test]
fn many_matches_for_one_word_leave_a_place_for_another_word() {
    let copy = |n| table(&format!("invoices_{n}"), "amount", &[]);
    let mut documents: Vec<_> = (0..70).map(copy).collect();
    documents.extend((0..70).map(|n| table(&format!("t{n}"), "refund", &[])));
    let found = names(&documents, Search::new("invoices refunds", 15));
    assert!(found[0] == "invoices_0" && found.contains(&"t0".into()), "{found:?}");
}

#[test]
fn a_table_that_is_named_by_a_function_word_is_found_unless_the_word_opens_the_question() {
    let documents = [table("stadium", "attendance", &[]), table("show", "attendance", &[])];
    assert_eq!(names(&documents, Search::new("Attendance of each show", 1)), ["show"]);
    assert_eq!(names(&documents, Search::new("Show the attendance", 1)), ["stadium"]);
}

#[test]
fn a_deprecated_table_ranks_last_however_well_it_matches() {
    let old = Document { deprecated: true, ..table("orders", "amount", &[]) };
    let documents = [old, table("orders_v2", "amount", &[]), table("refunds", "order_id", &[])];
    let search = Search { linked: &[0], ..Search::new("orders", 15) };
    assert_eq!(names(&documents, search), ["orders_v2", "refunds", "orders"]);
    assert_eq!(names(&documents, Search { limit: 1, ..search }), ["orders_v2"]);
}

#[test]
fn tenants_take_one_place_and_a_question_chooses_which() {
    let mut documents = Vec::new();
    for schema in ["acme", "acme_eu", "tenant_007", "tenant_070", "tenant_zenith"] {
        let own = |document| Document { schema: Some(schema.into()), ..document };
        documents.extend([table("orders", "id buyer_id", &[]), table("buyers", "id", &[])].map(own));
    }
    documents[6].codes.push("Backordered".into());
    for (question, linked, schemas) in [
        ("orders", &[][..], &["acme"][..]),
        ("orders", &[4], &["tenant_007"]),
        ("orders of acme_eu", &[4], &["acme_eu"]),
        ("orders of Tenant 7", &[], &["tenant_007"]),
        ("tenant_070.orders", &[], &["tenant_070"]),
        ("Zenith's orders", &[], &["tenant_zenith"]),
        ("backordered orders", &[], &["tenant_070"]),
        ("orders of acme and tenant_070", &[], &["acme", "tenant_070"]),
    ] {
        let mut found = names(&documents, Search { linked, ..Search::new(question, 15) });
        assert!(found[0].ends_with(".orders"), "{question}: {found:?}");
        found.sort();
        let tables =
            schemas.iter().flat_map(|schema| [format!("{schema}.buyers"), format!("{schema}.orders")]);
        assert_eq!(found, tables.collect::<Vec<_>>(), "{question}");
    }
    assert_eq!(Index::build(documents[..6].to_vec()).family(2), [0, 2, 4]);
    assert_eq!(names(&documents[..4], Search::new("orders", 2)), ["acme.orders", "acme_eu.orders"]);
}

#[test]
fn a_revised_index_ranks_as_a_new_one_and_holds_nothing_of_what_left() {
    let full = Index::build(shop());
    let questions =
        ["students", "course titles", "customer payments", "order_items id", "매출 반품", "zebra churn"];
    for (gone, changed) in (0..shop().len()).map(|gone| (gone, (gone + 1) % shop().len())) {
        let (mut documents, mut revisions) = (vec![table("zebras", "student_id", &[])], Vec::new());
        revisions.push(Revision::New(documents[0].clone()));
        for (was, mut document) in shop().into_iter().enumerate().filter(|(was, _)| *was != gone) {
            document.joins.retain(|other| *other != gone);
            document.joins.iter_mut().for_each(|other| *other += usize::from(*other < gone));
            if was == changed {
                document.notes = vec!["zebra".into()];
            }
            documents.push(document.clone());
            revisions.push(if was == changed {
                Revision::Changed(was, document)
            } else {
                Revision::Same(was)
            });
        }
        let (revised, built) = (full.revised(revisions), Index::build(documents));
        for search in questions.map(|question| Search::new(question, 15)) {
            assert_eq!(revised.search(search), built.search(search), "{gone}: {}", search.question);
        }
        let holds_churn = serde_json::to_string(&revised).unwrap().contains("churn");
        assert_eq!(holds_churn, gone != 8 && changed != 8);
    }
}

#[test]
#[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]
fn most_spider_questions_find_every_table_that_they_need() {
    let (mut documents, questions) = spider::load(false);
    let index = Index::build(documents.clone());
    let held_out: Vec<_> = questions.iter().filter(|question| question.held_out).collect();
    let [top_5, top_15] = spider::recall(&held_out, |question| index.search(Search::new(question, 15)));
    assert!(top_5 > 93.0 && top_15 > 97.0, "{top_5} {top_15}");

    documents.iter_mut().for_each(|document| (document.schema, document.joins) = (None, Vec::new()));
    let index = Index::build(documents);
    let wide: Vec<_> = questions.iter().filter(|question| question.needed.len() >= 3).collect();
    let [top_5, top_15] = spider::recall(&wide, |question| index.search(Search::new(question, 15)));
    assert!(top_5 > 55.0 && top_15 > 80.0, "with one schema and no keys: {top_5} {top_15}");
}
