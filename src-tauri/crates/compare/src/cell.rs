//! What a value means, however an engine or a query wrote it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// A leading zero makes it a code, such as `007`.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^([-+]?)[$€£¥₩]?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+|)(?:\.([0-9]+))?%?$")
});

static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
    let time =
        r"[ T]([0-9]{2}:[0-9]{2})(?::([0-9]{2})(?:\.([0-9]+))?)? ?(Z|UTC|[-+][0-9]{2}(?::?[0-9]{2})?)?";
    pattern(&format!("^([0-9]{{4}}-(?:0[1-9]|1[0-2]))(?:-([0-9]{{2}})(?:{time})?)?$"))
});

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub(crate) struct Number {
    pub value: f64,
    /// Every digit, with no zero to spare. A float cannot tell two long ids apart.
    pub digits: String,
    /// How many decimals are written.
    pub places: i32,
    pub is_float: bool,
}

impl Number {
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(yes) => Self::parse(if *yes { "1" } else { "0" }),
            Value::Number(number) if number.is_f64() => {
                Some(Self { is_float: true, ..Self::parse(&number.as_f64()?.to_string())? })
            }
            Value::Number(number) => Self::parse(&number.to_string()),
            Value::String(text) => Self::parse(text.trim()),
            _ => None,
        }
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let parts = NUMBER.captures(text)?;
        let (whole, decimals) = (parts[2].replace(',', ""), parts.get(3).map_or("", |part| part.as_str()));
        if whole.is_empty() && decimals.is_empty() {
            return None;
        }
        let size = format!("{whole:0>1}.{}", decimals.trim_end_matches('0'));
        let digits = if &parts[1] == "-" && size != "0." { format!("-{size}") } else { size };
        let value = digits.parse().ok().filter(|value: &f64| value.is_finite())?;
        Some(Self { value, digits, places: i32::try_from(decimals.len()).ok()?, is_float: false })
    }
}

/// A month is its first day, and a day its midnight.
pub(crate) struct Moment {
    pub on_the_clock: String,
    /// As in `+0900`.
    pub offset: Option<String>,
}

impl Moment {
    pub(crate) fn of(value: &Value) -> Option<Self> {
        let parts = MOMENT.captures(value.as_str()?.trim())?;
        let part = |place: usize, unwritten| parts.get(place).map_or(unwritten, |part| part.as_str());
        let (day, minute, second) = (part(2, "01"), part(3, "00:00"), part(4, "00"));
        let offset = parts.get(6).map(|offset| match offset.as_str() {
            "Z" | "UTC" => "+0000".to_owned(),
            signed => format!("{:0<5}", signed.replace(':', "")),
        });
        let fraction = part(5, "").trim_end_matches('0');
        Some(Self { on_the_clock: format!("{}-{day} {minute}:{second}.{fraction}", &parts[1]), offset })
    }
}
