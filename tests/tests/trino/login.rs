use serde_json::json;
use tablekeep_domain::{ConnectionOptions, ErrorCode};
use tablekeep_sources::{display_url, parse_url};
use tablekeep_tests::keyring::Keyring;
use tablekeep_tests::servers::{Trino, free_port};
use tablekeep_tests::workspace::{DB, Workspace};

use crate::{open, run};

fn secure(login: &str, host: &str) -> String {
    let (port, certificate) = (Trino::read("tls-port"), Trino::file("certificate.pem"));
    format!(
        "trino://{login}{host}:{port}/tpch/tiny?sslmode=verify-full&sslrootcert={}",
        certificate.display()
    )
}

#[test]
fn a_url_names_catalogs_and_what_cannot_apply_is_refused() {
    let (address, token) =
        parse_url("jdbc:trino://lake.example:443/lake/sales,crm?SSL=true&accessToken=t").unwrap();
    assert_eq!(display_url(&address), "trino://lake.example:443/lake/sales,crm?sslmode=verify-full");
    assert!(token.is_some());
    for (url, words) in [
        ("u:hunter2@localhost/lake?sslmode=disable", "only with TLS"),
        ("u@localhost/lake?sslmode=prefer", "either has TLS or not"),
        ("u@localhost/lake,System", "own catalog"),
        ("u@localhost/lake/information_schema", "own catalog"),
        ("u@localhost/lake/sales/orders", "catalog/schema"),
        ("u@localhost/lake,", "catalog/schema"),
        ("u@localhost,127.0.0.1/lake", "several hosts"),
        ("u@localhost%40other/lake", "name of a host"),
        ("u%0A@localhost/lake", "control character"),
        ("localhost/lake", "no user"),
    ] {
        let error =
            open(&format!("trino://{url}"), &ConnectionOptions::default()).err().expect(url).to_string();
        assert!(error.contains(words) && !error.contains("hunter2"), "{url}: {error}");
    }
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn a_password_or_a_token_logs_in_over_tls() {
    let (password, token) = (Trino::read("password"), Trino::read("token"));
    for login in [format!("secure:{password}@"), format!("secure:{token}@"), format!(":{token}@")] {
        assert_eq!(
            run(&secure(&login, "localhost"), "SELECT current_user").await.unwrap().rows,
            [["secure"]]
        );
    }
    let plain = Trino::url("u", "tpch");
    for (url, code) in [
        (secure("secure:hunter2@", "localhost"), ErrorCode::Authentication),
        (secure("secure@", "localhost"), ErrorCode::Authentication),
        (secure("secure:hunter2@", "127.0.0.1"), ErrorCode::Tls),
        (secure("secure:hunter2@", "localhost").split('&').next().unwrap().into(), ErrorCode::Tls),
        (plain.replace("u@", "u:hunter2@"), ErrorCode::Tls),
        (plain.replace(&Trino::read("port"), &free_port().to_string()), ErrorCode::Unreachable),
        (plain.replace(&Trino::read("port"), &Trino::read("tls-port")), ErrorCode::Unreachable),
        (format!("{plain},missing"), ErrorCode::NotFound),
    ] {
        let error = open(&url, &ConnectionOptions::default()).unwrap().server().await.unwrap_err();
        assert!(error.code == code && error.remedy.is_some(), "{url}: {error:?}");
        assert!(!error.to_string().contains("hunter2"), "{error}");
    }
}

#[test]
#[ignore = "needs scripts/trino"]
fn the_password_is_kept_in_the_keyring() {
    let (mut workspace, keyring, password) = (Workspace::new(), Keyring::start(), Trino::read("password"));
    workspace.use_keyring(&keyring);
    let add = ["connection", "add", DB, &secure("secure@", "localhost"), "--password-stdin"];
    assert_eq!(workspace.run_with_input(&add, &password).code, Some(0));
    assert_eq!(workspace.json(&["check", DB])["verified"], json!(true));
    assert_eq!((workspace.states().len(), keyring.entries()), (8, 1));
    assert!(workspace.files_holding(&password).is_empty());
}

#[tokio::test]
#[ignore = "needs scripts/trino"]
async fn the_time_zone_is_the_clusters_unless_one_is_set() {
    let zoned = async |zone: Option<&str>| {
        let options = ConnectionOptions { time_zone: zone.map(Into::into), ..Default::default() };
        open(&Trino::url("u", "tpch"), &options).unwrap().server().await.map(|server| server.time_zone)
    };
    assert_eq!(zoned(None).await.unwrap(), "Asia/Seoul");
    assert_eq!(zoned(Some("+03:00")).await.unwrap(), "+03:00");
    assert!(zoned(Some("Moon/Base")).await.unwrap_err().message.contains("the connection's time zone"));
}
