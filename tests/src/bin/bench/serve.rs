//! The team's server under a whole team's calls, as its clients see it.

use std::time::{Duration, Instant};

use serde_json::json;
use tablekeep_tests::served::Http;
use tablekeep_tests::workspace::DB;

use crate::Bench;
use crate::data::{area_and_subject, table_name, term};
use crate::database::{add_terms, analyzed};
use crate::report::{Row, count, time};
use crate::timing::percentile;

const PEOPLE: u32 = 200;
const SECONDS: u32 = 30;
/// Each has a reach and a search index of its own. Two get every table, and two get one area's.
const ROLES: [(&str, &str); 4] =
    [("analysts", ""), ("finance", ""), ("retail", "retail"), ("fleet", "fleet")];
const SOURCE_CONNECTIONS: usize = 4;

/// A tool and its seconds, for each call. One call in ten is a query, and the others are searches and cards.
fn calls_of(person: u32, mut http: Http, tables: &[u32], start: Instant) -> Vec<(&'static str, f64)> {
    let mut random = fastrand::Rng::with_seed(person.into());
    let first = start + Duration::from_secs_f64(random.f64());
    let call = |second: u32| {
        let at = tables[random.usize(..tables.len())];
        let (tool, arguments, expected) = match random.u32(..20) {
            0..2 => {
                let sql = format!("SELECT status_code, sum(amount) FROM {} GROUP BY 1", table_name(at));
                ("run_sql", json!({ "sql": sql }), "status_code".to_owned())
            }
            2..11 => ("get_table_card", json!({ "table": table_name(at) }), "status_code".to_owned()),
            _ => {
                let question = format!("What was the {} by region last month?", term(at));
                ("search_tables", json!({ "question": question }), area_and_subject(at).replace(' ', "_"))
            }
        };
        // From when it was due, so that a slow reply cannot hide the wait of the next call.
        let due = first + Duration::from_secs(second.into());
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let reply = http.call(tool, arguments);
        assert!(reply.body.contains(&expected) && !reply.body.contains(r#""isError":true"#), "{reply:?}");
        (tool, due.elapsed().as_secs_f64())
    };
    (0..SECONDS).map(call).collect()
}

fn peak_megabytes(process: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    peak.unwrap().parse::<f64>().unwrap() / 1024.0
}

impl Bench {
    pub fn serve(&self) {
        let database = self.crowded(5);
        let (workspace, tables) = (analyzed(&database.url()), database.recipe.tables.len() as u32);
        add_terms(&workspace, tables);
        let tables_of = ROLES.map(|(role, area)| {
            workspace.ok(&["role", "add", role, "--allow", &format!("{DB}/{area}*")]);
            (0..tables).filter(|at| table_name(*at).starts_with(area)).collect::<Vec<_>>()
        });
        let role_of = |person: u32| person as usize % ROLES.len();
        let tokens: Vec<_> = (0..PEOPLE)
            .map(|person| workspace.add_person(&format!("p{person}"), ROLES[role_of(person)].0))
            .collect();

        let served = workspace.serve(&[]);
        let arrive = |token: &String| {
            let mut http = served.http(token).in_session();
            assert_eq!(http.call("search_tables", json!({ "question": term(0) })).status, 200);
            http
        };
        let clients: Vec<_> = tokens.iter().map(arrive).collect();
        let (start, mut owner, mut connections) = (Instant::now(), database.owner(), 0);
        let calls: Vec<_> = std::thread::scope(|team| {
            let people = (0..).zip(clients).map(|(person, http)| {
                let tables = &tables_of[role_of(person)];
                team.spawn(move || calls_of(person, http, tables, start))
            });
            let people: Vec<_> = people.collect();
            while people.iter().any(|person| !person.is_finished()) {
                let sql = "SELECT 1 FROM pg_stat_activity WHERE usename = 'reader' AND datname = current_database()";
                connections = connections.max(owner.query(sql).len());
                std::thread::sleep(Duration::from_millis(250));
            }
            people.into_iter().flat_map(|person| person.join().unwrap()).collect()
        });

        let row = |what: &str, ours: String| {
            let work =
                format!("Server, {} tables and terms, {PEOPLE} people once a second: {what}", count(tables));
            Row { work, ours, ..Row::default() }
        };
        for tool in ["search_tables", "get_table_card", "run_sql"] {
            let times = calls.iter().filter(|(called, _)| *called == tool).map(|(_, seconds)| *seconds);
            let [median, slow] = [0.5, 0.95].map(|share| percentile(times.clone(), share));
            let result = format!("median {}, {} calls", time(median), count(times.count()));
            let row = Row { result, ..row(&format!("95% of `{tool}`"), time(slow)) };
            if tool == "run_sql" { row } else { row.target("< 20 ms", slow < 0.02) }.print();
        }
        let memory = peak_megabytes(served.process.id());
        row("peak memory", format!("{memory:.0} MB")).target("< 300 MB", memory < 300.0).print();
        row("connections to the source", connections.to_string())
            .target(format!("≤ {SOURCE_CONNECTIONS}"), connections <= SOURCE_CONNECTIONS)
            .print();
    }
}
