//! Finds the index's terms that each word of a question may stand for.

use tablekeep_domain::{is_syllabic, spellings_of, split_words};

use crate::index::{Index, Term};
use crate::meanings::meanings_of;
use crate::weights::*;
use crate::words::{is_function_word, is_operation_word, name_stem, stem, syllable_pairs, without_particle};

/// Words after these are ignored, which bounds the time of a search.
const MOST_WORDS: usize = 64;
const LONGEST_WORD: usize = 64;
/// A shorter one is inside too many others by chance.
const SHORTEST_INNER_WORD: usize = 4;
const SHORTEST_CONTRACTION: usize = 5;
/// In syllables, of the nouns that are listed.
const LONGEST_NOUN: usize = 7;

/// One word or phrase of the question.
pub struct Clue {
    text: String,
    pub weight: f32,
    /// Each with how surely it is the same word.
    pub terms: Vec<(Term, f32)>,
}

impl Index {
    pub(crate) fn clues(&self, question: &str) -> Vec<Clue> {
        let (function_words, words) = words_of(question);
        let mut clues: Vec<Clue> = Vec::new();
        let mut add = |text: &str, weight: f32, terms: Vec<(Term, f32)>| {
            match clues.iter_mut().find(|clue| clue.text == text) {
                Some(clue) => clue.terms.extend(terms),
                None => clues.push(Clue { text: text.to_owned(), weight, terms }),
            };
        };
        for (at, (word, weight)) in words.iter().enumerate() {
            if is_syllabic(word) {
                syllable_clues(word).for_each(|(part, weight)| add(part, weight, self.translated(part)));
                let nouns = long_parts(word).map(|part| (part, self.translated(part)));
                nouns.filter(|(_, terms)| !terms.is_empty()).for_each(|(noun, terms)| add(noun, 1.0, terms));
                continue;
            }
            let root = stem(word);
            add(&root, *weight, self.related(word, &root));
            let synonyms = meanings_of(&root).iter().filter_map(|other| self.vocabulary.term(&stem(other)));
            add(&root, *weight, synonyms.map(|term| (term, SYNONYM)).collect());
            let Some(previous) = at.checked_sub(1).map(|at| &words[at].0) else { continue };
            let previous_root = stem(previous);
            let run_together = self.exactly(&stem(&format!("{previous}{word}")));
            add(&previous_root, 1.0, run_together.clone());
            add(&root, 1.0, run_together);
            if let (Some(a), Some(b)) = (self.vocabulary.term(&previous_root), self.vocabulary.term(&root))
                && let Some(phrase) = self.phrase(a, b)
            {
                add(&format!("#{phrase}"), PHRASE, vec![(phrase, 1.0)]);
            }
        }
        for word in function_words.iter().chain(words.iter().map(|(word, _)| word)) {
            let name = self.vocabulary.term(&name_stem(word));
            add(&stem(word), 1.0, name.map(|term| (term, FUNCTION_WORD)).into_iter().collect());
        }
        clues.retain(|clue| !clue.terms.is_empty());
        clues
    }

    fn exactly(&self, stem: &str) -> Vec<(Term, f32)> {
        self.vocabulary.term(stem).map(|term| (term, 1.0)).into_iter().collect()
    }

    /// A Korean noun itself, and its English in any spelling.
    fn translated(&self, noun: &str) -> Vec<(Term, f32)> {
        let mut terms = self.spelled(noun, noun, SYNONYM);
        for english in meanings_of(noun) {
            let related = self.related(english, &stem(english));
            terms.extend(related.into_iter().map(|(term, sureness)| (term, sureness * SYNONYM)));
        }
        terms
    }

    /// The word itself, and its listed abbreviations and translations, alone or inside a longer name.
    fn spelled(&self, word: &str, root: &str, sureness: f32) -> Vec<(Term, f32)> {
        let listed = [word, word.strip_suffix('s').unwrap_or(root), root]
            .into_iter()
            .find(|form| spellings_of(form).next().is_some());
        let mut terms = self.exactly(root);
        for other in listed.into_iter().flat_map(spellings_of) {
            terms.extend(self.vocabulary.term(&stem(other)).map(|term| (term, sureness)));
            if other.is_ascii() && other.len() >= SHORTEST_INNER_WORD {
                terms.extend(self.vocabulary.holding(other).map(|(term, ..)| (term, sureness)));
            }
        }
        terms
    }

