use clap::{Args, Subcommand};
use tablekeep_core::{LikelyCopy, Owner, Result, TableRef};
use tablekeep_domain::{counted, listed};

use crate::terminal::{Output, aligned, or_if_empty};
use crate::{Context, Exit};

/// Answer suggestions to deprecate copies that are no longer written to; `edit --deprecated` takes any table
#[derive(Subcommand)]
pub(crate) enum Deprecation {
    /// List the suggestions; works offline
    List {
        /// The connection
        name: String,
    },
    /// Deprecate suggested tables in favour of their originals
    Accept(Chosen),
    /// Say that suggested tables are still wanted, so that they are not suggested again
    Dismiss(Chosen),
}

#[derive(Args)]
pub(crate) struct Chosen {
    /// The connection
    name: String,
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<String>,
}

impl Deprecation {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let administrator = session.administrator()?;
        let (Chosen { name, tables }, accept) = match self {
            Self::Accept(chosen) => (chosen, true),
            Self::Dismiss(chosen) => (chosen, false),
            Self::List { name } => {
                let copies = administrator.deprecation_suggestions(&name)?;
                let cells = |copy: &LikelyCopy| {
                    [copy.name.to_string(), copy.use_instead.to_string(), copy.reason.clone()]
                };
                return out.show(&copies, || {
                    or_if_empty(&copies, "No table looks like an unused copy.", || {
                        aligned(["TABLE", "COPY OF", "WHY"], copies.iter().map(cells))
                    })
                });
            }
        };
        let tables: Vec<_> = tables.into_iter().map(TableRef::Typed).collect();
        let answered = administrator.answer_deprecations(&name, &tables, accept)?;
        let done = if accept { "Deprecated" } else { "Kept" };
        out.show(&answered, || format!("{done} {}.", counted(answered.len(), "table")))
    }
}

pub(super) fn mention_suggestions(session: &Owner, out: Output, connection: &str) -> Result<()> {
    let Ok(administrator) = session.administrator() else { return Ok(()) };
    let copies = administrator.deprecation_suggestions(connection)?;
    let names: Vec<_> = copies.iter().map(|copy| copy.name.to_string()).collect();
    if !names.is_empty() {
        out.note(&format!(
            "Possibly unused copies: {}. Answer with `tablekeep deprecation`.",
            listed(&names, 5)
        ));
    }
    Ok(())
}
