//! Personal and secret values, by their own form.

use std::borrow::Cow;
use std::net::{Ipv4Addr, Ipv6Addr};

use super::fields::assignments;
use super::names::names_secret;
use super::numbers::sensitive_number;
use super::pattern::stands_for_others;
use crate::names::among;
use crate::values::Profile;

/// Below the length at which a sample cuts text, so that a cut value and a whole one screen alike.
const LONG_TEXT_CHARS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sensitive {
    Email,
    Phone,
    Card,
    NationalId,
    BankAccount,
    Street,
    IpAddress,
    Token,
    /// Hexadecimal digests, which serve as surrogate keys too.
    Hash,
    LongText,
}

impl Sensitive {
    fn placeholder(self) -> &'static str {
        match self {
            Self::Email => "[email address]",
            Self::Phone => "[phone number]",
            Self::Card => "[card number]",
            Self::NationalId => "[national id number]",
            Self::BankAccount => "[bank account number]",
            Self::Street => "[street address]",
            Self::IpAddress => "[IP address]",
            Self::Token => "[password or token]",
            Self::Hash => "[hash]",
            Self::LongText => "[long text]",
        }
    }

    pub fn shape(self) -> &'static str {
        self.placeholder().trim_matches(['[', ']'])
    }
}

/// The value, or a fixed placeholder if it is long or holds something that looks personal or secret.
pub fn screen_value(value: &str) -> Cow<'_, str> {
    Cow::Borrowed(sensitive(value).map_or(value, |found| found.placeholder()))
}

/// Whether stored text stands for a value, and is none.
pub fn is_placeholder(text: &str) -> bool {
    use Sensitive::{BankAccount, Card, Email, Hash, IpAddress, LongText, NationalId, Phone, Street, Token};
    let all = [Email, Phone, Card, NationalId, BankAccount, Street, IpAddress, Token, Hash, LongText];
    stands_for_others(text) || all.iter().any(|kind| kind.placeholder() == text)
}

/// What a column holds, when sensitive values are its habit rather than strays: 30% of the rows, or most of the
/// distinct values beside a filler such as "n/a".
pub fn habit(profile: &Profile) -> Option<Sensitive> {
    let mut found: Vec<_> =
        profile.probe().filter_map(|(value, count)| Some((sensitive(value)?, count))).collect();
    let rows: u32 = profile.probe().map(|(_, count)| count).sum();
    let by_rows = found.iter().map(|(_, count)| count).sum::<u32>() * 10 >= rows * 3;
    let by_values = found.len() >= 5 && found.len() * 2 > profile.probe().count();
    found.sort_unstable();
    let commonest = found.chunk_by(|a, b| a.0 == b.0).max_by_key(|same| same.len())?;
    (by_rows || by_values).then_some(commonest[0].0)
}

pub fn sensitive(value: &str) -> Option<Sensitive> {
    if value.len() < 6 {
        return None;
    }
    if value.len() > LONG_TEXT_CHARS && value.chars().nth(LONG_TEXT_CHARS).is_some() {
        return Some(Sensitive::LongText);
    }
    let has_sign = value.bytes().any(|byte| matches!(byte, b'@' | b'=' | b':' | b'>' | b';' | b'.'));
    if has_sign && holds_email(value) {
        return Some(Sensitive::Email);
    }
    if has_sign && assignments(value, |name, _| names_secret(name)).next().is_some() {
        return Some(Sensitive::Token);
    }
    if has_sign && is_ip_address(value) {
        return Some(Sensitive::IpAddress);
    }
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let mut words = value.split([' ', '=', '"', ',']).filter(|word| word.len() >= 16);
    (value.len() >= 16)
        .then(|| words.find_map(secret))
        .flatten()
        .or_else(|| value.starts_with("-----BEGIN ").then_some(Sensitive::Token))
        .or_else(|| (digits >= 8).then(|| sensitive_number(value)).flatten())
        .or_else(|| (digits > 0 && is_street(value)).then_some(Sensitive::Street))
}

fn is_ip_address(value: &str) -> bool {
    let host = value.split('/').next().unwrap_or_default();
    // A version such as 4.2.0.1 has the same form, with smaller numbers.
    let is_host =
        |[first, b, c, last]: [u8; 4]| first >= 10 && last > 0 && first.max(b).max(c).max(last) >= 32;
    host.parse::<Ipv4Addr>().is_ok_and(|address| is_host(address.octets()))
        || host.parse::<Ipv6Addr>().is_ok()
}

fn holds_email(value: &str) -> bool {
    value.match_indices('@').any(|(at, _)| {
        let mut after = value[at + 1..].split(|c: char| !c.is_alphanumeric() && c != '.' && c != '-');
        let domain = after.next().unwrap_or_default().trim_end_matches('.');
        value[..at].ends_with(|c: char| !c.is_whitespace())
            && domain.rsplit_once('.').is_some_and(|(host, top)| {
                !host.is_empty()
                    && top.len() >= 2
                    && top.chars().all(char::is_alphabetic)
                    && !among!(top, "png jpg jpeg svg webp")
            })
    })
}

