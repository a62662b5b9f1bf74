use std::path::PathBuf;

use clap::Args;
use tablekeep_core::{
    ApplyRequest, Error, ErrorCode, Plan, PlanAction, PlanField, PlanOutcome, PlanStep, Result,
};
use tablekeep_domain::counted;

use crate::{Context, Exit};

const MOST_WARNINGS: usize = 20;

/// Write terms, verified questions, descriptions, flags, joins, deprecations and roles as YAML files
#[derive(Args)]
pub(crate) struct Export {
    dir: PathBuf,
    /// Give up edits in the files that were never applied
    #[arg(long)]
    replace: bool,
}

/// Show how exported files differ from the workspace, then add and update in one transaction
#[derive(Args)]
pub(crate) struct Apply {
    dir: PathBuf,
    /// Show the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also delete what the files lack
    #[arg(long)]
    prune: bool,
    /// Let the files overwrite edits made in the workspace since the export
    #[arg(long)]
    yes: bool,
}

impl Export {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let done = session.administrator()?.export_files(&self.dir, self.replace)?;
        if done.private > 0 {
            out.warn(&format!(
                "Left out for quoting a personal value: {}.",
                counted(done.private, "question")
            ));
        }
        out.show(&done, || {
            let (written, removed) = (counted(done.written.len(), "file"), done.removed.len());
            format!(
                "Exported to {}: {written} written, {removed} removed, {} unchanged.",
                self.dir.display(),
                done.unchanged
            )
        })
    }
}

impl Apply {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let administrator = session.administrator()?;
        let request = ApplyRequest {
            folder: self.dir,
            dry_run: true,
            prune: self.prune,
            overwrite: self.yes,
            seen: None,
        };
        let mut plan = administrator.apply_files(&request).await?;
        if !out.json && !plan.steps.is_empty() {
            out.show(&plan, || plan.steps.iter().map(step_text).collect())?;
        }
        let conflicts = count(&plan, PlanOutcome::Conflict);
        if !self.dry_run && conflicts == 0 {
            let request = ApplyRequest { dry_run: false, seen: Some(plan.digest), ..request };
            plan = administrator.apply_files(&request).await?;
        }
        plan.warnings.iter().take(MOST_WARNINGS).for_each(|warning| out.warn(warning));
        if plan.warnings.len() > MOST_WARNINGS {
            out.note(&format!("--json lists all {} warnings.", plan.warnings.len()));
        }
        out.show(&plan, || summary(&plan))?;
        if let kept @ 1.. = count(&plan, PlanOutcome::Keep) {
            out.warn(&format!(
                "The files lack {} made in the workspace. Export to bring them up to date, or add --yes to overwrite.",
                counted(kept, "edit")
            ));
        }
        if conflicts == 0 {
            return Ok(Exit::Done);
        }
        let message =
            format!("The files would overwrite {} made in the workspace.", counted(conflicts, "edit"));
        let error = Error::new(ErrorCode::Conflict, message)
            .remedy("Nothing was applied. Make the two sides agree, or add --yes to let the files win.");
        if !self.dry_run {
            return Err(error);
        }
        out.warn(&error.to_string());
        Ok(Exit::Done)
    }
}

fn count(plan: &Plan, outcome: PlanOutcome) -> usize {
    plan.steps.iter().filter(|step| step.outcome == outcome).count()
}

fn step_text(PlanStep { action, outcome, kind, subject, place, fields, caution }: &PlanStep) -> String {
    let (verb, done_here) = match action {
        PlanAction::Add => ("add", "deleted"),
        PlanAction::Update => ("update", "edited"),
        PlanAction::Delete => ("delete", "added or edited"),
    };
    let (verb, why) = match outcome {
        PlanOutcome::Apply => (verb, String::new()),
        PlanOutcome::Overwrite => (verb, format!(": OVERWRITES what was {done_here} in the workspace")),
        PlanOutcome::Conflict => {
            ("CONFLICT", format!(": {done_here} in the workspace, and changed in the files"))
        }
        PlanOutcome::Keep => ("skip", format!(": {done_here} in the workspace since the export")),
        PlanOutcome::Leave => ("leave", ": not in the files".to_owned()),
    };
    let place = place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
    let mut lines = vec![format!("{verb} {kind} {subject}{place}{why}")];
    lines.extend(caution.iter().map(|caution| format!("  !! CAUTION: {caution}")));
    lines.extend(fields.iter().filter(|_| *outcome != PlanOutcome::Leave).flat_map(field_lines));
    lines.join("\n") + "\n"
}

fn field_lines(PlanField { name, before, after }: &PlanField) -> impl Iterator<Item = String> {
    [('-', before), ('+', after)].into_iter().filter_map(move |(sign, text)| {
        let next_line = format!("\n  {sign} {:width$}  ", "", width = name.len());
        Some(format!("  {sign} {name}: {}", text.as_ref()?.replace('\n', &next_line)))
    })
}

fn summary(plan: &Plan) -> String {
    let taken =
        |action| plan.steps.iter().filter(|step| step.outcome.is_taken() && step.action == action).count();
    let counts = [PlanAction::Add, PlanAction::Update, PlanAction::Delete].map(taken);
    let ([added, updated, deleted], same) = (counts, plan.unchanged);
    let mut text = match plan.applied {
        _ if counts == [0; 3] => format!("No changes; {same} unchanged."),
        true => format!("Applied: {added} added, {updated} updated, {deleted} deleted, {same} unchanged."),
        false => format!(
            "Not applied: {added} to add, {updated} to update, {deleted} to delete, {same} unchanged."
        ),
    };
    if let left @ 1.. = count(plan, PlanOutcome::Leave) {
        text += &format!(" {left} only in the workspace, which --prune deletes.");
    }
    text
}
