//! A table ranks by how much of the question it answers together with the tables around it.

use crate::Search;
use crate::index::Index;
use crate::matching::Clue;
use crate::weights::*;
use crate::words::normalized;

/// How strongly each visible document matches one clue.
struct Evidence {
    /// The clue's weight, times its rarity.
    worth: f32,
    matches: Vec<Match>,
}

#[derive(Clone, Copy, Default)]
struct Match {
    document: usize,
    in_name: f32,
    elsewhere: f32,
}

impl Index {
    /// The documents' positions, best first: the linked ones, then any that the question names exactly, then the
    /// rest by score. A tie goes to the earlier document. With nothing that matches, the list is empty.
    pub fn search(&self, search: Search) -> Vec<usize> {
        let question = normalized(search.question);
        let visible: Vec<_> = (0..self.tables.len()).map(search.visible).collect();
        let scores = self.scores(&self.clues(&question), &visible);
        let by_score = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        let mut named = self.named_in(&question.to_lowercase());
        named.sort_unstable_by(by_score);
        let mut scored: Vec<_> = (0..scores.len()).filter(|document| scores[*document] > 0.0).collect();
        if scored.len() > search.limit {
            scored.select_nth_unstable_by(search.limit, by_score);
            scored.truncate(search.limit);
        }
        scored.sort_unstable_by(by_score);
        let mut open = visible;
        let ranked = search.linked.iter().copied().chain(named).chain(scored);
        ranked
            .filter(|document| open.get_mut(*document).is_some_and(std::mem::take))
            .take(search.limit)
            .collect()
    }

    /// The question is a table's name, or holds one that is no ordinary word, such as `order_items`.
    fn named_in(&self, question: &str) -> Vec<usize> {
        let unquoted = question.replace(['"', '`'], "");
        let names = unquoted.split(|c: char| !(c.is_ascii_alphanumeric() || "_.$".contains(c)));
        let names = names.map(|name| name.trim_matches('.')).filter(|name| name.contains(['_', '.']));
        let mut names: Vec<_> = names.chain([unquoted.trim()]).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().filter_map(|name| self.names.get(name)).flatten().copied().collect()
    }

    fn evidence(&self, clue: &Clue, visible: &[bool], total: f32) -> Evidence {
        let mut found = vec![(0f32, 0f32, 0f32); visible.len()];
        for (term, sureness) in &clue.terms {
            for posting in &self.postings[*term as usize] {
                let (in_name, elsewhere, surest) = &mut found[posting.document as usize];
                let place = if posting.weight == NAME { in_name } else { elsewhere };
                *place = place.max(posting.weight * sureness);
                *surest = surest.max(*sureness);
            }
        }
        let (mut matches, mut frequency) = (Vec::new(), 0.0);
        for (document, (in_name, elsewhere, surest)) in found.into_iter().enumerate() {
            if surest > 0.0 && visible[document] {
                matches.push(Match { document, in_name, elsewhere });
                frequency += surest * surest;
            }
        }
        Evidence { worth: clue.weight * (1.0 + total / (frequency + 1.0)).ln(), matches }
    }

    fn scores(&self, clues: &[Clue], visible: &[bool]) -> Vec<f32> {
        let count = visible.len();
        let total = visible.iter().filter(|visible| **visible).count() as f32;
        let evidence: Vec<_> = clues.iter().map(|clue| self.evidence(clue, visible, total)).collect();
        let mut name_matched = vec![0.0; count];
        for found in evidence.iter().flat_map(|evidence| &evidence.matches) {
            name_matched[found.document] += found.in_name;
        }
        let (join_trust, schema_trust) = self.trust(visible);
        let mut scores = vec![0.0; count];
        let mut in_reach = vec![false; count];
        for Evidence { worth, matches } in evidence {
            let (mut own, mut in_schema) = (vec![0f32; count], vec![0f32; self.schema_count]);
            for Match { document, in_name, elsewhere } in matches {
                let table = &self.tables[document];
                let share = (name_matched[document] / table.name_terms.max(1) as f32).min(1.0);
                own[document] = elsewhere.max(in_name * (PART_OF_NAME + (1.0 - PART_OF_NAME) * share));
                in_schema[table.schema] = in_schema[table.schema].max(own[document]);
            }
            let near = self.spread(&own, visible);
            let passed_on: Vec<_> = near.iter().zip(&join_trust).map(|(near, trust)| near * trust).collect();
            let far = self.spread(&passed_on, visible);
            for (document, table) in self.tables.iter().enumerate() {
                let (own, near) = (own[document], near[document]);
                let around = (near * ONE_JOIN).max(far[document] * TWO_JOINS);
                let together =
                    own.max(around).max(in_schema[table.schema] * SAME_SCHEMA * schema_trust[table.schema]);
                scores[document] += worth * (together + OWN * own);
                in_reach[document] |= own > 0.0 || near > 0.0;
            }
        }
        scores.into_iter().zip(in_reach).map(|(score, in_reach)| if in_reach { score } else { 0.0 }).collect()
    }

    /// A path through a table that joins everything, or a place in a huge schema, says little.
    fn trust(&self, visible: &[bool]) -> (Vec<f32>, Vec<f32>) {
        let mut sizes = vec![0; self.schema_count];
        let mut through = Vec::with_capacity(visible.len());
        for (table, is_visible) in self.tables.iter().zip(visible) {
            sizes[table.schema] += usize::from(*is_visible);
            let joins = table.neighbours.iter().filter(|neighbour| visible[**neighbour as usize]).count();
            through.push(fading(joins, 2, CROWD));
        }
        (through, sizes.into_iter().map(|size| fading(size, 4, CROWD)).collect())
    }

    /// For each visible table, the best strength among the tables that it joins.
    fn spread(&self, strengths: &[f32], visible: &[bool]) -> Vec<f32> {
        let mut spread = vec![0f32; strengths.len()];
        for (table, strength) in self.tables.iter().zip(strengths).filter(|(_, strength)| **strength > 0.0) {
            for neighbour in table.neighbours.iter().map(|n| *n as usize).filter(|n| visible[*n]) {
                spread[neighbour] = spread[neighbour].max(*strength);
            }
        }
        spread
    }
}
