use clap::{ArgGroup, Args, ValueEnum};
use serde_json::json;
use tablekeep_core::{Result, TableRef};

use crate::{Context, Exit};

/// Describe a table or a column, deprecate a table, or override a column's flags; edits survive reanalysis
#[derive(Args)]
#[command(group = ArgGroup::new("change").required(true).multiple(true))]
pub(crate) struct Edit {
    name: String,
    table: String,
    column: Option<String>,
    /// What it holds, and "" to remove the description
    #[arg(long, group = "change", value_name = "TEXT")]
    description: Option<String>,
    /// Whether the column is personal or secret; yes erases its stored values
    #[arg(long, group = "change", requires = "column")]
    personal: Option<Flag>,
    /// Whether the column is a code column, whose values checks watch
    #[arg(long, group = "change", requires = "column")]
    code: Option<Flag>,
    /// No, where the card wrongly says that the column marks deleted rows, versions or a snapshot
    #[arg(long, group = "change", requires = "column")]
    marks_rows: Option<Veto>,
    /// Whether the table is deprecated: it ranks last in search, and a query on it gets a warning
    #[arg(long, group = "change", conflicts_with = "column")]
    deprecated: Option<YesNo>,
    /// The table that replaces the deprecated one
    #[arg(long, requires = "deprecated", conflicts_with = "column", value_name = "TABLE")]
    use_instead: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum YesNo {
    Yes,
    No,
}

impl From<YesNo> for bool {
    fn from(answer: YesNo) -> Self {
        answer == YesNo::Yes
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Flag {
    Yes,
    No,
    Auto,
}

impl Flag {
    pub(super) fn stored(self) -> Option<bool> {
        (self != Self::Auto).then_some(self == Self::Yes)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Veto {
    No,
    Auto,
}

impl Edit {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let table = TableRef::Typed(self.table);
        let administrator = session.administrator()?;
        let Some(column) = self.column else {
            if let Some(deprecated) = self.deprecated {
                let other = self.use_instead.map(TableRef::Typed);
                administrator.deprecate(&self.name, &table, deprecated.into(), other.as_ref())?;
            }
            if self.description.is_some() {
                administrator.describe_table(&self.name, &table, self.description)?;
            }
            return out.show(&json!({ "needs_analysis": false }), || "Saved.".to_owned());
        };
        let editing = administrator.edit_column(&self.name, &table, &column, |edit| {
            edit.description = self.description.or(edit.description.take());
            edit.personal = self.personal.map_or(edit.personal, Flag::stored);
            edit.code = self.code.map_or(edit.code, Flag::stored);
            edit.marks_rows =
                self.marks_rows.map_or(edit.marks_rows, |veto| (veto == Veto::No).then_some(false));
        });
        let outcome = editing.await?;
        let next =
            if outcome.needs_analysis { " Analyze the table again to read the column's values." } else { "" };
        out.show(&outcome, || format!("Saved.{next}"))
    }
}
