//! Joins the workspace to the `team` crate, which knows publications and their places.

mod contents;
mod following;
mod in_step;
mod publishing;

pub use tablekeep_team::format::SERVER;
pub use tablekeep_team::{CopyStatus, PublicationRow, Published, Synced};

pub use self::in_step::InStep;
pub(crate) use self::in_step::TeamProgress;
use crate::{QuestionDraft, SecretInput, TableRef};

operations! { session;
    publications() -> Vec<PublicationRow> = session.publications();
    publish(role: String, to: String, password: SecretInput, replace: bool) -> Published =
        session.administrator()?.publish(&role, &to, password, replace).await;
    unpublish(id: i64, withdraw: bool) -> () = session.administrator()?.publisher().unpublish(id, withdraw).await;
    readers(id: i64) -> Vec<String> = session.unless_stopped(session.administrator()?.publisher().readers(id)).await;
    set_reader(id: i64, login: String, granted: bool) -> () =
        session.administrator()?.publisher().set_reader(id, &login, granted).await;
    following() -> Option<CopyStatus> = session.following();
    follow(from: String, role: Option<String>, password: SecretInput) -> Synced =
        session.follow(&from, role, password).await;
    local_notes(connection: String, table: TableRef) -> Vec<String> = session.local_notes(&connection, &table);
    sync_team() -> () = session.unless_stopped(session.sync_team()).await;
    unfollow() -> () = session.unfollow().await;
    offer_question(connection: String, draft: QuestionDraft) -> () = session.offer_question(&connection, &draft).await;
    suggest_to_organization(term: String) -> () = session.suggest_to_organization(&term).await;
}
