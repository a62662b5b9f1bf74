//! What an analysis would cost and send, before anything is.

use std::collections::HashSet;

use serde::Serialize;
use tablekeep_domain::{Change, Result, TableId, TableName, TableRecord};
use tablekeep_model::{PromptPreview, Usage, rough_tokens};
use ts_rs::TS;

use super::reading::Subject;
use super::{AnalysisRequest, Selection, unverified};
use crate::lookup::table_gone;
use crate::tenants::Tenants;
use crate::{Administrator, TableRef, Workspace};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Estimate {
    pub tables: Vec<TableName>,
    /// The model's name, if one would be used.
    pub model: Option<String>,
    pub tokens: Usage,
}

#[derive(Clone, Debug, Serialize)]
pub struct TablePrompts {
    #[serde(flatten)]
    pub name: TableName,
    pub prompts: Vec<PromptPreview>,
}

impl Workspace {
    /// `None` when the model would be asked about all of them.
    fn columns_to_ask_about(&self, table: &TableRecord) -> Result<Option<usize>> {
        let is_redefined = |change: &Change| matches!(change, Change::ViewRedefined { .. });
        if table.changes.is_empty()
            || table.changes.iter().any(is_redefined)
            || self.organization.read(|db| db.card(table.id))?.is_none_or(|card| card.meaning.is_none())
        {
            return Ok(None);
        }
        let present = table.changes.iter().filter(|change| !matches!(change, Change::ColumnRemoved { .. }));
        let asked = present
            .flat_map(|change| change.columns().into_iter().filter(|name| change.outdates_column(name)));
        let for_the_table = usize::from(table.changes.iter().any(Change::outdates_table));
        Ok(Some(asked.collect::<HashSet<_>>().len().max(for_the_table)))
    }
}

impl Administrator {
    /// From stored state alone.
    pub fn estimate_analysis(&self, request: &AnalysisRequest) -> Result<Estimate> {
        let (connection, stored) = self.stored_tables(&request.connection)?;
        let tables = request.tables.pick(&connection, &stored)?;
        let model = self.model_settings()?.filter(|_| !request.without_model).map(|settings| settings.name);
        let mut tokens = Usage::default();
        let tenants = self.organization.read(|db| Tenants::read(db, &connection, request.fresh))?;
        let mut shapes = HashSet::new();
        for table in tables.iter().filter(|_| model.is_some()) {
            if let Some(shape) = tenants.shape(table.id) {
                if shapes.insert(shape) && tenants.known(self, shape, None)?.is_none() {
                    tokens += rough_tokens(table.column_count as usize, None);
                }
                continue;
            }
            let changed = if request.fresh { None } else { self.columns_to_ask_about(table)? };
            tokens += rough_tokens(table.column_count as usize, changed);
        }
        Ok(Estimate { tables: tables.iter().map(|table| table.name.clone()).collect(), model, tokens })
    }

    /// Reads the tables as an analysis would, and returns the requests that would follow. Nothing is sent.
    pub async fn preview_analysis(&self, request: &AnalysisRequest) -> Result<Vec<TablePrompts>> {
        let language = self.required_model_settings()?.language;
        let listed = self.verify_list(&self.connection(&request.connection)?).await?.map_err(unverified)?;
        let (connection, stored) = self.stored_tables(&request.connection)?;
        let chosen: HashSet<TableId> =
            request.tables.pick(&connection, &stored)?.iter().map(|table| table.id).collect();
        let mut subjects: Vec<Subject> = self.organization.read(|db| {
            let records = listed.records.iter().filter(|(table, _)| chosen.contains(&table.id));
            records
                .map(|(table, place)| Subject::load(db, table.clone(), listed.tables[*place].clone()))
                .collect()
        })?;
        let wanted: Vec<_> = subjects.iter().map(|subject| &subject.live).collect();
        let card_reader = self.card_reader(&connection, &listed, &wanted).await?;
        let tenants = self.organization.read(|db| Tenants::read(db, &connection, request.fresh))?;
        let (mut previews, mut asked) = (Vec::new(), HashSet::new());
        for subject in &mut subjects {
            let card = card_reader
                .read(&*listed.source, std::slice::from_mut(subject), request.fresh)
                .await
                .remove(0)?;
            let prompts = match tenants.request(&subject.table, &card, &language) {
                Some(shared)
                    if !asked.insert(shared.digest.clone()) || tenants.is_answered(self, &shared)? =>
                {
                    Vec::new()
                }
                Some(shared) => shared.description.prompts(),
                None => subject.description(&card, request.fresh, &language).prompts(),
            };
            previews.push(TablePrompts { name: subject.table.name.clone(), prompts });
        }
        Ok(previews)
    }

    pub(super) async fn preview_prompts(
        &self,
        connection: String,
        table: TableRef,
        fresh: bool,
    ) -> Result<Vec<PromptPreview>> {
        let request = AnalysisRequest {
            connection,
            tables: Selection::Chosen(vec![table]),
            fresh,
            without_model: false,
        };
        Ok(self.preview_analysis(&request).await?.pop().ok_or_else(table_gone)?.prompts)
    }
}
