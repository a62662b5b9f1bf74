//! Columns that mark rows as deleted, out of use or superseded. The name suggests one, and the values must agree.

use jiff::civil::Date;
use tablekeep_domain::{Card, FilterKind, RowFilter, TypeFamily, Withheld};

use super::Rows;
use crate::names::among;

/// What a column's name says, without the words that only say "flag" or "date".
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Deleted,
    /// `del`, which also stands for a delivery.
    PerhapsDeleted,
    /// Who deleted it, or why.
    Deletion,
    InUse,
    Current,
    ValidTo,
    /// A subscription ends too, so only a year such as 9999 makes it a version's end.
    End,
    /// A version's start or number.
    Start,
}

/// Each name with its words run together, as PostgreSQL leaves `IsDeleted`.
#[rustfmt::skip]
const NAMES: [(Mark, &[&str]); 8] = [
    (Mark::Deleted, &["deleted", "delete", "deletion", "removed", "discarded", "isdeleted", "isdelete", "deletedat",
        "deletedon", "softdeleted", "삭제"]),
    (Mark::PerhapsDeleted, &["del", "isdel", "delyn"]),
    (Mark::Deletion, &["deletedby", "deletedbyid", "deletereason", "deletionreason", "deletedreason"]),
    (Mark::InUse, &["use", "useyn", "useat", "사용"]),
    (Mark::Current, &["current", "curr", "latest", "iscurrent", "islatest", "currentversion", "latestversion", "최신"]),
    (Mark::ValidTo, &["validto", "validuntil", "validthru", "validend", "effectiveto", "effectiveend",
        "effectiveuntil", "effto", "effend", "superseded", "유효종료"]),
    (Mark::End, &["end", "to", "thru", "expiry", "expiration", "종료"]),
    (Mark::Start, &["validfrom", "validstart", "effectivefrom", "effectivestart", "effective", "eff", "efffrom",
        "effstart", "start", "begin", "bgn", "strt", "from", "version", "versionnumber", "revision", "시작", "유효시작"]),
];

fn truth(value: &str) -> Option<bool> {
    match value.trim().to_ascii_lowercase().as_str() {
        "y" | "yes" | "t" | "true" | "1" => Some(true),
        "n" | "no" | "f" | "false" | "0" => Some(false),
        _ => None,
    }
}

fn is_no_time(value: &str) -> bool {
    matches!(value.trim(), "" | "0")
        || ["0000", "0001-01-01", "1900-01-01", "1970-01-01"].iter().any(|start| value.starts_with(start))
        || is_endless(value)
}

fn is_endless(value: &str) -> bool {
    let year = value.get(..4).and_then(|year| year.parse::<u16>().ok());
    value == "infinity"
        || value.len() >= 8 && matches!(year, Some(2099 | 2100 | 2999 | 3000 | 4712 | 5999 | 9999))
}

/// Whether a flag's value marks a row that counts.
fn flag_keeps(kind: FilterKind, value: &str) -> bool {
    match kind {
        FilterKind::SoftDelete => truth(value) == Some(false) || value.trim().is_empty(),
        FilterKind::InUse | FilterKind::CurrentVersion => truth(value) == Some(true),
    }
}

