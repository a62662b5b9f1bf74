use clap::{Args, Subcommand};
use tablekeep_core::Result;

use crate::terminal::{or_if_empty, table_list};
use crate::{Context, Exit};

/// Use the model's tools, which give only what a model may get
#[derive(Subcommand)]
pub(crate) enum Tool {
    /// List the usable tables
    Tables {
        #[command(flatten)]
        asker: Asker,
    },
    /// Print a card as the model reads it
    Card {
        #[command(flatten)]
        asker: Asker,
        table: String,
    },
}

#[derive(Args)]
pub(crate) struct Asker {
    /// The connection
    name: String,
    /// Give only what this role may get
    #[arg(long)]
    role: Option<String>,
}

impl Tool {
    pub(super) async fn run(self, Context { app, out }: &Context) -> Result<Exit> {
        match self {
            Self::Tables { asker } => {
                let tables = app.tool_tables(&asker.name, asker.role.as_deref())?;
                out.show(&tables, || {
                    or_if_empty(&tables, "No usable tables.", || {
                        table_list(tables.iter().map(|table| (table, None)))
                    })
                })
            }
            Self::Card { asker, table } => {
                let card = app.tool_card(&asker.name, &table, asker.role.as_deref())?;
                out.show(&card, || card.text.clone())
            }
        }
    }
}
