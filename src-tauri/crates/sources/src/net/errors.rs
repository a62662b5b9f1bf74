//! The drivers' errors as messages with remedies.

use sqlx::mysql::MySqlDatabaseError;
use tablekeep_domain::{Address, Error, ErrorCode};

use crate::budget::too_much_temporary_space;
use crate::result::{locked, timed_out};

/// MySQL's error number or PostgreSQL's SQLSTATE, and the server's message.
pub(super) fn reported(error: &sqlx::Error) -> Option<(String, &str)> {
    let error = error.as_database_error()?;
    let number = error.try_downcast_ref::<MySqlDatabaseError>().map(|error| error.number().to_string());
    Some((number.or(error.code().map(Into::into))?, error.message().trim_end_matches('.')))
}

pub(crate) fn lost() -> Error {
    Error::new(ErrorCode::Unreachable, "The connection to the database was lost.")
        .remedy("Check that the server is running and reachable, then try again.")
}

pub(super) fn silent() -> Error {
    Error { message: "The database stopped answering.".into(), ..lost() }
}

pub(crate) fn unreachable(host: &str, port: u16, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Unreachable, format!("Could not connect to {host} on port {port}: {cause}."))
        .remedy("Check the host and the port, and that the server is running and reachable from here.")
}

pub(crate) fn tls(host: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Tls, format!("Could not set up TLS with {host}: {cause}.")).remedy(
        "Give the server's CA file with sslrootcert= in the URL. To choose less, change the connection's TLS \
         setting, or add sslmode=require (encrypted, not verified) or sslmode=disable to the URL.",
    )
}

/// `method` is the server's name for a way to log in.
pub(super) fn unsupported_login(address: &Address, method: &str, supported: &str) -> Error {
    let user = &address.user;
    let message = format!("The server asks \"{user}\" to log in with {method}, which is not supported.");
    Error::new(ErrorCode::Authentication, message).remedy(format!("Use an account with {supported}."))
}

pub(super) fn connecting(address: &Address, error: &sqlx::Error) -> Error {
    let Address { host, port, user, database, .. } = address;
    let Some((code, message)) = reported(error) else {
        return match error {
            sqlx::Error::Io(cause) if cause.kind() == std::io::ErrorKind::InvalidData => tls(host, cause),
            sqlx::Error::Io(cause) if cause.kind() != std::io::ErrorKind::UnexpectedEof => {
                unreachable(host, *port, cause)
            }
            _ => unreachable(host, *port, format!("it did not answer as {} does", address.engine.label())),
        };
    };
    let refused = |code| Error::new(code, format!("The server refused the login of \"{user}\": {message}."));
    match code.as_str() {
        "3D000" | "1049" => Error::not_found(format!("The server has no database named \"{database}\"."))
            .remedy("Check the database's name, including its letter case."),
        "1044" | "42501" => refused(ErrorCode::PermissionDenied).remedy(format!(
            "Check that the database \"{database}\" exists and that this account may use it."
        )),
        "42704" | "22023" | "42601" | "55P02" if !address.parameters.options.is_empty() => {
            refused(ErrorCode::InvalidInput)
                .remedy("Check the connection's session options (options= in the URL).")
        }
        "3159" => refused(ErrorCode::Tls).remedy("Turn on TLS, with sslmode= in the URL or the TLS setting."),
        "28P01" | "28000" | "1045" | "1698" | "1130" | "1862" => refused(ErrorCode::Authentication).remedy(
            "Check the user name and the password, and that the account may connect from this machine.",
        ),
        _ => refused(ErrorCode::Unreachable).remedy("Try again later, or ask the database's administrator."),
    }
}

/// For a guarded query, whose author needs the server's own words.
pub(super) fn querying(error: &sqlx::Error) -> Error {
    let Some((code, message)) = reported(error) else { return lost() };
    match code.as_str() {
        "57014" | "1969" | "3024" | "1317" => timed_out(),
        _ if is_lock(error) => locked(),
        "53400" | "1114" => too_much_temporary_space(),
        "1053" | "1927" | "4031" => lost(),
        code if code.starts_with("08") || code.starts_with("57P") => lost(),
        "42501" | "1142" | "1143" => Error::new(ErrorCode::PermissionDenied, format!("{message}.")),
        "1298" => unknown_zone(message),
        _ => {
            let details = error
                .as_database_error()
                .and_then(|e| e.try_downcast_ref::<sqlx::postgres::PgDatabaseError>());
            let remedy = details.and_then(|details| details.hint()).map(str::to_owned);
            Error { code: ErrorCode::Query, message: format!("{message}."), remedy }
        }
    }
}

pub(super) fn is_lock(error: &sqlx::Error) -> bool {
    reported(error).is_some_and(|(code, _)| matches!(&*code, "55P03" | "40P01" | "40001" | "1205" | "1213"))
}

/// For the statements that set the limits, in which the time zone is the only value that someone typed.
pub(super) fn of_limits(error: &sqlx::Error) -> Option<Error> {
    const INVALID_PARAMETER_VALUE: &str = "22023";
    reported(error)
        .filter(|(code, _)| code == INVALID_PARAMETER_VALUE)
        .map(|(_, message)| unknown_zone(message))
}

pub(crate) fn unknown_zone(message: &str) -> Error {
    Error::invalid(format!("The server does not know the connection's time zone: {message}."))
        .remedy("Choose a zone that it knows, or an offset such as +09:00.")
}

/// For our own reads. Their errors are stored, so a message that could quote a row is left out.
pub(super) fn reading(error: &sqlx::Error) -> Error {
    let general = querying(error);
    let Some((code, message)) =
        reported(error).filter(|_| matches!(general.code, ErrorCode::Query | ErrorCode::PermissionDenied))
    else {
        return general;
    };
    let quoted = |code| Error::new(code, format!("The database refused the read: {message}."));
    match code.as_str() {
        "42501" | "1142" | "1143" => {
            quoted(ErrorCode::PermissionDenied).remedy("Grant SELECT to this account.")
        }
        "42P01" | "42703" | "1146" | "1054" | "1356" => quoted(ErrorCode::Query)
            .remedy("The table may have changed just now. Check the connection again."),
        "1104" => quoted(ErrorCode::TooLarge),
        _ => Error::new(ErrorCode::Query, format!("The database failed the read with error {code}."))
            .remedy("Select from the table in the database's own client to see the full message."),
    }
}
