//! Approved definitions in a query: `TERM('…')` stands for one, and SQL written by hand is compared with them.

mod attempt;
mod bearing;
mod expand;
mod fit;
mod follow;
mod form;
mod formula;
mod implied;
mod linked_tables;
mod lookup;
mod meaning;
mod printing;
mod problems;
mod reads;
mod trial;
mod vouch;

use std::sync::Arc;

use tablekeep_domain::TableName;
use tablekeep_sql::Tables;

pub use self::expand::{Expansion, terms_used};
pub use self::follow::Followed;
pub use self::formula::Formula;
pub use self::reads::{ColumnUse, Reads};
use crate::TableFacts;

/// A glossary entry, as far as it concerns one connection.
#[derive(Clone, Debug)]
pub struct Term {
    pub name: String,
    /// Its name and its synonyms.
    pub spellings: Vec<String>,
    pub formula: Option<String>,
    /// The linked tables that the asker can use.
    pub tables: Vec<TableName>,
    /// The asker cannot use another, which [`Formula::may_rest_on_link`] says may matter.
    pub lacks_tables: bool,
}

/// The terms and the tables that one asker can use.
pub trait Glossary: Tables + Sync {
    fn database(&self) -> &str;

    /// By its name or a synonym.
    fn term(&self, name: &str) -> Option<Term>;

    fn facts(&self, table: &TableName) -> Option<Arc<TableFacts>>;
}

fn facts_of(tables: &[TableName], glossary: &dyn Glossary) -> Vec<TableFacts> {
    tables.iter().filter_map(|table| glossary.facts(table)).map(Arc::unwrap_or_clone).collect()
}
