//! What an imported row makes of the entry that has its term.

use tablekeep_glossary::{ColumnChoice, Entry, Field};

/// The entry keeps what the file has no say in. A sheet has a say in the fields that it has columns for, so an empty
/// cell clears one. Other formats have a say in those that they fill.
pub(super) fn corrected(old: &Entry, row: Entry, mapping: &[ColumnChoice], found_all_links: bool) -> Entry {
    fn pick<T: Clone + Default + PartialEq>(has_column: bool, old: &T, new: T) -> T {
        if has_column || new != T::default() { new } else { old.clone() }
    }
    let has = |field| mapping.iter().any(|choice| choice.field == field);
    Entry {
        term: row.term,
        definition: pick(has(Field::Definition), &old.definition, row.definition),
        formula: pick(has(Field::Formula), &old.formula, row.formula),
        synonyms: pick(has(Field::Synonyms), &old.synonyms, row.synonyms),
        misheard: pick(has(Field::Misheard), &old.misheard, row.misheard),
        // A name that was not found may have meant any of the old links.
        links: match found_all_links {
            true => pick(has(Field::Links), &old.links, row.links),
            false => [old.links.clone(), row.links].concat(),
        },
        owner: row.owner.or(old.owner.clone()),
    }
}

pub(super) fn differing_fields(old: &Entry, new: &Entry) -> Vec<Field> {
    let differs = |field: &Field| match field {
        Field::Term => old.term != new.term,
        Field::Definition => old.definition != new.definition,
        Field::Formula => old.formula != new.formula,
        Field::Synonyms => old.synonyms != new.synonyms,
        Field::Misheard => old.misheard != new.misheard,
        Field::Links => old.links != new.links,
        Field::Owner => old.owner != new.owner,
        Field::Status => false,
    };
    Field::ALL.into_iter().filter(differs).collect()
}
