//! Tables, cards, fingerprints and states, with no I/O.
