//! From a question's clues to the order of the tables.

use crate::Search;
use crate::groups::Matches;
use crate::index::Index;
use crate::matching::Clue;
use crate::variety::varied;
use crate::weights::*;
use crate::words::normalized;

/// How strongly each document matches one clue.
struct Evidence {
    weight: f32,
    matches: Vec<Match>,
}

#[derive(Clone, Copy, Default)]
struct Match {
    document: usize,
    in_name: f32,
    elsewhere: f32,
    /// That it has the same word.
    sureness: f32,
}

impl Evidence {
    /// The clue's weight times its rarity, which is one for a word that a single table has.
    fn worth(&self, tables: usize) -> f32 {
        let frequency: f32 = self.matches.iter().map(|found| found.sureness.powi(2)).sum();
        let rarity = |frequency: f32| (1.0 + tables as f32 / (frequency + 1.0)).ln();
        self.weight * rarity(frequency) / rarity(1.0)
    }
}

/// The `limit` documents with the highest scores above zero, best first. A tie goes to the earlier one.
pub(crate) fn best(scores: &[f32], limit: usize, among: impl Fn(usize) -> bool) -> Vec<usize> {
    let by_score = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    let mut scored: Vec<_> = (0..scores.len()).filter(|at| scores[*at] > 0.0 && among(*at)).collect();
    if scored.len() > limit {
        scored.select_nth_unstable_by(limit, by_score);
        scored.truncate(limit);
    }
    scored.sort_unstable_by(by_score);
    scored
}

impl Index {
    /// The documents' positions, best first: the linked ones, then any that the question names exactly, then the
    /// rest by score, then the deprecated ones. With nothing that matches, the list is empty.
    pub fn search(&self, Search { question, limit, linked }: Search) -> Vec<usize> {
        let question = normalized(question);
        let linked: Vec<_> =
            linked.iter().copied().filter(|document| *document < self.tables.len()).collect();
        let mut places = vec![0; self.tables.len()];
        let mut evidence: Vec<_> =
            self.clues(&question).iter().map(|clue| self.evidence(clue, &mut places)).collect();
        let shown = self.shown(&question, &linked, || self.fit_of_schemas(&evidence));
        evidence.iter_mut().for_each(|evidence| evidence.matches.retain(|found| shown[found.document]));
        let tables = shown.iter().filter(|shown| **shown).count();
        let matches = self.matches(&evidence, tables);
        let scores = self.group_scores(&matches, &shown);
        let mut named = self.named_in(&question.to_lowercase());
        named.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        let is_deprecated = |document: usize| self.tables[document].deprecated;
        let scored = [false, true]
            .map(|last| varied(&scores, &matches, limit, |document| is_deprecated(document) == last));
        let stood_for = |document: usize| {
            let family = if shown[document] { &[][..] } else { self.family(document) };
            family.iter().copied().chain([document])
        };
        let mut open = shown.clone();
        let ranked = linked.into_iter().flat_map(stood_for).chain(named).chain(scored.concat());
        let mut ranked: Vec<_> = ranked.filter(|document| std::mem::take(&mut open[*document])).collect();
        ranked.sort_by_key(|document| is_deprecated(*document));
        ranked.truncate(limit);
        ranked
    }

    /// The question is a table's name, or holds one that is no ordinary word, such as `order_items`.
    fn named_in(&self, question: &str) -> Vec<usize> {
        let unquoted = question.replace(['"', '`'], "");
        let names = unquoted.split(|c: char| !(c.is_ascii_alphanumeric() || "_.$".contains(c)));
        let names = names.map(|name| name.trim_matches('.')).filter(|name| name.contains(['_', '.']));
        let mut names: Vec<_> = names.chain([unquoted.trim()]).collect();
        names.sort_unstable();
        names.dedup();
        let qualified: Vec<_> = names.iter().filter_map(|name| name.rsplit_once('.')).collect();
        let named = self.tables.iter().enumerate().filter(|(_, table)| {
            let is_it = |(schema, name): &(&str, &str)| {
                *name == table.folded_name && *schema == self.schemas[table.schema].to_lowercase()
            };
            names.binary_search(&table.folded_name.as_str()).is_ok() || qualified.iter().any(is_it)
        });
        named.map(|(document, _)| document).collect()
    }

    /// `places` is scratch space: by document, where its match was last put.
    fn evidence(&self, clue: &Clue, places: &mut [usize]) -> Evidence {
        let mut matches: Vec<Match> = Vec::new();
        for (term, sureness) in &clue.terms {
            for posting in &self.postings[*term as usize] {
                let (document, weight) = (posting.document as usize, f32::from(posting.weight) / 100.0);
                if matches.get(places[document]).is_none_or(|found| found.document != document) {
                    places[document] = matches.len();
                    matches.push(Match { document, ..Match::default() });
                }
                let found = &mut matches[places[document]];
                let place = if weight == NAME { &mut found.in_name } else { &mut found.elsewhere };
                *place = place.max(weight * sureness);
                found.sureness = found.sureness.max(*sureness);
            }
        }
        Evidence { weight: clue.weight, matches }
    }

    /// How much of the question each schema answers.
    fn fit_of_schemas(&self, evidence: &[Evidence]) -> Vec<f32> {
        let mut fit = vec![0.0; self.schemas.len()];
        for evidence in evidence {
            let (worth, mut strongest) = (evidence.worth(self.tables.len()), vec![0f32; fit.len()]);
            for found in &evidence.matches {
                let strongest = &mut strongest[self.tables[found.document].schema];
                *strongest = strongest.max(found.in_name).max(found.elsewhere);
            }
            fit.iter_mut().zip(strongest).for_each(|(fit, strength)| *fit += worth * strength);
        }
        fit
    }

    fn matches(&self, evidence: &[Evidence], tables: usize) -> Matches {
        let mut name_matched = vec![0.0; self.tables.len()];
        for found in evidence.iter().flat_map(|evidence| &evidence.matches) {
            name_matched[found.document] += found.in_name;
        }
        let mut matches = Matches::new(self.tables.len(), evidence.len());
        for (clue, evidence) in evidence.iter().enumerate() {
            let worth = evidence.worth(tables);
            for &Match { document, in_name, elsewhere, .. } in &evidence.matches {
                let share =
                    (name_matched[document] / self.tables[document].name_terms.max(1) as f32).min(1.0);
                let in_name = in_name * (PART_OF_NAME + (1.0 - PART_OF_NAME) * share);
                matches.set(document, clue, worth * elsewhere.max(in_name));
            }
        }
        matches
    }
}
