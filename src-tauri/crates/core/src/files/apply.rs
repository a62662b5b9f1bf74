//! Making the workspace agree with a folder, in one transaction.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use serde::Deserialize;
use tablekeep_domain::{Connection, Error, ErrorCode, Result, TableRecord, listed};
use tablekeep_store::{AuditAction, Db, Organization, Signature};
use ts_rs::TS;

use super::agreement::Agreements;
use super::fitting::fit_names;
use super::folder::{File, Mistakes, Place, check_manifest, read_files, unread_files};
use super::plan::{Plan, PlanAction, PlanOutcome, PlanStep};
use super::yaml::Mistake;
use crate::decisions::{About, Decision, Revision, digest, private_keys, stored_decisions};
use crate::roles::delete_role;
use crate::{Administrator, GlossaryScope};

type Tx<'a> = Db<'a, Organization>;
/// The tables between which joins were declared.
type Joined = Vec<(Connection, Vec<TableRecord>)>;

#[derive(Clone, Debug, Deserialize, TS)]
pub struct ApplyRequest {
    pub folder: PathBuf,
    pub dry_run: bool,
    /// Deletes what the files lack.
    pub prune: bool,
    /// The files win over every edit made in the workspace.
    pub overwrite: bool,
    /// The digest of the plan that a person saw. Any other plan is refused.
    pub seen: Option<String>,
}

struct Step<'a> {
    key: &'a String,
    revision: Revision<'a>,
    shown: PlanStep,
}

impl Step<'_> {
    /// Where to report a rule's refusal of it.
    fn origin(&self) -> String {
        self.shown
            .place
            .clone()
            .unwrap_or_else(|| format!("Deleting the {} {}", self.shown.kind, self.shown.subject))
    }
}

impl Administrator {
    pub async fn apply_files(&self, request: &ApplyRequest) -> Result<Plan> {
        check_manifest(&request.folder)?;
        let mut files = read_files(&request.folder)?;
        let doubts = self.screen_filed_questions(&mut files)?;
        let unread = unread_files(&request.folder);
        let apply = async { self.organization.write(|db| self.apply_in(db, &mut files, request)) };
        let (mut plan, joined) = self.dropping_logins(apply).await?;
        self.organization.finish_erasing()?;
        for (connection, tables) in joined {
            self.measure_declared(&connection, &tables.iter().collect::<Vec<_>>()).await;
        }
        if plan.applied {
            plan.warnings.extend(self.problems_of_terms(&plan.steps));
            for connection in self.organization.read(|db| db.connections())? {
                plan.warnings.extend(self.try_questions(&connection.name).await);
            }
        }
        plan.warnings.extend(
            doubts.into_iter().filter(|doubt| doubt.outlasts_run || !plan.applied).map(|doubt| doubt.text),
        );
        if !unread.is_empty() {
            plan.warnings.push(format!(
                "Not read, as not under terms, roles, tables or questions: {}.",
                listed(&unread, 5)
            ));
        }
        Ok(plan)
    }

    fn problems_of_terms(&self, steps: &[PlanStep]) -> Vec<String> {
        let saved = steps.iter().filter(|step| step.kind == "term" && step.outcome.is_taken());
        let terms = saved.filter_map(|step| {
            Some((step.place.as_ref()?, self.term(GlossaryScope::Organization, &step.subject).ok()?))
        });
        terms
            .flat_map(|(place, term)| {
                term.problems.into_iter().map(move |problem| format!("{place}: {problem}"))
            })
            .collect()
    }

    fn apply_in(&self, db: &Tx<'_>, files: &mut [File], request: &ApplyRequest) -> Result<(Plan, Joined)> {
        let warnings = fit_names(db, files)?;
        let (filed, places) = by_key(files)?;
        let (mut stored, agreements) = (stored_decisions(db)?, Agreements::read(db, &request.folder)?);
        // No export holds these, so their absence is no deletion.
        for key in private_keys(db)?.iter().filter(|key| !filed.contains_key(*key)) {
            stored.remove(key);
        }
        let steps = steps(&stored, &filed, &places, &agreements, request);
        let shown: Vec<PlanStep> = steps.iter().map(|step| step.shown.clone()).collect();
        let plan = Plan {
            unchanged: filed.len() - shown.iter().filter(|step| step.action != PlanAction::Delete).count(),
            applied: !request.dry_run && shown.iter().all(|step| step.outcome != PlanOutcome::Conflict),
            digest: digest(&shown),
            steps: shown,
            warnings,
        };
        if request.seen.as_ref().is_some_and(|seen| *seen != plan.digest) {
            return Err(Error::new(
                ErrorCode::Conflict,
                "The files or the workspace changed since the plan was made.",
            )
            .remedy("Nothing was applied. Look at the plan again."));
        }
        let folder = std::path::absolute(&request.folder).unwrap_or_default();
        let signature =
            self.signature(Some(format!("apply of {}", folder.file_name().unwrap_or_default().display())));
        let (taken, passed_over): (Vec<_>, Vec<_>) =
            steps.iter().partition(|step| step.shown.outcome.is_taken());
        if !plan.applied {
            // What a rule would refuse shows now. A conflict is rehearsed as won, or it could fake a clash.
            let all = steps
                .iter()
                .filter(|step| !matches!(step.shown.outcome, PlanOutcome::Keep | PlanOutcome::Leave));
            db.rehearse(|| self.save_refusable(db, &all.collect::<Vec<_>>(), &signature))?;
            return Ok((plan, Vec::new()));
        }
        self.save_refusable(db, &taken, &signature)?;
        agreements.note_apply(db, &filed, &passed_over.iter().map(|step| step.key).collect())?;
        Ok((plan, self.save_in_connections(db, &taken, &signature)?))
    }

