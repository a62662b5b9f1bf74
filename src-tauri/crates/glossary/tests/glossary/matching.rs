use caseless::Caseless;
use proptest::prelude::*;
use tablekeep_glossary::{Entry, Glossaries, GlossaryScope, spelling_key};
use unicode_normalization::UnicodeNormalization;

use crate::{entry, seeded, strings};

fn glossary<T: AsRef<str>>(terms: &[T]) -> Glossaries {
    Glossaries::new(terms.iter().map(|term| entry(term.as_ref())).collect(), Vec::new())
}

#[test]
fn the_matching_rules_hold() {
    let cases = [
        ("net revenue", "NET  Revenue", "net revenue"),
        ("순매출", "순 매출", "순매출"),
        ("Straße", "ＳＴＲＡＳＳＥ", "Straße"),
        ("net revenue|revenue", "subnet revenue", "revenue"),
        ("revenue|revenue share", "revenue shareholders", "revenue"),
        ("ARR", "arrears", ""),
        ("매출", "순매출", ""),
        ("순매출", "순매출을", "순매출"),
        ("ARR", "ARR은", "ARR"),
        ("ARR", "ARRㅠㅠ", "ARR"),
        ("revenue|net revenue", "net revenue", "net revenue"),
        ("매출", "매출채권", "매출"),
        ("매출|매출채권", "매출채권", "매출채권"),
        ("active customer", "active customers", "active customer"),
        ("policy|batch|holiday", "policies, batches, holidays", "policy|batch|holiday"),
        ("ARR|net fee|plan", "ARRs, net fees, planes", ""),
        ("sale|sales", "sales", "sales"),
        ("rate|S&P", "rate S&P", "rate|S&P"),
        ("売上", "先月の売上は", "売上"),
        ("revenue", "net_revenue", ""),
        ("cafe", "cafe\u{301}", ""),
        ("가", "\u{1100}\u{1161}\u{11A8}", ""),
        ("각", "\u{1100}\u{1161}\u{11A8}", "각"),
    ];
    for (registered, question, expected) in cases {
        let glossary = glossary(&registered.split('|').collect::<Vec<_>>());
        let found: Vec<_> = glossary.mentions(question).map(|found| found.entry.term.as_str()).collect();
        assert_eq!(found.join("|"), expected, "{question}");
    }
}

#[test]
fn a_curly_apostrophe_is_a_straight_one() {
    assert_eq!(glossary(&["customer's LTV"]).load("each customer’s LTV", 10).entries.len(), 1);
}

#[test]
fn entries_load_once_in_order_of_mention_up_to_the_cap() {
    let net = Entry { synonyms: strings(&["NS"]), misheard: strings(&["nut"]), ..entry("net") };
    let glossaries = Glossaries::new(vec![entry("tax"), net], vec![entry("TAX"), entry("mine"), entry("x")]);
    let loaded = glossaries.load("nut mine NS net tax x x", 3);
    let found: Vec<_> = loaded.entries.iter().map(|found| (found.entry.term.as_str(), found.scope)).collect();
    assert_eq!(
        found,
        [
            ("mine", GlossaryScope::Personal),
            ("net", GlossaryScope::Organization),
            ("tax", GlossaryScope::Organization)
        ]
    );
    assert_eq!((loaded.dropped, loaded.entries[1].range.clone()), (1, 9..11));
}

fn normal(text: &str) -> String {
    text.nfkc().default_case_fold().nfkc().collect()
}

fn is_hangul(c: char) -> bool {
    ('가'..='힣').contains(&c)
}

fn one_word(a: char, b: char) -> bool {
    let is_latin = |c: char| c.is_ascii_alphanumeric() || c == 'é';
    is_latin(a) && is_latin(b) || is_hangul(a) && is_hangul(b)
}

/// The plural of the term's last word, with what comes before it.
fn plural(term: &str) -> Option<(String, usize)> {
    let word: Vec<_> = term.trim_end().chars().rev().take_while(|&c| one_word(c, 'a')).collect();
    if word.iter().filter(|c| c.is_alphabetic()).count() < 4 || !word[0].is_ascii_alphabetic() {
        return None;
    }
    let key = term.replace(' ', "");
    let (stem, ending) = match word[0] {
        's' | 'x' => (&key[..], "es"),
        'y' if !"aeiou".contains(word[1]) => (&key[..key.len() - 1], "ies"),
        _ => (&key[..], "s"),
    };
    Some((format!("{stem}{ending}"), ending.len()))
}

/// Tries every stretch of the question, longest first, against every term.
fn reference(terms: &[String], question: &str) -> Vec<(String, String)> {
    let text: Vec<char> = normal(question).chars().collect();
    let key = |term: &str| normal(term).replace(' ', "");
    let is_boundary = |at: usize| at == 0 || at == text.len() || !one_word(text[at - 1], text[at]);
    let (mut start, mut found) = (0, Vec::new());
    while start < text.len() {
        let longest = (start + 1..=text.len()).rev().find_map(|end| {
            let stretch: String = text[start..end].iter().collect();
            if stretch.trim() != stretch
                || !is_boundary(start)
                || !(is_boundary(end) || is_hangul(text[end - 1]))
            {
                return None;
            }
            let squeezed = stretch.replace(' ', "");
            let is_plural = |term: &&String| {
                terms.iter().find(|first| key(first) == key(term)) == Some(term)
                    && plural(&normal(term)).is_some_and(|(form, ending)| {
                        form == squeezed && !text[end - ending - 1..end].contains(&' ')
                    })
            };
            let term =
                terms.iter().find(|term| key(term) == squeezed).or_else(|| terms.iter().find(is_plural))?;
            Some((end, (term.clone(), stretch)))
        });
        start = longest.as_ref().map_or(start + 1, |(end, _)| *end);
        found.extend(longest.map(|(_, mention)| mention));
    }
    found
}

fn phrase(most: usize) -> impl Strategy<Value = String> {
    let pieces = "net|NET|ｎｅｔ|sale|s|es|cit|city|ies|box|ß|é|e|3|매|매출|을|가|각|売|の|-| | | |\u{3000}";
    let piece = (prop::sample::select(pieces.split('|').collect::<Vec<_>>()), any::<bool>())
        .prop_map(|(piece, decomposed)| if decomposed { piece.nfd().collect() } else { piece.to_owned() });
    prop::collection::vec(piece, 1..=most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn the_matcher_equals_the_reference(
        terms in prop::collection::vec(phrase(2), 1..10),
        parts in prop::collection::vec((any::<prop::sample::Index>(), "( |s |es |ies |)", phrase(1)), 1..4),
    ) {
        let question: String = parts.iter().map(|(at, end, noise)| format!("{}{end}{noise}", at.get(&terms))).collect();
        let glossary = glossary(&terms);
        let found: Vec<_> = (glossary.mentions(&question))
            .map(|found| (found.entry.term.clone(), normal(&question[found.range])))
            .collect();
        prop_assert_eq!(found, reference(&terms, &question));
    }

    #[test]
    fn any_text_splits_into_segments(
        terms in prop::collection::vec("(?s)(.|[a ㈜ﬁ¨ㄱㅏ\u{301}\u{345}ﾞｶ]){0,4}", 1..5),
        noise in any::<String>(),
    ) {
        let question = format!("{}{noise}{}", terms.join(" "), terms.concat());
        let segments = glossary(&terms).segments(&question);
        prop_assert_eq!(segments.iter().map(|segment| segment.text.as_str()).collect::<String>(), question.clone());
        prop_assert_eq!(spelling_key(&question.nfd().collect::<String>()), spelling_key(&question));
    }
}
