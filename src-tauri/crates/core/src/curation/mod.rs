//! What an administrator does to tables by hand.

mod copies;
mod copy_names;
mod deprecation;
mod edits;
mod erasure;
mod joins;
mod notes;
mod signals;

use tablekeep_domain::{ColumnEdit, Join, JoinPath, Signal, SignalKind, TableName};

pub use self::copies::LikelyCopy;
pub(crate) use self::deprecation::check_replacement;
pub use self::edits::{EditOutcome, LiveColumn, PersonalFlag};
pub(crate) use self::edits::{stored_column_names, tidy_description};
pub use self::joins::{JoinEnd, JoinRow};
pub(crate) use self::joins::{check_join, toward_key};
use crate::{RecentNote, TableRef};

operations! { session;
    describe_table(connection: String, table: TableRef, description: Option<String>) -> () =
        session.administrator()?.describe_table(&connection, &table, description);
    deprecate(connection: String, table: TableRef, deprecated: bool, use_instead: Option<TableRef>) -> () =
        session.administrator()?.deprecate(&connection, &table, deprecated, use_instead.as_ref());
    deprecation_suggestions(connection: String) -> Vec<LikelyCopy> = session.administrator()?.deprecation_suggestions(&connection);
    answer_deprecations(connection: String, tables: Vec<TableRef>, accept: bool) -> Vec<LikelyCopy> =
        session.administrator()?.answer_deprecations(&connection, &tables, accept);
    live_columns(connection: String, table: TableRef) -> Vec<LiveColumn> =
        session.administrator()?.live_columns(&connection, &table).await;
    edit_column(connection: String, table: TableRef, column: String, edit: ColumnEdit) -> EditOutcome =
        session.administrator()?.edit_column(&connection, &table, &column, |stored| *stored = edit).await;
    flag_columns(connection: String, flags: Vec<PersonalFlag>) -> EditOutcome =
        session.administrator()?.flag_columns(&connection, flags).await;
    recent_notes() -> Vec<RecentNote> = session.administrator()?.recent_notes();
    describe_with_note(id: String, column: Option<String>, text: Option<String>) -> () =
        session.administrator()?.describe_with_note(&id, column.as_deref(), text.as_deref()).await;
    connection_joins(connection: String) -> Vec<JoinRow> = session.connection_joins(&connection);
    rejected_joins(connection: String) -> Vec<JoinPath> = session.rejected_joins(&connection);
    declare_join(connection: String, ends: [JoinEnd; 2]) -> Option<Join> = session.administrator()?.declare_join(&connection, ends).await;
    reject_join(connection: String, ends: [JoinEnd; 2]) -> JoinPath = session.administrator()?.reject_join(&connection, &ends);
    withdraw_join(connection: String, ends: [JoinEnd; 2]) -> JoinPath = session.administrator()?.withdraw_join(&connection, &ends);
    accept_signal(connection: String, table: TableRef, kind: SignalKind, column: Option<String>) -> Vec<Signal> =
        session.administrator()?.accept_signal(&connection, &table, kind, column.as_deref());
    cleanup(connection: String, tables: Vec<TableRef>) -> Vec<TableName> = session.administrator()?.cleanup(&connection, &tables).await;
    reset(connection: String, tables: Vec<TableRef>) -> Vec<TableName> = session.administrator()?.reset(&connection, &tables);
}
