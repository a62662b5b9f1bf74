//! Text as it is compared: NFKC, full case folding, no whitespace.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{compose, decompose_compatible, is_combining_mark};

/// Two spellings are the same to the matcher exactly when their keys are equal.
pub fn spelling_key(spelling: &str) -> String {
    if spelling.bytes().all(|byte| byte.is_ascii_graphic()) {
        return spelling.to_ascii_lowercase();
    }
    Folded::new(spelling).text
}

/// Neighbours of one class belong to one word, except in `Open`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Word,
    Hangul,
    /// Punctuation, symbols, Han and kana.
    Open,
}

impl Class {
    fn of(c: char) -> Self {
        match c as u32 {
            0x1100..=0x11FF | 0xA960..=0xA97F | 0xAC00..=0xD7FF => Self::Hangul,
            0x3005..=0x30FF | 0x31F0..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF => Self::Open,
            _ if c.is_alphanumeric() || c == '_' => Self::Word,
            _ => Self::Open,
        }
    }
}

/// What is known of one byte of folded text.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    /// The bytes of the original character, with its marks.
    pub start: u32,
    pub end: u32,
    pub class: Class,
    /// It continues the word before it.
    pub joined: bool,
}

pub(crate) struct Folded {
    pub text: String,
    pub origins: Vec<Origin>,
    previous: Class,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let mut folded = Self {
            text: String::with_capacity(original.len()),
            origins: Vec::with_capacity(original.len()),
            previous: Class::Open,
        };
        if original.is_ascii() {
            folded.push_ascii(original);
            return folded;
        }
        let mut chars = original.char_indices().peekable();
        while let Some((start, first)) = chars.next() {
            let mut end = start + first.len_utf8();
            while let Some((_, next)) = chars.next_if(|&(_, next)| extends(&original[start..end], next)) {
                end += next.len_utf8();
            }
            if end - start == first.len_utf8() && is_plain(first) {
                folded.push(first.to_ascii_lowercase(), start, end);
            } else {
                let cluster = original[start..end].nfd().default_case_fold().nfkd().default_case_fold();
                cluster.nfkc().for_each(|c| folded.push(c, start, end));
            }
        }
        folded
    }

    fn push_ascii(&mut self, original: &str) {
        let mut in_word = false;
        for (start, byte) in (0..).zip(original.bytes()) {
            let is_word = byte.is_ascii_alphanumeric() || byte == b'_';
            if !char::from(byte).is_whitespace() {
                let class = if is_word { Class::Word } else { Class::Open };
                self.text.push(char::from(byte.to_ascii_lowercase() & 0x7F));
                self.origins.push(Origin { start, end: start + 1, class, joined: in_word && is_word });
            }
            in_word = is_word;
        }
    }

    fn push(&mut self, c: char, start: usize, end: usize) {
        // Zero-width spaces come along with text pasted from web pages.
        if c.is_whitespace() || matches!(c, '\u{200B}' | '\u{2060}' | '\u{FEFF}') {
            self.previous = Class::Open;
            return;
        }
        // Phones and word processors type the curly apostrophe unasked.
        let c = if c == '’' { '\'' } else { c };
        let class = if !is_plain(c) && is_combining_mark(c) { self.previous } else { Class::of(c) };
        let joined = class == self.previous && class != Class::Open;
        self.text.push(c);
        self.origins.resize(self.text.len(), Origin { start: start as u32, end: end as u32, class, joined });
        self.previous = class;
    }

    pub fn is_joined(&self, at: usize) -> bool {
        self.origins.get(at).is_some_and(|origin| origin.joined)
    }

    /// Whether `at` falls inside what one original character became.
    pub fn splits_character(&self, at: usize) -> bool {
        at > 0 && self.origins.get(at).is_some_and(|origin| origin.start == self.origins[at - 1].start)
    }
}

/// ASCII, common Han and whole Hangul syllables: normal already, and never part of the character before.
fn is_plain(c: char) -> bool {
    matches!(c as u32, 0..=0x7F | 0x4E00..=0x9FFF | 0xAC00..=0xD7A3)
}

/// Whether `next` is a mark on `cluster`, or a jamo that completes its syllable.
fn extends(cluster: &str, next: char) -> bool {
    if is_plain(next) {
        return false;
    }
    let mut lead = None;
    decompose_compatible(next, |c| lead = lead.or(Some(c)));
    let lead = lead.unwrap_or(next);
    is_combining_mark(lead) || cluster.nfkc().last().and_then(|last| compose(last, lead)).is_some()
}
