//! Publications: their format, the files and databases that hold them, and a follower's copy.

mod database;
mod exposure;
mod file;
mod following;
pub mod format;
mod messages;
mod place;
mod publishing;
mod screening;

use tablekeep_secrets as secrets;

pub use self::database::Visit;
pub use self::exposure::Exposure;
pub use self::following::{CopyStatus, Follower, Synced, followed_access, hide_unreadable, is_follower};
pub use self::messages::Message;
pub use self::publishing::{
    Host, PublicationRow, Published, Publisher, hold_back_forgotten, note_withdrawal, pause_publications,
    publications,
};
pub use self::screening::screen_shared;
