//! What the cluster and the way to it report, as messages with remedies.

use reqwest::StatusCode;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tablekeep_domain::{Address, Error, ErrorCode};
use tokio_rustls::rustls;

use crate::net::errors::{lost, tls, unknown_zone, unreachable};
use crate::result::{not_a_query, timed_out};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rejection {
    message: Option<String>,
    error_name: String,
    /// Only the parser and the analyzer give one, and they have seen no row.
    error_location: Option<IgnoredAny>,
}

pub(super) enum Failure {
    Rejected(Rejection),
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl Failure {
    /// Connectors reject a query in this way that lacks a filter on a partition column.
    pub fn wants_filter(&self) -> bool {
        self.is("QUERY_REJECTED")
    }

    pub fn is_denial(&self) -> bool {
        self.is("PERMISSION_DENIED")
    }

    fn is(&self, name: &str) -> bool {
        matches!(self, Self::Rejected(rejection) if rejection.error_name == name)
    }

    /// For a statement in which the time zone is the only value that someone typed.
    pub fn of_session(self) -> Error {
        if self.is("NOT_SUPPORTED") {
            unknown_zone(self.verbatim().message.trim_end_matches('.'))
        } else {
            self.verbatim()
        }
    }

    /// In the server's own words, for a guarded query's author and for statements that read no rows.
    pub fn verbatim(self) -> Error {
        let Rejection { message, error_name, error_location } = match self {
            Self::Rejected(rejection) => rejection,
            Self::Other(error) => return error,
        };
        let said = |code| {
            Error::new(code, format!("{}.", message.as_ref().unwrap_or(&error_name).trim_end_matches('.')))
        };
        match error_name.as_str() {
            "EXCEEDED_TIME_LIMIT" | "EXCEEDED_CPU_LIMIT" => timed_out(),
            "EXCEEDED_SCAN_LIMIT" => Error::new(
                ErrorCode::TooLarge,
                "The statement scanned more than the byte budget, and was stopped.",
            )
            .remedy("Filter on a partition column, select fewer columns, or raise the budget."),
            "EXCEEDED_GLOBAL_MEMORY_LIMIT" | "EXCEEDED_LOCAL_MEMORY_LIMIT" | "EXCEEDED_SPILL_LIMIT" => {
                said(ErrorCode::TooLarge).remedy("Filter or aggregate before joining and sorting.")
            }
            "QUERY_QUEUE_FULL" | "CLUSTER_OUT_OF_MEMORY" | "ADMINISTRATIVELY_KILLED" | "ABANDONED_QUERY" => {
                said(ErrorCode::Timeout).remedy("Try again when the cluster is less busy.")
            }
            "SERVER_STARTING_UP" | "SERVER_SHUTTING_DOWN" | "NO_NODES_AVAILABLE" => {
                said(ErrorCode::Unreachable).remedy("Try again when the cluster is up.")
            }
            "PERMISSION_DENIED" => said(ErrorCode::PermissionDenied),
            "QUERY_REJECTED" => said(ErrorCode::Refused),
            "READ_ONLY_VIOLATION" => not_a_query(),
            _ if error_location.is_some() => said(ErrorCode::InvalidInput),
            _ => said(ErrorCode::Query),
        }
    }

    /// For our own reads. Their errors are stored, so a message that could quote a row is left out.
    pub fn discreet(self) -> Error {
        let Self::Rejected(Rejection { error_name, .. }) = &self else { return self.verbatim() };
        let general =
            Error::new(ErrorCode::Query, format!("The database failed the read with error {error_name}."));
        match self.verbatim() {
            Error { code: ErrorCode::Query, .. } => {
                general.remedy("Select from the table in the database's own client to see the full message.")
            }
            error @ Error { code: ErrorCode::InvalidInput, .. } => Error { code: ErrorCode::Query, ..error }
                .remedy("The table may have changed just now. Check the connection again."),
            error => error,
        }
    }
}

pub(super) fn not_trino(Address { host, port, .. }: &Address) -> Error {
    unreachable(host, *port, "it did not answer as Trino does")
}

pub(super) fn busy(Address { host, port, .. }: &Address, status: StatusCode) -> Error {
    unreachable(host, *port, format!("it kept answering {status}")).remedy("Try again later.")
}

pub(super) fn status(address: &Address, status: StatusCode) -> Error {
    let Address { host, port, .. } = address;
    match status.as_u16() {
        401 | 403 => {
            Error::new(ErrorCode::Authentication, format!("The server refused the login ({status})."))
                .remedy("Check the user and the password. With a token that is no JWT, leave the user out.")
        }
        300..=399 => unreachable(host, *port, "it redirects elsewhere, and the login is not sent on")
            .remedy("Name the coordinator's or the gateway's own host and port."),
        410 => lost(),
        _ => unreachable(host, *port, format!("it answered {status}")),
    }
}

pub(super) fn transport(Address { host, port, .. }: &Address, error: &reqwest::Error) -> Error {
    let mut cause: &(dyn std::error::Error + 'static) = error;
    // An I/O error does not give what it wraps as its source.
    while let Some(inner) = match cause.downcast_ref::<std::io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as &(dyn std::error::Error + 'static)),
        None => cause.source(),
    } {
        cause = inner;
    }
    match (cause.is::<rustls::Error>(), error.is_timeout()) {
        (true, _) => tls(host, cause),
        (_, true) => unreachable(host, *port, "there was no answer in time"),
        _ => unreachable(host, *port, cause),
    }
}
