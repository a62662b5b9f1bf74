//! Minutes from a meeting's transcript.

use std::path::Path;

use serde::Serialize;
use tablekeep_domain::Result;
use tablekeep_glossary::{Hint, MinutesContext, minutes_context, read_transcript};
use tablekeep_model::{Request, ask_text};
use ts_rs::TS;

use crate::Owner;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Minutes {
    /// Markdown.
    pub minutes: String,
    pub hints: Vec<Hint>,
}

impl Owner {
    pub fn minutes_context(&self, path: &Path, encoding: Option<&str>) -> Result<MinutesContext> {
        self.context_for(&read_transcript(path, encoding)?)
    }

    /// Stores nothing.
    pub async fn write_minutes(&self, path: &Path, encoding: Option<&str>) -> Result<Minutes> {
        let transcript = read_transcript(path, encoding)?;
        let context = self.context_for(&transcript)?;
        let request = Request::new(&context.system, context.user_message(&transcript));
        let minutes = ask_text(&*self.required_model().await?.client, &request).await.1?;
        Ok(Minutes { minutes, hints: context.hints })
    }

    fn context_for(&self, transcript: &str) -> Result<MinutesContext> {
        let organization = self.organization.read(|db| db.entries())?;
        Ok(minutes_context(&organization, &self.personal.read(|db| db.entries())?, transcript))
    }
}
