use secrecy::ExposeSecret;
use tablekeep_sources::{display_url, parse_url};

#[test]
fn pasted_forms_are_read_and_print_back() {
    for (typed, printed, password) in [
        (" \"postgresql://u:p%40ss@db/shop\"\n", "postgres://u@db:5432/shop", Some("p@ss")),
        ("postgres://u:p@s/s#@db/shop", "postgres://u@db:5432/shop", Some("p@s/s#")),
        ("jdbc:mariadb://db:3307/shop?user=u&password=pw", "mysql://u@db:3307/shop", Some("pw")),
        ("jdbc:postgresql://db/shop?user=a@b&password=p@w", "postgres://a%40b@db:5432/shop", Some("p@w")),
        (
            "mysql://u@[::1]/가?ssl-mode=VERIFY_IDENTITY",
            "mysql://u@[::1]:3306/%EA%B0%80?sslmode=verify-full",
            None,
        ),
        ("postgres://u@/shop?host=/run/pg", "postgres://u@%2Frun%2Fpg:5432/shop", None),
        ("postgres://u@h/d?sslrootcert=/a%20b.pem", "postgres://u@h:5432/d?sslrootcert=/a%20b.pem", None),
        ("sqlite:///data/a%20b.db", "sqlite:/data/a b.db", None),
        ("/data/100%.db", "sqlite:/data/100%.db", None),
    ] {
        let (address, secret) = parse_url(typed).unwrap();
        assert_eq!(
            (display_url(&address).as_str(), secret.as_ref().map(|s| s.expose_secret())),
            (printed, password)
        );
        assert_eq!(parse_url(printed).unwrap().0, address);
    }
    assert!(parse_url("shop.db").unwrap().0.database.starts_with('/'));
}

#[test]
fn a_malformed_url_is_refused_without_its_password() {
    let urls = "postgres://u:hunter2@h:x/d oracle://u:hunter2@h/d postgres://u:hunter2?x@h/d u:hunter2@h/d \
                mysql://u:hunter2@h postgres://u:hunter2@h/d?sslmode=maybe";
    for url in urls.split(' ').chain([""]) {
        let error = parse_url(url).unwrap_err();
        assert!(error.remedy.is_some() && !error.to_string().contains("hunter2"), "{error}");
    }
}