    /// The steps that a rule may refuse only on seeing the rest of the workspace.
    fn save_refusable(&self, db: &Tx<'_>, steps: &[&Step<'_>], signature: &Signature) -> Result<()> {
        let (mut mistakes, mut terms) = (Mistakes::default(), Vec::new());
        for step in steps {
            let stays = step.revision.after().is_some();
            match step.revision.decision {
                Decision::Term(entry) => terms.push((step, (entry, stays))),
                Decision::Role(role) => {
                    let saved = if stays { db.put_role(role) } else { delete_role(db, &role.name) };
                    mistakes.note(step.origin(), saved)?;
                    step.revision.log(db, signature)?;
                }
                Decision::Table { .. } | Decision::Question { .. } => {}
            }
        }
        let entries: Vec<_> = terms.iter().map(|(_, entry)| *entry).collect();
        for ((step, _), saved) in
            terms.iter().zip(self.revise_terms(db, &entries, signature.via.as_deref())?)
        {
            let remedy = "Use another spelling. If that entry's file is gone or renamed it, prune as well.";
            let explained =
                |error: Error| if error.code == ErrorCode::Conflict { error.remedy(remedy) } else { error };
            mistakes.note(step.origin(), saved.map_err(explained))?;
        }
        for (name, steps) in by_connection(steps) {
            let Some(connection) = db.connection_named(name)? else { continue };
            let revisions: Vec<_> = steps.iter().map(|step| step.revision).collect();
            for (at, error) in self.revise_deprecations(db, &connection, &revisions, signature)? {
                mistakes.add(steps[at].origin(), &error);
            }
        }
        mistakes.refuse_any()
    }

    fn save_in_connections(
        &self,
        db: &Tx<'_>,
        steps: &[&Step<'_>],
        signature: &Signature,
    ) -> Result<Vec<(Connection, Vec<TableRecord>)>> {
        let mut joined = Vec::new();
        for (name, steps) in by_connection(steps) {
            let Some(connection) = db.connection_named(name)? else {
                for Step { key, revision, .. } in steps {
                    db.put_waiting_decision(name, key, revision.after())?;
                    revision.log(db, signature)?;
                }
                continue;
            };
            let revisions: Vec<_> = steps.iter().map(|step| step.revision).collect();
            self.revise_questions(db, &connection, &revisions, signature)?;
            self.revise_tables(db, &connection, &revisions, signature)?;
            let ends = revisions.iter().filter_map(|revision| match revision.after()? {
                Decision::Table { about: About::Join { path, declared: true }, .. } => {
                    Some([&path.table, &path.target])
                }
                _ => None,
            });
            let (ends, mut tables): (HashSet<_>, _) = (ends.flatten().collect(), db.tables(connection.id)?);
            tables.retain(|table| table.has_card() && ends.contains(&table.name));
            joined.extend((!tables.is_empty()).then_some((connection, tables)));
        }
        Ok(joined)
    }
}

fn by_connection<'s, 'a>(steps: &[&'s Step<'a>]) -> BTreeMap<&'a str, Vec<&'s Step<'a>>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for &step in steps {
        if let Some(name) = step.revision.decision.connection() {
            grouped.entry(name).or_default().push(step);
        }
    }
    grouped
}

type Places<'a> = HashMap<String, Place<'a>>;

fn by_key(files: &[File]) -> Result<(BTreeMap<String, Decision>, Places<'_>)> {
    let (mut filed, mut places, mut mistakes) = (BTreeMap::new(), Places::new(), Mistakes::default());
    for File { path, decisions, .. } in files {
        if let Err(Mistake(line, error)) = decisions {
            mistakes.add(Place(path, *line), error);
        }
        for (line, decision) in decisions.iter().flatten() {
            let (key, place) = (decision.key(), Place(path, *line));
            if let Some(other) = places.insert(key.clone(), place) {
                let message = format!("The {} {} is also at {other}.", decision.kind(), decision.subject());
                mistakes.add(place, &Error::invalid(message).remedy("Keep one."));
            }
            filed.insert(key, decision.clone());
        }
    }
    mistakes.refuse_any().map(|()| (filed, places))
}

fn steps<'a>(
    stored: &'a BTreeMap<String, Decision>,
    filed: &'a BTreeMap<String, Decision>,
    places: &Places<'_>,
    agreements: &Agreements,
    request: &ApplyRequest,
) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    for (key, decision) in filed.iter().chain(stored.iter().filter(|(key, _)| !filed.contains_key(*key))) {
        let (own, theirs) = (stored.get(key), filed.get(key));
        if own
            .zip(theirs)
            .is_some_and(|(own, theirs)| own.fields() == theirs.fields() && !own.is_approved_anew_in(theirs))
        {
            continue;
        }
        let mut shown =
            PlanStep::new(decision, [own, theirs], agreements.who_moved(key, own, theirs), request);
        shown.place = places.get(key).map(ToString::to_string);
        let action = match shown.action {
            PlanAction::Add => AuditAction::Add,
            PlanAction::Update => AuditAction::Edit,
            PlanAction::Delete => AuditAction::Delete,
        };
        steps.push(Step { key, revision: Revision { action, decision }, shown });
    }
    steps.sort_by_cached_key(|Step { shown, revision, .. }| {
        let connection = revision.decision.connection().map(str::to_owned);
        (shown.caution.is_none(), shown.outcome, connection, shown.subject.to_lowercase(), shown.kind)
    });
    steps
}
