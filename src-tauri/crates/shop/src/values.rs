//! Dates, money and weighted choices.

use fastrand::Rng;
use jiff::{ToSpan, civil::date};

/// Days count from 1 January 2025, and the shop's records end two years later.
pub const LAST_DAY: i32 = 729;

pub fn yyyymmdd(day: i32) -> String {
    (date(2025, 1, 1) + day.days()).strftime("%Y%m%d").to_string()
}

pub fn dollars(cents: u32) -> f64 {
    f64::from(cents) / 100.0
}

pub fn weighted<T: Copy>(rng: &mut Rng, choices: &[(T, u32)]) -> T {
    let mut roll = rng.u32(..choices.iter().map(|choice| choice.1).sum::<u32>());
    for &(choice, weight) in choices {
        if roll < weight {
            return choice;
        }
        roll -= weight;
    }
    unreachable!("the roll is below the sum of the weights")
}

pub fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.u32(..choices.len() as u32) as usize]
}

pub fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

pub fn flag(rng: &mut Rng, percent_yes: u32) -> &'static str {
    if chance(rng, percent_yes) { "Y" } else { "N" }
}
