use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Tokens, as the server counted them or as estimated where it did not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    #[ts(type = "number")]
    pub input: u64,
    #[ts(type = "number")]
    pub output: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input + self.output
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { input: self.input + other.input, output: self.output + other.output }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}

/// About four letters of English make a token, two digits or marks do, and so does one Hangul syllable.
pub fn estimate_tokens(text: &str) -> u64 {
    let quarters = text.chars().map(|character| match character {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        '\0'..='\u{7ff}' => 2,
        _ => 4,
    });
    quarters.sum::<u64>().div_ceil(4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hangul_costs_more_per_character_than_english() {
        assert_eq!(estimate_tokens(""), 0);
        assert_eq!(estimate_tokens("net revenue by month"), 5);
        assert_eq!(estimate_tokens("월별 순매출"), 6);
    }
}
