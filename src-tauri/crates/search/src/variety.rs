//! Past the first few places, a table gains for the words that those above it leave unanswered. So the many tables
//! that match one word do not crowd out the one that matches another.

use crate::groups::Matches;
use crate::ranking::best;
use crate::weights::*;

const PLACES_BY_SCORE: usize = 5;
/// Only the best so many change places.
const CONTENDERS: usize = 100;

/// The first `limit` of the documents with a score.
pub(crate) fn varied(
    scores: &[f32],
    matches: &Matches,
    limit: usize,
    among: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let mut ranked = best(scores, limit.max(CONTENDERS), among);
    let contenders = ranked.len().min(CONTENDERS);
    let strongest = &matches.strongest;
    let mut unanswered = vec![1.0; strongest.len()];
    for place in 0..contenders.min(limit) {
        if place >= PLACES_BY_SCORE {
            let worth = |at: usize| {
                let news = matches.of(ranked[at]).iter().zip(&unanswered).map(|(own, left)| own * left);
                scores[ranked[at]] + NEWS * news.sum::<f32>()
            };
            let worths = (place..contenders).map(|at| (at, worth(at)));
            let (next, _) = worths.min_by(|a, b| b.1.total_cmp(&a.1)).unwrap_or((place, 0.0));
            ranked[place..=next].rotate_right(1);
        }
        for ((left, own), most) in unanswered.iter_mut().zip(matches.of(ranked[place])).zip(strongest) {
            *left *= 1.0 - ANSWERED * own / most;
        }
    }
    ranked.truncate(limit);
    ranked
}