impl Rows<'_> {
    pub(super) fn filters(&self) -> Vec<RowFilter> {
        let marks: Vec<_> = self.all().filter_map(|at| Some((at, self.mark(at)?))).collect();
        if marks.is_empty() {
            return Vec::new();
        }
        let marked = |wanted: &[Mark]| -> Vec<usize> {
            marks.iter().filter(|(_, mark)| wanted.contains(mark)).map(|(at, _)| *at).collect()
        };
        let first_flag = |wanted: &[Mark], kind| {
            let flags =
                marks.iter().filter(|(at, mark)| wanted.contains(mark) && !self.means_otherwise(*at, *mark));
            flags.into_iter().find_map(|(at, _)| self.flag(*at, kind))
        };
        let among_others = |filter: RowFilter, marks: &[Mark]| {
            let related =
                self.names(&marked(marks)).into_iter().filter(|name| *name != filter.column).collect();
            RowFilter { related, ..filter }
        };

        let deleted = first_flag(&[Mark::Deleted, Mark::PerhapsDeleted], FilterKind::SoftDelete)
            .or_else(|| marks.iter().find_map(|(at, mark)| self.deletion_time(*at, *mark)))
            .map(|filter| among_others(filter, &[Mark::Deleted, Mark::PerhapsDeleted, Mark::Deletion]));
        let in_use = first_flag(&[Mark::InUse], FilterKind::InUse);
        let versioning = [Mark::Current, Mark::ValidTo, Mark::End, Mark::Start];
        let ends = marks.iter().filter(|_| !marked(&[Mark::Start]).is_empty());
        let current = first_flag(&[Mark::Current], FilterKind::CurrentVersion)
            .into_iter()
            .chain(ends.filter_map(|(at, mark)| self.open_end(*at, *mark)))
            .find_map(|filter| {
                let versions_of = self.names(&self.versioned(&filter, &marked(&versioning))?);
                Some(among_others(RowFilter { versions_of, ..filter }, &versioning))
            });
        [deleted, in_use, current].into_iter().flatten().collect()
    }

    fn mark(&self, at: usize) -> Option<Mark> {
        let is_filler = |word: &str| {
            among!(word, "is flag at on date time utc soft row record rec dbt dw scd sys fivetran")
        };
        let words = &self.words[at];
        let known = |with_subject: bool| {
            let core =
                words.iter().filter(|word| !is_filler(word) && (with_subject || !self.subject.has(word)));
            let core: String = core.map(String::as_str).collect();
            let (mark, _) = NAMES.iter().find(|(_, names)| names.contains(&core.as_str()))?;
            (*mark != Mark::InUse || !words.is("use")).then_some(*mark)
        };
        known(true).or_else(|| words.any(|word| self.subject.has(word)).then(|| known(false))?)
    }

    /// Whether the table shows that a flag of such a name is about something else than its rows' standing.
    fn means_otherwise(&self, at: usize, mark: Mark) -> bool {
        let others = || self.all().filter(|other| *other != at);
        match mark {
            // A coupon that was used has been redeemed.
            Mark::InUse => {
                let is_use = |other: usize| {
                    self.words[other].first().is_some_and(|word| among!(word, "use used 사용"))
                };
                let is_period = |other: usize| self.words[other].len() > 2;
                others().any(|other| self.holds_times(other) && is_use(other) && !is_period(other))
            }
            Mark::Deleted | Mark::PerhapsDeleted => {
                let is_right = |other: &usize| {
                    let is_action = |word: &str| {
                        among!(word, "read write create insert update edit modify select view save execute")
                    };
                    let values = &self.profiles[*other].distinct;
                    self.words[*other].any(is_action)
                        && !values.is_empty()
                        && values.iter().all(|(value, _)| truth(value).is_some())
                };
                let lists_rights = self.subject.any(|word| {
                    among!(word, "auth author authority permission privilege grant acl right 권한")
                });
                let set = self.profiles[at].distinct.iter().filter(|(value, _)| truth(value) == Some(true));
                let is_usual = set.map(|(_, rows)| *rows as usize).sum::<usize>() * 2 > self.len();
                others().filter(is_right).count() > usize::from(!lists_rights)
                    || mark == Mark::PerhapsDeleted && is_usual && self.is_of_deliveries()
            }
            _ => false,
        }
    }

    fn is_of_deliveries(&self) -> bool {
        self.subject.any(|word| among!(word, "order delivery shipment"))
    }

    /// The filter that keeps these of a column's values, and its nulls or not.
    fn keeping(&self, at: usize, kind: FilterKind, keeps: impl Fn(&str) -> bool, null: bool) -> RowFilter {
        let profile = &self.profiles[at];
        let mut values: Vec<_> = profile
            .distinct
            .iter()
            .filter(|(value, _)| keeps(value))
            .map(|(value, _)| (*value).to_owned())
            .collect();
        values.sort();
        RowFilter {
            kind,
            column: self.column(at).name.clone(),
            excludes_rows: values.len() < profile.distinct.len() || !null && !self.is_filled(at),
            null: null && !self.is_filled(at),
            values,
            versions_of: Vec::new(),
            related: Vec::new(),
        }
    }

    fn flag(&self, at: usize, kind: FilterKind) -> Option<RowFilter> {
        let profile = &self.profiles[at];
        // Some write 2 or D for a deleted row.
        let is_flag = |(value, _): &(&str, u32)| {
            truth(value).is_some()
                || kind == FilterKind::SoftDelete && matches!(value.trim(), "" | "2" | "D" | "X")
        };
        // A null in a use flag says neither, so it is not taken for a row out of use.
        let filter =
            self.keeping(at, kind, |value| flag_keeps(kind, value), kind != FilterKind::CurrentVersion);
        let keeps_some = !filter.values.is_empty() || filter.null && kind == FilterKind::SoftDelete;
        (profile.filled > 0 && profile.distinct.iter().all(is_flag) && keeps_some).then_some(filter)
    }

    fn deletion_time(&self, at: usize, mark: Mark) -> Option<RowFilter> {
        let (column, profile) = (self.column(at), &self.profiles[at]);
        let times = || profile.distinct.iter().filter(|(value, _)| !is_no_time(value));
        let is_unix = |value: &str| column.family == TypeFamily::Integer && matches!(value.len(), 10 | 13);
        let is_named_so = self.words[at].any(|word| among!(word, "at on date time deletedat deletedon"));
        let is_time = self.holds_times(at)
            || (is_named_so || times().next().is_some()) && times().all(|(value, _)| is_unix(value));
        let deleted: usize = times().map(|(_, rows)| *rows as usize).sum();
        let is_likely = match mark {
            Mark::Deleted => deleted < self.len(),
            Mark::PerhapsDeleted => deleted * 4 <= self.len() && !self.is_of_deliveries(),
            _ => false,
        };
        let is_ahead = |value: &str| {
            value.get(..10).and_then(|day| day.parse().ok()).is_some_and(|day: Date| self.today < day)
        };
        let is_scheduled = times().filter(|(value, _)| is_ahead(value)).count() * 2 > times().count().max(1);
        let filter = (is_time && is_likely && !is_scheduled)
            .then(|| self.keeping(at, FilterKind::SoftDelete, is_no_time, true));
        filter.filter(|filter| filter.values.len() <= 2)
    }

    fn open_end(&self, at: usize, mark: Mark) -> Option<RowFilter> {
        // Each of a subscription's periods was paid for.
        let lists_periods =
            among!(self.subject.head(), "subscription contract membership lease rental period term");
        let is_end = (mark == Mark::ValidTo || mark == Mark::End && !lists_periods) && self.holds_times(at);
        let filter = is_end.then(|| self.keeping(at, FilterKind::CurrentVersion, is_endless, true))?;
        let is_open = !filter.values.is_empty() || filter.null && mark == Mark::ValidTo;
        (is_open && filter.values.len() <= 2).then_some(filter)
    }

    /// The columns of which there are several rows, and only one that the filter keeps.
    fn versioned(&self, filter: &RowFilter, versioning: &[usize]) -> Option<Vec<usize>> {
        let profile = &self.profiles[self.all().find(|at| self.column(*at).name == filter.column)?];
        let is_current = |row: &usize| {
            profile.at(*row).map_or(filter.null, |value| filter.values.iter().any(|own| own == value))
        };
        let in_keys = self.declared_keys().filter_map(|key| {
            let rest: Vec<_> = key.iter().copied().filter(|at| !versioning.contains(at)).collect();
            (rest.len() < key.len() && !rest.is_empty()).then_some(rest)
        });
        let is_row_id =
            |at: usize| self.words[at].head() == "sk" || self.declared_keys().any(|key| key == [at]);
        let ids: Vec<_> =
            self.all().filter(|at| self.identifies(*at) && self.is_filled(*at) && !is_row_id(*at)).collect();
        let candidates = in_keys.chain(ids.iter().map(|at| vec![*at])).chain(ids.get(..2).map(<[_]>::to_vec));
        let fitting: Vec<_> = candidates
            .filter(|columns| self.is_unique_among(columns, (0..self.len()).filter(is_current)))
            .collect();
        // A sample of a large table may hold no two versions of anything.
        let is_sparse = !self.whole && filter.excludes_rows;
        fitting
            .iter()
            .find(|columns| !self.is_unique(columns))
            .or(fitting.first().filter(|_| is_sparse))
            .cloned()
    }
}

/// Brings the flags up to what the scan found, and drops the filters whose values may not be told.
pub fn settle_filters(card: &mut Card) {
    let mut filters = std::mem::take(&mut card.row_facts.filters);
    filters.retain_mut(|filter| {
        let Some(column) = card.column(&filter.column) else { return false };
        let is_flag = filter.values.iter().all(|value| flag_keeps(filter.kind, value));
        if let Some((set, rows)) = column.values.codes.as_ref().filter(|_| is_flag).zip(card.rows)
            && let Some(filled) = set.values.iter().map(|code| code.count).sum::<Option<u64>>()
        {
            let present = set.values.iter().filter(|code| code.count > Some(0));
            let (kept, others): (Vec<_>, Vec<_>) =
                present.partition(|code| flag_keeps(filter.kind, &code.value));
            filter.values = kept.iter().map(|code| code.value.clone()).collect();
            filter.null |= filled < rows.count && filter.kind != FilterKind::CurrentVersion;
            filter.excludes_rows |= !others.is_empty();
        }
        column.withheld != Some(Withheld::Personal) && (filter.null || !filter.values.is_empty())
    });
    card.row_facts.filters = filters;
}
