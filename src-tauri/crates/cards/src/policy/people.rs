//! People's names, by value. One value cannot be told from a brand or a title, but a column of them can.

use crate::names::among;
use crate::values::Profile;

/// Two or more words of letters, or a Korean name's three syllables or so.
pub fn is_written_as_name(value: &str) -> bool {
    is_hangul(value, 2..=4)
        || value.contains(' ') && value.chars().all(|c| c.is_alphabetic() || " .,'-&/".contains(c))
}

/// Whether enough of the values start with a common given name, or with a common Korean family name.
pub fn holds_names(profile: &Profile) -> bool {
    let count = |test: fn(&str) -> bool| profile.probe().filter(|(value, _)| test(value)).count();
    let (all, given) = (count(|_| true), count(starts_with_given_name));
    let korean = count(|value| {
        is_hangul(value, 3..=3)
            && value.starts_with(|c| "김이박최정강조윤장임한오서신권황안송류홍".contains(c))
    });
    // Most of those syllables begin ordinary words too; these two seldom do.
    let has_kim_or_park = count(|value| value.starts_with(['김', '박'])) > 0;
    given >= 2 && given * 4 >= all || korean >= 3 && korean * 10 >= all * 7 && has_kim_or_park
}

/// Only by the family names that seldom begin an ordinary word.
pub fn is_korean_name(value: &str) -> bool {
    is_hangul(value, 3..=3) && value.starts_with(['김', '박'])
}

fn is_hangul(value: &str, syllables: std::ops::RangeInclusive<usize>) -> bool {
    value.chars().all(|c| ('가'..='힣').contains(&c)) && syllables.contains(&value.chars().count())
}

fn starts_with_given_name(value: &str) -> bool {
    let Some((given, rest)) = value.split_once(' ') else { return false };
    is_written_as_name(value) && rest.split(' ').count() <= 2 && is_given_name(given)
}

pub fn is_given_name(given: &str) -> bool {
    among!(
        given.to_lowercase(),
        "aaron adam ahmed alan alex alexander ali alice amanda amy ana andrea andrew angela ann anna anthony \
             ashley barbara ben benjamin betty bob brandon brenda brian carlos carol carolyn catherine charles \
             charlotte chris christine christopher cynthia daniel david deborah dennis diana diane donald donna \
             dorothy douglas edward elena elizabeth emily emma eric eva fatima frank gary george grace gregory \
             hannah hans heather helen henry isabella jack jacob james jane janet jason jean jeffrey jennifer \
             jeremy jerry jessica joe john jonathan jorge jose joseph joshua juan julia julie justin karen kate \
             katherine kathleen kelly kenneth kevin kimberly larry laura lauren liam linda lisa lucas luis \
             margaret maria marie mark martha martin mary matthew megan melissa michael michelle mike mohammed \
             muhammad nancy nathan nicholas nicole noah oliver olivia omar pamela patricia patrick paul peter \
             pierre priya rachel raj raymond rebecca richard robert ronald ruth ryan sam samantha samuel sandra \
             sara sarah scott sharon shirley sofia sophia stephanie stephen steve steven susan thomas timothy \
             tom tyler victoria wei william yuki"
    )
}

#[cfg(test)]
mod tests {
    use tablekeep_sources::Cells;

    use super::*;

    #[test]
    fn a_column_of_names_is_told_from_one_of_things() {
        let holds = |values: &str| holds_names(&Profile::of(&values.split('|').map(Some).collect::<Cells>()));
        assert!(holds("Maria Okafor|Tendai Moyo|JOHN Q. PUBLIC"));
        assert!(holds("김민준|이서연|박지훈"));
        assert!(!holds("Mary Jane|Desert Boot|Penny Loafer"));
        assert!(!holds("정상품|임시품|신상품"));
    }
}
