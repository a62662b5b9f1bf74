//! The real cluster behind a gateway that misbehaves.

use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::json;
use tablekeep_domain::{ConnectionOptions, ErrorCode};
use tablekeep_tests::servers::{Trino, wait_until};
use tiny_http::{Header, Response};

use crate::{open, run};

/// A status and a header to answer with, in place of the cluster.
type Fault = Option<(u16, String)>;

struct Gateway {
    server: Arc<tiny_http::Server>,
    user: String,
}

impl Gateway {
    /// The script gets each request's number and path. Pages name `next` as the place of the next one.
    fn start(next: Option<String>, script: impl Fn(usize, &str) -> Fault + Send + Sync + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let (own, cluster) = (Arc::clone(&server), format!("127.0.0.1:{}", Trino::read("port")));
        std::thread::spawn(move || {
            let (runtime, next) =
                (tokio::runtime::Runtime::new().unwrap(), next.unwrap_or(own.server_addr().to_string()));
            for (number, mut request) in own.incoming_requests().enumerate() {
                if let Some((status, header)) = script(number, request.url()) {
                    let _ = request
                        .respond(Response::empty(status).with_header(header.parse::<Header>().unwrap()));
                    continue;
                }
                let (method, mut body) = (request.method().as_str().parse().unwrap(), Vec::new());
                request.as_reader().read_to_end(&mut body).unwrap();
                let mut passed =
                    Trino::http().request(method, format!("http://{cluster}{}", request.url())).body(body);
                for header in
                    request.headers().iter().filter(|header| header.to_string().starts_with("x-trino"))
                {
                    passed = passed.header(header.field.to_string(), header.value.as_str());
                }
                let answer = runtime.block_on(async { passed.send().await }).unwrap();
                let (status, name) = (answer.status().as_u16(), "x-trino-started-transaction-id");
                let started =
                    answer.headers().get(name).map(|id| Header::from_bytes(name, id.as_bytes()).unwrap());
                let page = runtime.block_on(answer.text()).unwrap().replace(&cluster, &next);
                let response = Response::from_string(page).with_status_code(status);
                let _ = request.respond(started.into_iter().fold(response, Response::with_header));
            }
        });
        Self { server, user: Trino::new_name("reader") }
    }

    fn url(&self) -> String {
        format!("trino://{}@{}/tpch/tiny", self.user, self.server.server_addr())
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn status(code: u16) -> Fault {
    Some((code, "Retry-After: 0".into()))
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn every_page_arrives_once_though_every_other_request_must_be_repeated() {
    let paths = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&paths);
    let gateway = Gateway::start(None, move |number, path| {
        seen.lock().unwrap().push(path.to_owned());
        if number % 2 == 0 { status([503, 429, 502, 504, 200][number / 2 % 5]) } else { None }
    });
    let sql = "SELECT l_orderkey * 10 + l_linenumber, rpad(l_comment, 100, '.') FROM lineitem";
    let result = run(&gateway.url(), sql).await.unwrap();
    let keys: std::collections::HashSet<_> = result.rows.iter().map(|row| row[0].as_i64().unwrap()).collect();
    assert_eq!((result.rows.len(), keys.len(), result.truncated), (60_175, 60_175, false));
    assert!(paths.lock().unwrap().iter().any(|path| path.contains("executing") && path.ends_with("/3")));
    let sent: Vec<_> = Trino::history(&gateway.user).into_iter().map(|(_, sql)| sql).collect();
    assert_eq!(sent, ["START TRANSACTION READ ONLY", sql, "ROLLBACK"]);
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn a_lost_page_is_an_error_and_stops_the_query() {
    let faults = AtomicUsize::new(0);
    let gateway = Gateway::start(None, move |_, path| {
        let is_due =
            path.contains("executing") && path.ends_with("/2") && faults.fetch_add(1, Ordering::Relaxed) == 0;
        if is_due { status(500) } else { None }
    });
    let error = run(&gateway.url(), "SELECT * FROM tpch.sf100.lineitem").await.unwrap_err();
    assert_eq!(error.code, ErrorCode::Unreachable, "{error}");
    wait_until("it stops", || Trino::history(&gateway.user).iter().all(|(state, _)| state != "RUNNING"));
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn a_gateway_that_stays_busy_or_silent_is_given_up() {
    let (gateway, silent) =
        (Gateway::start(None, |_, _| status(503)), TcpListener::bind("127.0.0.1:0").unwrap());
    let impatient = ConnectionOptions { connect_timeout_seconds: 1, ..Default::default() };
    for url in [gateway.url(), format!("trino://u@{}/tpch", silent.local_addr().unwrap())] {
        assert_eq!(open(&url, &impatient).unwrap().list().await.unwrap_err().code, ErrorCode::Unreachable);
    }
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn no_request_goes_where_a_page_or_a_redirect_points() {
    let elsewhere = TcpListener::bind("127.0.0.1:0").unwrap();
    let place = elsewhere.local_addr().unwrap().to_string();
    let pointing = Gateway::start(Some(place.clone()), |_, _| None);
    assert_eq!(run(&pointing.url(), "SELECT count(*) FROM nation").await.unwrap().rows, [[25]]);
    let redirecting =
        Gateway::start(None, move |_, path| Some((307, format!("Location: http://{place}{path}"))));
    assert!(run(&redirecting.url(), "SELECT 1").await.unwrap_err().message.contains("redirects"));
    elsewhere.set_nonblocking(true).unwrap();
    assert!(elsewhere.accept().is_err());
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn values_are_exact_and_nested_ones_keep_their_names() {
    let sql = "SELECT DECIMAL '12345678901234567890.123', 0.1e0 + 0.2e0, nan(), X'FF00', false, \
        TIMESTAMP '2024-01-02 03:04:05.123456789', \
        CAST(ROW(9007199254740993, ARRAY[ROW('a\"')], MAP(ARRAY[1], ARRAY[JSON '[2]'])) \
          AS ROW(id bigint, tags array(ROW(name varchar)), parts map(integer, json))) \
        FROM nation WHERE n_name <> 'it''s' LIMIT 1 OFFSET 2";
    let nested = r#"{"id":9007199254740993,"tags":[{"name":"a\""}],"parts":{"1":[2]}}"#;
    assert_eq!(
        json!(run(&Trino::url("u", "tpch/tiny"), sql).await.unwrap().rows),
        json!([[
            "12345678901234567890.123",
            0.1 + 0.2,
            "NaN",
            "0xFF00",
            false,
            "2024-01-02 03:04:05.123456789",
            nested
        ]])
    );
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn a_runaway_join_is_refused_by_the_plan() {
    let url = Trino::url("u", "tpch/tiny");
    let error = run(&url, "SELECT sum(a.l_tax * b.l_tax) FROM lineitem a, lineitem b").await.unwrap_err();
    assert!(error.code == ErrorCode::Refused && error.message.contains("3.6 billion"), "{error}");
    assert_eq!(run(&url, "SELECT a.l_tax FROM lineitem a, lineitem b LIMIT 2").await.unwrap().rows.len(), 2);
}