fn secret(word: &str) -> Option<Sensitive> {
    const PREFIXES: [&str; 30] = [
        "$2a$",
        "$2b$",
        "$2y$",
        "$argon2",
        "$1$",
        "$5$",
        "$6$",
        "$y$",
        "$P$",
        "$scrypt",
        "$pbkdf2",
        "pbkdf2",
        "scrypt:",
        "{SSHA",
        "{bcrypt}",
        "SCRAM-SHA",
        "eyJ",
        "sk_live_",
        "sk_test_",
        "ghp_",
        "xoxb-",
        "AKIA",
        "sk-proj-",
        "sk-ant-",
        "rk_live_",
        "whsec_",
        "github_pat_",
        "glpat-",
        "xoxp-",
        "AIza",
    ];
    let has_login = |(_, rest): (&str, &str)| {
        rest.split_once('@').is_some_and(|(login, _)| login.contains(':') && !login.contains('/'))
    };
    if PREFIXES.iter().any(|prefix| word.starts_with(prefix)) || word.split_once("://").is_some_and(has_login)
    {
        return Some(Sensitive::Token);
    }
    // Bytes are shown in hexadecimal, after 0x.
    let bytes = word.trim_start_matches('*').trim_start_matches("0x").as_bytes();
    if bytes.len() >= 32 && bytes.iter().all(u8::is_ascii_hexdigit) && !bytes.iter().all(u8::is_ascii_digit) {
        return Some(Sensitive::Hash);
    }
    is_random(bytes).then_some(Sensitive::Token)
}

/// Random text switches between capitals, small letters and digits far more often than any name does.
fn is_random(bytes: &[u8]) -> bool {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let has = |test: fn(&u8) -> bool| bytes.iter().any(test);
    bytes.len() >= 24
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(byte))
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_digit)
        && bytes.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count() * 20 >= bytes.len() * 9
}

fn is_street(value: &str) -> bool {
    let words = || value.split([' ', ',']).filter(|word| !word.is_empty());
    let is_house = |word: &str| {
        let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        (1..=6).contains(&number.len())
            && word.len() - number.len() <= 1
            && number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
    };
    // In ASCII, the house number comes first and two words follow it.
    let is_too_short = value.is_ascii() && value.bytes().filter(|byte| b" ,".contains(byte)).count() < 2;
    if is_too_short || !value.contains(' ') || !words().any(is_house) {
        return false;
    }
    let in_english = words().skip_while(|word| !is_house(word)).skip(2).take(4).any(|word| {
        among!(
            word.trim_end_matches('.').to_lowercase(),
            "street st avenue ave road rd boulevard blvd lane ln drive dr way court ct place parkway terrace"
        )
    });
    // "1 TB Hard Drive" and "2 Port Flash Drive" are products.
    let is_hardware = || words().any(|word| among!(word.to_lowercase(), "gb tb usb hard flash disk wheel"));
    let in_korean = || {
        words().any(|word| word.ends_with(['시', '구', '군']))
            && words().zip(words().skip(1)).any(|(road, house)| {
                road.ends_with(['로', '길', '동', '리']) && house.starts_with(|c: char| c.is_ascii_digit())
            })
    };
    in_english && !is_hardware() || in_korean()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn personal_and_secret_values_become_placeholders() {
        for (placeholder, values) in [
            ("[email address]", "a.b@example.com|write to kim@example.co.kr.|{x@example.org}"),
            ("[phone number]", "010-1234-5678|01012345678|+44 20 7946 0958|(212) 555-0142|call 212-555-0142"),
            ("[card number]", "4111111111111111|4111 1111 1111 1111|3782-822463-10005"),
            ("[national id number]", "078-05-1120|900101-1234567|9001011234568"),
            ("[bank account number]", "DE89370400440532013000|GB82 WEST 1234 5698 7654 32"),
            ("[street address]", "221B Baker Street|12 Elm St., Springfield|서울시 강남구 테헤란로 152"),
            (
                "[password or token]",
                "$2b$12$abcdefghijklmnopqrstuv|q7Xk2LmP9zRt4VbN8cWy3HsD|db://u:pw@localhost/x|Host=h;Pwd=abc;",
            ),
            ("[IP address]", "203.0.113.7|192.168.1.20/32|2001:db8::1"),
            ("[hash]", "0x9A1B2C3D4E5F6A7B8C9D0E1F2A3B4C5D|5f4dcc3b5aa765d61d8327deb882cf99"),
        ] {
            for value in values.split('|') {
                assert_eq!(screen_value(value), placeholder, "{value}");
            }
        }
        assert_eq!(screen_value(&"가".repeat(121)), "[long text]");
    }

    #[test]
    fn dates_order_numbers_and_barcodes_stay() {
        let values = "2024-01-15|20240115|2024-01-15 10:30:00+09|01-02-2024|20240115103000|ORD-2024-000123|\
            PO-100-200-3000|8801234567893|4006381333931|012345678905|978-3-16-148410-0|1234567.89|+12345678.90|\
            550e8400-e29b-41d4-a716-446655440000|logo@2x.png|1 TB Hard Drive|10.0.19045.2006|\
            CustomerOrderReport2024Final|0.4111111111111111|2024-0001-0042|4.2.0.1|mode=fast|10:30:00";
        for value in values.split('|') {
            assert_eq!(screen_value(value), value);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn screening_twice_changes_nothing(value in "[0-9 ()+.@a가-]{0,40}|\\PC{0,140}") {
            let once = screen_value(&value);
            prop_assert_eq!(screen_value(&once), &*once);
        }
    }
}
