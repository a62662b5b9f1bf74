//! A question is answered by a few tables that join. A table scores by the likely groups that it is in.

use std::collections::HashSet;

use crate::index::Index;
use crate::links::cost_of;
use crate::ranking::best;
use crate::weights::*;

/// How many of the best matches each start a group.
const SEEDS: usize = 30;
const LARGEST_GROUP: usize = 4;
/// In a larger schema, being in it says nothing.
const LARGEST_TELLING_SCHEMA: usize = 60;
/// Keeps the odds of a very long question within a float.
const LARGEST_EXPONENT: f32 = 600.0;

/// What each table is worth for each clue.
pub(crate) struct Matches {
    clues: usize,
    worth: Vec<f32>,
    /// By clue, the most that any table is worth.
    pub strongest: Vec<f32>,
}

impl Matches {
    pub fn new(tables: usize, clues: usize) -> Self {
        Self { clues, worth: vec![0.0; tables * clues], strongest: vec![f32::MIN_POSITIVE; clues] }
    }

    pub fn set(&mut self, table: usize, clue: usize, worth: f32) {
        self.worth[table * self.clues + clue] = worth;
        self.strongest[clue] = self.strongest[clue].max(worth);
    }

    pub fn of(&self, table: usize) -> &[f32] {
        &self.worth[table * self.clues..][..self.clues]
    }
}

/// The cheapest way from a group to a table.
#[derive(Clone, Copy)]
struct Route {
    cost: f32,
    /// The table that bridges the two, or the table itself where none is needed.
    through: usize,
}

struct Grower<'a> {
    index: &'a Index,
    matches: &'a Matches,
    shown: &'a [bool],
    spread: f32,
    /// By table, the sum over its groups of how likely each is.
    odds: Vec<f64>,
    /// Two seeds may grow into one group, which counts once.
    grown: HashSet<Vec<usize>>,
    /// By table, for the group that is growing.
    routes: Vec<Option<Route>>,
    /// The tables that have a route.
    reached: Vec<usize>,
}

impl Index {
    /// A group is worth its best match for each clue, less a cost for each link that holds it together. So a
    /// table with no match of its own scores well if it bridges two that have one.
    pub(crate) fn group_scores(&self, matches: &Matches, shown: &[bool]) -> Vec<f32> {
        let count = self.tables.len();
        let own: Vec<f32> = (0..count).map(|table| matches.of(table).iter().sum()).collect();
        let spread = SPREAD.max(matches.strongest.iter().sum::<f32>() / LARGEST_EXPONENT);
        let mut grower = Grower {
            index: self,
            matches,
            shown,
            spread,
            odds: own.iter().map(|own| if *own > 0.0 { odds_of(*own, spread) } else { 0.0 }).collect(),
            grown: HashSet::new(),
            routes: vec![None; count],
            reached: Vec::new(),
        };
        best(&own, SEEDS, |_| true).into_iter().for_each(|seed| grower.grow(seed));
        let is_near_a_match = |table: usize| {
            own[table] > 0.0 || self.links.from[table].iter().any(|link| own[link.to as usize] > 0.0)
        };
        let score = |(table, odds): (usize, f64)| match odds > 1.0 && is_near_a_match(table) {
            true => spread * odds.ln() as f32 + OWN * own[table],
            false => 0.0,
        };
        grower.odds.into_iter().enumerate().map(score).collect()
    }
}

fn odds_of(worth: f32, spread: f32) -> f64 {
    f64::from(worth / spread).exp()
}

impl Grower<'_> {
    /// Adds whichever table gains most, for as long as one gains. Each that is tried counts as a group.
    fn grow(&mut self, seed: usize) {
        let (mut group, mut covered, mut paid) = (vec![seed], self.matches.of(seed).to_vec(), 0.0);
        self.find_routes(seed);
        while self.is_new(&group) {
            let (mut most, mut next) = (covered.iter().sum::<f32>() - paid, None);
            let mut all_odds = 0.0;
            for &table in self.reached.iter().filter(|table| !group.contains(table)) {
                let Some(route) = self.routes[table] else { continue };
                let added = self.matches.of(table).iter().zip(self.matches.of(route.through));
                let together =
                    covered.iter().zip(added).map(|(had, (own, bridge))| had.max(own.max(*bridge)));
                let worth = together.sum::<f32>() - paid - route.cost;
                let odds = odds_of(worth, self.spread);
                all_odds += odds;
                self.odds[table] += odds;
                if route.through != table && !group.contains(&route.through) {
                    self.odds[route.through] += odds;
                }
                if worth > most {
                    (most, next) = (worth, Some((table, route)));
                }
            }
            group.iter().for_each(|&member| self.odds[member] += all_odds);
            let Some((table, route)) = next.filter(|_| group.len() < LARGEST_GROUP) else { break };
            paid += route.cost;
            for added in [table, route.through] {
                if !group.contains(&added) {
                    group.push(added);
                    covered
                        .iter_mut()
                        .zip(self.matches.of(added))
                        .for_each(|(had, own)| *had = had.max(*own));
                    self.find_routes(added);
                }
            }
        }
        self.reached.drain(..).for_each(|table| self.routes[table] = None);
    }

    fn is_new(&mut self, group: &[usize]) -> bool {
        let mut members = group.to_vec();
        members.sort_unstable();
        self.grown.insert(members)
    }

    fn find_routes(&mut self, member: usize) {
        let Index { links, members, tables, .. } = self.index;
        let schema = &members[tables[member].schema];
        if schema.len() <= LARGEST_TELLING_SCHEMA {
            let cost = cost_of(SAME_SCHEMA / schema.len() as f32);
            schema.iter().for_each(|&table| self.offer(table, Route { cost, through: table }));
        }
        for link in &links.from[member] {
            let (through, cost) = (link.to as usize, link.cost);
            if !self.shown[through] {
                continue;
            }
            self.offer(through, Route { cost, through });
            let cost = cost + links.tolls[through];
            for onward in &links.from[through] {
                self.offer(onward.to as usize, Route { cost: cost + onward.cost, through });
            }
        }
    }

    fn offer(&mut self, table: usize, route: Route) {
        match &mut self.routes[table] {
            Some(known) if route.cost < known.cost => *known = route,
            unknown @ None if self.shown[table] => {
                *unknown = Some(route);
                self.reached.push(table);
            }
            _ => {}
        }
    }
}
