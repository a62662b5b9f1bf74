use tablekeep_domain::{Error, ErrorCode, Result, Role};
use tablekeep_store::{Db, Organization};

use crate::{App, check_name};

operations! { app;
    roles() -> Vec<Role> = app.roles();
    add_role(role: Role) -> Role = app.add_role(role);
    edit_role(role: Role) -> Role = app.edit_role(role);
    remove_role(name: String) -> () = app.remove_role(&name);
}

pub(crate) fn role_named(db: &Db<'_, Organization>, name: &str) -> Result<Role> {
    db.role(name)?.ok_or_else(|| {
        Error::not_found(format!("There is no role named \"{name}\"."))
            .remedy("See them with `tablekeep role list`.")
    })
}

impl App {
    pub fn roles(&self) -> Result<Vec<Role>> {
        self.organization.read(|db| db.roles())
    }

    pub fn role(&self, name: &str) -> Result<Role> {
        self.organization.read(|db| role_named(db, name))
    }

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

    pub fn remove_role(&self, name: &str) -> Result<()> {
        self.organization.write(|db| role_named(db, name).and_then(|_| db.delete_role(name)))
    }
}
