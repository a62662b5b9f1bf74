use serde::Serialize;
use tablekeep_domain::{Error, ErrorCode, Result, Role, TableName, TableState, listed, usable};
use tablekeep_store::{Db, Organization};
use ts_rs::TS;

use crate::lookup::role_named;
use crate::{Administrator, Owner, check_name};

operations! { session;
    roles() -> Vec<Role> = session.roles();
    add_role(role: Role) -> Role = session.administrator()?.add_role(role);
    edit_role(role: Role) -> Role = session.administrator()?.edit_role(role);
    remove_role(name: String) -> () = session.administrator()?.remove_role(&name).await;
    preview_role(role: Role) -> Vec<RoleTable> = session.preview_role(&role);
}

/// A table that a role's patterns match.
#[derive(Clone, Debug, Serialize, TS)]
pub struct RoleTable {
    pub connection: String,
    #[serde(flatten)]
    pub name: TableName,
    pub state: TableState,
    /// Whether the role gets it just now.
    pub usable: bool,
}

impl Owner {
    pub fn roles(&self) -> Result<Vec<Role>> {
        self.organization.read(|db| db.roles())
    }

    pub fn stored_role(&self, name: &str) -> Result<Role> {
        self.role(name)
    }

    /// For a role that need not be saved yet.
    pub fn preview_role(&self, role: &Role) -> Result<Vec<RoleTable>> {
        self.organization.read(|db| {
            let mut matched = Vec::new();
            for connection in db.connections()?.iter().filter(|connection| role.reaches(&connection.name)) {
                let tables = db.tables(connection.id)?.into_iter();
                matched.extend(tables.filter(|table| role.allows(&connection.name, &table.name)).map(
                    |table| RoleTable {
                        connection: connection.name.clone(),
                        name: table.name.clone(),
                        state: table.state(),
                        usable: usable(table, connection, Some(role)).is_some(),
                    },
                ));
            }
            Ok(matched)
        })
    }
}

impl Administrator {
    pub fn add_role(&self, role: Role) -> Result<Role> {
        let role = Role { name: check_name("role", &role.name)?.to_owned(), ..role };
        self.organization.write(|db| match db.role(&role.name)? {
            Some(_) => Err(Error::new(
                ErrorCode::Conflict,
                format!("A role named \"{}\" exists already.", role.name),
            )
            .remedy("Choose another name, or edit that role.")),
            None => db.put_role(&role),
        })?;
        Ok(role)
    }

    pub fn edit_role(&self, role: Role) -> Result<Role> {
        self.organization.write(|db| role_named(db, &role.name).and_then(|_| db.put_role(&role)))?;
        Ok(role)
    }

    pub async fn remove_role(&self, name: &str) -> Result<()> {
        self.dropping_logins(async { self.organization.write(|db| delete_role(db, name)) }).await
    }
}

pub(crate) fn delete_role(db: &Db<'_, Organization>, name: &str) -> Result<()> {
    if tablekeep_team::publications(db)?.iter().any(|publication| publication.role == name) {
        return Err(Error::new(ErrorCode::Refused, format!("The role \"{name}\" is being published."))
            .remedy("Stop that first, on the Team screen or with `tablekeep team unpublish`."));
    }
    let holders: Vec<String> =
        db.people()?.into_iter().filter(|person| person.role == name).map(|person| person.name).collect();
    if !holders.is_empty() {
        let message = format!("The role \"{name}\" is held by {}.", listed(&holders, 5));
        return Err(Error::new(ErrorCode::Refused, message).remedy(
            "Give them another role or remove them, on the Team screen or with `tablekeep person`.",
        ));
    }
    role_named(db, name).and_then(|_| db.delete_role(name))
}