    fn related(&self, word: &str, root: &str) -> Vec<(Term, f32)> {
        let mut terms = self.spelled(word, root, ABBREVIATED);
        if !word.is_ascii() || !word.starts_with(char::is_alphabetic) {
            return terms;
        }
        // The stemmer turns `country` into `countri`, which `countrycode` does not hold.
        let inner = root.strip_suffix('i').unwrap_or(root);
        if inner.len() >= SHORTEST_INNER_WORD {
            for (term, before, after) in self.vocabulary.holding(inner) {
                if self.is_compound(word, inner, before, after) {
                    terms.push((term, COMPOUND));
                } else if before.len() != 1 || after.is_empty() {
                    terms.push((term, RUN_TOGETHER));
                }
            }
        }
        let mut add = |spelling: &str| terms.extend(self.vocabulary.term(spelling).map(|t| (t, ABBREVIATED)));
        (3..word.len().saturating_sub(3)).for_each(|at| add(&stem(&word[at..])));
        (3..word.len().saturating_sub(1)).for_each(|end| add(&word[..end]));
        if word.len() >= 4 {
            for (term, short) in self.vocabulary.beginning(&word[..1]) {
                if is_contraction(short, word) {
                    terms.extend(self.vocabulary.holding(short).map(|(term, ..)| (term, CONTRACTED)));
                } else if is_skeleton(short, word) {
                    terms.push((term, ABBREVIATED));
                }
            }
        }
        terms
    }

    /// Whether the stem that has `inner` between `before` and `after` is the word and one other that is known.
    fn is_compound(&self, word: &str, inner: &str, before: &str, after: &str) -> bool {
        let is_known = |other: &str| {
            other.len() >= 2 && [other, &stem(other)].iter().any(|form| self.vocabulary.term(form).is_some())
        };
        if !before.is_empty() {
            return matches!(after, "" | "i") && is_known(before);
        }
        let ending = word.strip_prefix(inner).unwrap_or_default();
        let endings = [ending, ending.trim_end_matches('s'), if ending == "ies" { "y" } else { ending }];
        endings.iter().filter_map(|ending| after.strip_prefix(ending)).any(is_known)
    }
}

/// In lower case: the function words that open no sentence, and the other words with their weights.
fn words_of(question: &str) -> (Vec<String>, Vec<(String, f32)>) {
    let (mut function_words, mut words, mut end) = (Vec::new(), Vec::new(), 0);
    split_words(question, |word| {
        let start = end + question[end..].find(word).unwrap_or_default();
        let opens_a_sentence = end == 0 || question[end..start].contains(['.', '?', '!']);
        let is_proper = !opens_a_sentence
            && question[..start].ends_with([' ', '"', '\''])
            && word.starts_with(char::is_uppercase)
            && word.ends_with(char::is_lowercase);
        end = start + word.len();
        let lowercase = word.to_lowercase();
        if is_function_word(&lowercase) {
            function_words.extend((!opens_a_sentence).then_some(lowercase));
        } else if is_operation_word(&lowercase) {
            words.push((lowercase, OPERATION_WORD));
        } else if word.len() <= LONGEST_WORD {
            words
                .push((lowercase, if is_proper || word.starts_with(char::is_numeric) { VALUE } else { 1.0 }));
        }
    });
    function_words.truncate(MOST_WORDS);
    words.truncate(MOST_WORDS);
    (function_words, words)
}

/// Whether `short` is the word's opening letters and then some of its consonants, as `amt`, `qty` and `dept` are.
fn is_skeleton(short: &str, word: &str) -> bool {
    let mut letters = word.bytes();
    let opening = short.bytes().zip(word.bytes()).take_while(|(a, b)| a == b).count();
    (2..word.len() - 1).contains(&short.len())
        && opening < short.len()
        && !short.bytes().skip(opening).any(|letter| b"aeiou".contains(&letter))
        && (short.len() > 2 || word.len() <= 5)
        && short.bytes().all(|letter| letters.any(|own| own == letter))
}

/// Whether `short` is the word or its opening, less some vowels and no consonant but a doubled one.
fn is_contraction(short: &str, word: &str) -> bool {
    let (mut rest, mut previous) = (short.as_bytes(), 0);
    for letter in word.bytes() {
        match rest {
            [first, others @ ..] if *first == letter => rest = others,
            [_, ..] if b"aeiou".contains(&letter) || letter == previous => {}
            _ => break,
        }
        previous = letter;
    }
    rest.is_empty() && short.len() >= SHORTEST_CONTRACTION && !word.starts_with(short)
}

/// Each run of three syllables or more, since a compound has no breaks between its nouns.
fn long_parts(word: &str) -> impl Iterator<Item = &str> {
    // Each of these syllables takes three bytes.
    let ranges = (0..word.len()).step_by(3).flat_map(|at| (3..=LONGEST_NOUN).map(move |n| at..at + 3 * n));
    ranges.filter_map(|range| word.get(range))
}

/// A final syllable that may be a particle counts for less, since 가 ends both 재고가 and 단가.
fn syllable_clues(word: &str) -> impl Iterator<Item = (&str, f32)> {
    let noun = without_particle(word);
    let whole = if noun.is_empty() { noun } else { word };
    let pairs = syllable_pairs(whole).filter(|pair| !pair.is_empty());
    let weighted = pairs.map(move |pair| (pair, if noun.contains(pair) || pair == word { 1.0 } else { 0.5 }));
    weighted.chain((noun.chars().count() == 1 && noun != word).then_some((noun, 0.5)))
}
