//! Finding the questions that are worded most like another.

use std::collections::{BTreeSet, HashMap};

use tablekeep_domain::{is_syllabic, split_words};

use crate::words::{is_function_word, normalized, stem, syllable_pairs};

/// Below this cosine, two questions share too little for one to help with the other.
const LEAST_LIKENESS: f32 = 0.2;

/// A question is known by its position among those given.
#[derive(Default)]
pub struct QuestionIndex {
    postings: HashMap<String, Vec<usize>>,
    lengths: Vec<f32>,
}

/// `stems` saves stemming a word twice.
fn terms(question: &str, stems: &mut HashMap<String, String>) -> BTreeSet<String> {
    let mut terms = BTreeSet::new();
    split_words(&normalized(question), |word| {
        if is_syllabic(word) {
            terms.extend(syllable_pairs(word).map(str::to_owned));
        } else {
            let term =
                stems.entry(word.to_lowercase()).or_insert_with_key(|word| match is_function_word(word) {
                    true => String::new(),
                    false => stem(word),
                });
            terms.extend((!term.is_empty()).then(|| term.clone()));
        }
    });
    terms
}

impl QuestionIndex {
    pub fn build<'a>(questions: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut index, mut stems) = (Self::default(), HashMap::new());
        for (place, question) in questions.into_iter().enumerate() {
            for term in terms(question, &mut stems) {
                index.postings.entry(term).or_default().push(place);
            }
            index.lengths.push(0.0);
        }
        // In the order of the terms, so that the sums, and the order of equals, are the same in every process.
        let mut postings: Vec<_> = index.postings.iter().collect();
        postings.sort_unstable_by_key(|(term, _)| *term);
        for (_, holders) in postings {
            let weight = index.weight(holders.len());
            holders.iter().for_each(|place| index.lengths[*place] += weight);
        }
        index
    }

    /// The square of a term's rarity.
    fn weight(&self, holders: usize) -> f32 {
        (1.0 + (self.lengths.len() as f32 / holders.max(1) as f32).ln().max(0.0) / 2.0).powi(2)
    }

    /// Closest first.
    pub fn closest(&self, question: &str) -> Vec<usize> {
        let (mut shared, mut length) = (vec![0.0; self.lengths.len()], 0.0);
        for term in terms(question, &mut HashMap::new()) {
            // A word that no question has says nothing of which is closest, so it weighs the least.
            let holders = self.postings.get(&term).map_or(&[][..], Vec::as_slice);
            let weight = if holders.is_empty() { 1.0 } else { self.weight(holders.len()) };
            length += weight;
            holders.iter().for_each(|place| shared[*place] += weight);
        }
        let likeness =
            |(place, shared): (usize, f32)| (place, shared / (length * self.lengths[place]).sqrt());
        let mut found: Vec<_> =
            shared.into_iter().enumerate().map(likeness).filter(|(_, own)| *own >= LEAST_LIKENESS).collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.into_iter().map(|(place, _)| place).collect()
    }
}
