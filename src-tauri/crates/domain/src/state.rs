use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TableState {
    NotAnalyzed,
    Queued,
    Analyzing,
    Analyzed,
    SchemaChanged,
    Failed,
    Unavailable,
}

impl TableState {
    pub fn needs_action(self) -> bool {
        matches!(self, Self::SchemaChanged | Self::NotAnalyzed | Self::Failed)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NotAnalyzed => "Not analyzed",
            Self::Queued => "Queued",
            Self::Analyzing => "Analyzing",
            Self::Analyzed => "Analyzed",
            Self::SchemaChanged => "Schema changed",
            Self::Failed => "Failed",
            Self::Unavailable => "Unavailable",
        }
    }
}
