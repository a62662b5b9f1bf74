//! Turns what a source reads into cards, and cards into text.
