//! A table that many schemas have, one for each tenant, is described once. The model is sent only its structure,
//! since a role may see one tenant and not another.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tablekeep_domain::{Card, Connection, ConnectionId, FEWEST_TENANTS, Result, TableId, TableRecord};
use tablekeep_model::{Description, Meanings, Model, Usage, unqualified_type};
use tablekeep_store::{Db, Organization};
use tokio::sync::OnceCell;

use crate::Workspace;

/// The tenants' tables of one connection, and what one run has asked about them.
pub(crate) struct Tenants {
    connection: ConnectionId,
    /// What earlier runs were told is not used.
    fresh: bool,
    shapes: HashMap<TableId, String>,
    /// By request. A failure is shared too, so that a bad reply is not paid for once per tenant.
    answers: Mutex<HashMap<String, Arc<OnceCell<Result<Meanings>>>>>,
}

/// What would be asked about a tenant's table. Tenants whose columns' comments differ have different requests.
pub(crate) struct SharedRequest {
    shape: String,
    pub digest: String,
    pub description: Description,
}

/// An answer, to be stored with the card that took it.
pub(crate) struct SharedAnswer {
    shape: String,
    request: String,
    meanings: Meanings,
}

impl SharedAnswer {
    pub fn save(&self, db: &Db<'_, Organization>, table: TableId) -> Result<()> {
        db.put_shared_meanings(table, &self.shape, &self.request, &self.meanings)
    }
}

fn digest(value: &Value) -> String {
    hex::encode(Sha256::digest(value.to_string()))
}

impl Tenants {
    /// From the list as it was last compared.
    pub fn read(db: &Db<'_, Organization>, connection: &Connection, fresh: bool) -> Result<Self> {
        let tables = db.tables(connection.id)?;
        let mut namesakes = HashMap::<&str, Vec<&TableRecord>>::new();
        for table in tables.iter().filter(|table| table.available) {
            namesakes.entry(&table.name.table).or_default().push(table);
        }
        let mut alike = HashMap::<String, Vec<TableId>>::new();
        for table in namesakes.into_values().filter(|tables| tables.len() >= FEWEST_TENANTS).flatten() {
            let Some(layout) = db.layout_of(table.id)? else { continue };
            let mut columns: Vec<_> = layout
                .columns
                .iter()
                .map(|column| (&column.name, unqualified_type(&column.data_type)))
                .collect();
            columns.sort_unstable();
            alike.entry(digest(&json!([table.name.table, columns]))).or_default().push(table.id);
        }
        alike.retain(|_, tables| tables.len() >= FEWEST_TENANTS);
        let shapes =
            alike.iter().flat_map(|(shape, tables)| tables.iter().map(|table| (*table, shape.clone())));
        Ok(Self { connection: connection.id, fresh, shapes: shapes.collect(), answers: Mutex::default() })
    }

    /// The same for the tables of one name and the same columns. `None` for a table that is no tenant's.
    pub fn shape(&self, table: TableId) -> Option<&str> {
        self.shapes.get(&table).map(String::as_str)
    }

    pub fn request(&self, table: &TableRecord, card: &Card, language: &str) -> Option<SharedRequest> {
        let shape = self.shape(table.id)?.to_owned();
        let description = Description::of_structure(&table.name.table, card, language);
        Some(SharedRequest { shape, digest: digest(&json!(description.prompts())), description })
    }

    /// What an earlier run was told of this shape, in answer to this request if one is given.
    pub fn known(
        &self,
        workspace: &Workspace,
        shape: &str,
        request: Option<&str>,
    ) -> Result<Option<Meanings>> {
        match self.fresh {
            true => Ok(None),
            false => workspace.organization.read(|db| db.shared_meanings(self.connection, shape, request)),
        }
    }

    pub fn is_answered(&self, workspace: &Workspace, request: &SharedRequest) -> Result<bool> {
        Ok(self.known(workspace, &request.shape, Some(&request.digest))?.is_some())
    }

    /// Fills in the card's meanings. Only the first table to make a request spends tokens.
    pub async fn describe(
        &self,
        workspace: &Workspace,
        model: &dyn Model,
        SharedRequest { shape, digest, description }: SharedRequest,
        card: &mut Card,
    ) -> (Usage, Result<SharedAnswer>) {
        let answer = self.answers.lock().entry(digest.clone()).or_default().clone();
        let mut usage = Usage::default();
        let ask = async {
            if let Some(known) = self.known(workspace, &shape, Some(&digest))? {
                return Ok(known);
            }
            let (spent, meanings) = description.ask(model).await;
            usage = spent;
            meanings
        };
        let meanings = answer.get_or_init(|| ask).await.clone().inspect(|meanings| meanings.write_on(card));
        (usage, meanings.map(|meanings| SharedAnswer { shape, request: digest, meanings }))
    }
}
