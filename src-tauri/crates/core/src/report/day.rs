//! A day as people type it.

use jiff::civil::Date;
use tablekeep_domain::{Error, Result};

/// The year comes first, since 01/02/2027 is another day in another country.
pub(super) fn typed_day(typed: &str) -> Result<Date> {
    let typed = typed.trim();
    if let Ok(day) = typed.parse() {
        return Ok(day);
    }
    let parts: Vec<_> = typed.split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()).collect();
    let month_and_day = || match parts[..] {
        [year, month, day] if year.len() == 4 => {
            Some((Date::new(year.parse().ok()?, month.parse().ok()?, 1).ok()?, day.parse().ok()?))
        }
        _ => None,
    };
    let (month, day) = month_and_day().ok_or_else(|| {
        Error::invalid(format!("\"{typed}\" is not a day."))
            .remedy("Write the year, the month and the day, as in 2027-01-31.")
    })?;
    month.with().day(day).build().map_err(|_| {
        let (name, days) = (month.strftime("%B %Y"), month.days_in_month());
        Error::invalid(format!("There is no {typed}: {name} has {days} days."))
    })
}

#[cfg(test)]
mod tests {
    use super::typed_day;

    #[test]
    fn a_day_is_read_as_typed_or_refused_in_plain_words() {
        for typed in ["2027-02-03", " 2027-2-3 ", "2027/02/03", "2027. 2. 3.", "20270203"] {
            assert_eq!(typed_day(typed).unwrap().to_string(), "2027-02-03", "{typed}");
        }
        let refusal = |typed| typed_day(typed).unwrap_err().message;
        assert_eq!(refusal("2027-02-30"), "There is no 2027-02-30: February 2027 has 28 days.");
        for typed in ["03/02/2027", "27-02-03", "2027-13-01", "soon"] {
            assert_eq!(refusal(typed), format!("\"{typed}\" is not a day."));
        }
    }
}
