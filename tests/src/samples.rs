//! Public databases, from the folder that `TABLEKEEP_SAMPLES` names.

use std::path::Path;

use tablekeep_domain::Engine;

use crate::servers::TestDatabase;

/// A database made by these scripts. `None`, after saying that the test is skipped, if there is no such folder.
pub fn public_database(engine: Engine, scripts: &[&str]) -> Option<TestDatabase> {
    let Some(folder) = std::env::var_os("TABLEKEEP_SAMPLES") else {
        println!("skipped: TABLEKEEP_SAMPLES is not set");
        return None;
    };
    let (database, copy) = (TestDatabase::new(engine), tempfile::NamedTempFile::new().unwrap());
    for script in scripts {
        let bytes = std::fs::read(Path::new(&folder).join("databases").join(script)).unwrap();
        // Pagila names its owner, and Sakila its own database.
        let script = String::from_utf8_lossy(&bytes).replace("OWNER TO postgres", "OWNER TO CURRENT_USER");
        let script = if engine == Engine::Mysql { script.replace("sakila", database.name()) } else { script };
        std::fs::write(&copy, script).unwrap();
        database.load(&copy);
    }
    Some(database)
}
