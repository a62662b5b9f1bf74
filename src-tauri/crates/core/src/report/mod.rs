//! A connection's change history for a period, as one file to pass around.

mod day;
mod document;
mod html;
mod markdown;

use std::path::PathBuf;

use jiff::tz::TimeZone;
use serde::Deserialize;
use tablekeep_domain::{Change, Error, Result, change_summary, counted};
use ts_rs::TS;

use self::day::typed_day;
pub(crate) use self::document::{Block, Destination, Document, Opening};
use crate::impact::Assessment;
use crate::{Owner, Replace};

operations! { session;
    write_report(request: ReportRequest) -> usize = session.write_report(&request);
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ReportRequest {
    pub connection: String,
    /// Its ending chooses the format.
    pub to: PathBuf,
    /// Both days count, in this machine's time zone.
    pub since: Option<String>,
    pub until: Option<String>,
    pub replace: Replace,
}

const OPENING: Opening = Opening { title_start: "Changes in", lead_end: ", newest first." };

impl Owner {
    /// Returns how many events it holds.
    pub fn write_report(&self, request: &ReportRequest) -> Result<usize> {
        let ReportRequest { connection, to, since, until, replace } = request;
        let [since, until] = [since, until].map(|day| day.as_deref().map(typed_day).transpose());
        let (since, until) = (since?, until?);
        let destination = Destination::new(to, *replace, &OPENING)?;
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Error::invalid("The period ends before it begins."));
        }
        let (stored, tables) = self.stored_tables(connection)?;
        let history = self.organization.read(|db| Assessment::new(db, &stored, &tables)?.history())?;
        let (zone, mut events) = (TimeZone::system(), Vec::new());
        for (entry, terms) in history {
            let at = entry.at.to_zoned_datetime(zone.clone());
            if since.is_some_and(|since| at.date() < since) || until.is_some_and(|until| at.date() > until) {
                continue;
            }
            let diff: Vec<_> = entry.changes.iter().flat_map(Change::sides).collect();
            let blocks = [
                entry.note.map(Block::Text),
                change_summary(&entry.changes).map(Block::Text),
                (!diff.is_empty()).then_some(Block::Diff(diff)),
                (!terms.is_empty()).then(|| Block::Labelled("Terms affected", terms.join(", "))),
            ];
            let beside = vec![entry.state.label().to_owned(), at.strftime("%Y-%m-%d %H:%M %Z").to_string()];
            events.push(Block::Section(
                entry.name.to_string(),
                beside,
                blocks.into_iter().flatten().collect(),
            ));
        }
        let from = since.map_or("the beginning".to_owned(), |day| day.to_string());
        let last = until.unwrap_or_else(|| self.now().to_zoned_datetime(zone).date());
        let (count, title) = (events.len(), format!("{} {connection}", OPENING.title_start));
        let lead = format!("{} from {from} to {last}{}", counted(count, "event"), OPENING.lead_end);
        destination.write(&Document { title, lead, blocks: events }).map(|()| count)
    }
}
