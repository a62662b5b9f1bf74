//! Publications, made and followed.

mod copy;
mod publications;

use std::collections::BTreeMap;

pub use copy::UnsentNote;

/// The digest of each item of a publication, by its key.
pub type Digests = BTreeMap<String, String>;
