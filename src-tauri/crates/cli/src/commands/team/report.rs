use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tablekeep_core::{Replace, ReportRequest, Result};
use tablekeep_domain::counted;

use crate::{Context, Exit};

/// Write a connection's change history as one HTML or Markdown file; works offline
#[derive(Args)]
pub(crate) struct Report {
    name: String,
    /// A name that ends with .html or .md
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// The first day, as in 2027-01-31
    #[arg(long, value_name = "DAY")]
    since: Option<String>,
    /// The last day
    #[arg(long, value_name = "DAY")]
    until: Option<String>,
    /// Overwrite a file that is not an earlier report
    #[arg(long)]
    replace: bool,
}

impl Report {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let request = ReportRequest {
            connection: self.name,
            to: self.to,
            since: self.since,
            until: self.until,
            replace: Replace::from_flag(self.replace),
        };
        let (events, file) = (session.write_report(&request)?, request.to.display().to_string());
        out.show(&json!({ "file": file, "events": events }), || {
            format!("Wrote {} to {file}.", counted(events, "event"))
        })
    }
}
