use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in a form that scripts and the window can branch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    InvalidInput,
    NotFound,
    Ambiguous,
    /// An import has to be told which column holds a field.
    ColumnNeeded,
    Conflict,
    /// The place to write to holds something else, which is replaced only on request.
    Occupied,
    /// Past one of the limits in docs/limits.md.
    TooLarge,
    /// The server could not be reached, or the connection was lost.
    Unreachable,
    /// Some of a connection's catalogs could not be listed, and the others were.
    PartlyListed,
    Authentication,
    Tls,
    PermissionDenied,
    Timeout,
    /// The database rejected a statement.
    Query,
    /// A rule of the product forbids it.
    Refused,
    Cancelled,
    Keyring,
    Workspace,
    /// The kind of `Workspace` error that a restore mends. Scripts and the window see the two as one.
    #[serde(rename = "workspace", skip_deserializing)]
    #[ts(skip)]
    WorkspaceDamaged,
    File,
    NoModel,
    /// The model's server will refuse every request: a wrong key, an unknown model or an empty balance.
    ModelAccount,
    /// One model request failed; others may succeed.
    ModelRequest,
    ModelReply,
    Internal,
}

impl ErrorCode {
    /// Whether the workspace itself failed, so that going on to the next item is no use.
    pub fn is_of_workspace(self) -> bool {
        matches!(self, Self::Workspace | Self::WorkspaceDamaged)
    }
}

/// Never holds a secret or a value from a source's rows, because errors are stored and logged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(rename = "AppError")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub remedy: Option<String>,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), remedy: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidInput, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    pub fn stopped() -> Self {
        Self::new(ErrorCode::Cancelled, "Stopped.")
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::Internal, format!("Internal error: {cause}"))
    }

    /// `action` completes "Could not …", as in "read".
    pub fn file(action: &str, path: &std::path::Path, cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::File, format!("Could not {action} {}: {cause}.", path.display()))
    }

    #[must_use]
    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, " {remedy}"))
    }
}

impl std::error::Error for Error {}
