//! A restore must not bring back a token that was withdrawn since the backup.

use jiff::Timestamp;
use tablekeep_domain::{Person, Result};
use tablekeep_store::{Db, Organization};

/// `present` are the people of the workspace that is replaced, who stay as they are. The backup's others return
/// with their tokens expired.
pub(crate) fn carry_people_over(
    present: &[Person],
    backup: &Db<'_, Organization>,
    now: Timestamp,
) -> Result<()> {
    // Calls go by whole seconds, so a fraction would leave the tokens good for the rest of this one.
    let now = Timestamp::from_second(now.as_second()).unwrap_or(now);
    for person in backup.people()? {
        backup.put_person(&Person { expires_at: Some(now), ..person })?;
    }
    present.iter().try_for_each(|person| backup.put_person(person))
}
