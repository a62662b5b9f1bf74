//! Questions that somebody offers for approval. Nothing of a conversation leaves it in any other way.

use tablekeep_domain::{Error, ErrorCode, QuestionDraft, Result, VerifiedQuestion};

use super::basis::terms_as_of;
use crate::Session;
use crate::impact::start_considering;

const MOST_WAITING: usize = 1_000;

impl Session {
    /// It is held to this session's role by the cards, and is run only when an administrator approves it.
    pub(crate) fn take_offer(&self, connection: &str, draft: &QuestionDraft, sender: &str) -> Result<()> {
        let (offer, connection) = (self.offered(connection, draft, sender)?, self.connection(connection)?);
        self.organization.write(|db| {
            let worded = db.questions_worded(connection.id, &offer.draft.question)?;
            if worded.iter().any(|known| known.draft.sql == offer.draft.sql) {
                return Ok(());
            }
            if db.waiting_questions(connection.id)?.len() >= MOST_WAITING {
                return Err(Error::new(
                    ErrorCode::TooLarge,
                    format!("{MOST_WAITING} questions wait already."),
                )
                .remedy("Ask the administrator to review them."));
            }
            if !db.has_questions(connection.id)? {
                start_considering(db, &connection)?;
            }
            db.put_question(connection.id, &offer).map(drop)
        })
    }

    pub(crate) fn offered(
        &self,
        connection: &str,
        draft: &QuestionDraft,
        sender: &str,
    ) -> Result<VerifiedQuestion> {
        let draft = QuestionDraft { pinned: false, ..draft.tidied()? };
        let mut grounds = self.grounds(&*self.reach(connection)?, &draft)?;
        grounds.mistake.map_or(Ok(()), Err)?;
        let terms = std::mem::take(&mut grounds.basis.terms);
        grounds.basis.terms = self.organization.read(|db| terms_as_of(db, terms))?;
        let offered_by = Some(sender.to_owned());
        Ok(VerifiedQuestion {
            id: 0,
            draft,
            approval: None,
            offered_by,
            basis: grounds.basis,
            untried: None,
            marks: Vec::new(),
        })
    }
}
