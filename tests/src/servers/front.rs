//! What stands between readers and PostgreSQL when the environment asks for it: PgBouncer or a standby.

use super::server::postgres;
use super::{Daemon, Folder, Server, Session, free_port, program, run, wait_until};

pub(super) struct Front {
    pub port: u16,
    _daemon: Daemon,
    _folder: Folder,
}

impl Front {
    pub fn from_environment(primary: &Server) -> Option<Self> {
        let standby = std::env::var_os("TABLEKEEP_TEST_STANDBY").is_some();
        if !standby && std::env::var_os("TABLEKEEP_TEST_PGBOUNCER").is_none() {
            return None;
        }
        let (folder, port, behind) = (Folder::default(), free_port(), primary.port());
        let mut command;
        if standby {
            let flags = format!("-D data -R -N -c fast -U owner -h 127.0.0.1 -p {behind}");
            run(folder.unprivileged(program("pg_basebackup")).args(flags.split(' ')));
            command = postgres(&folder, port);
        } else {
            let settings = format!(
                "[databases]\n* = host=127.0.0.1 port={behind}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
                 listen_port = {port}\nunix_socket_dir =\npool_mode = transaction\nauth_type = trust\n\
                 auth_file = users\nauth_user = owner\nignore_startup_parameters = extra_float_digits\n"
            );
            std::fs::write(folder.path().join("pgbouncer.ini"), settings).unwrap();
            std::fs::write(folder.path().join("users"), "\"owner\" \"\"\n").unwrap();
            command = folder.unprivileged(program("pgbouncer"));
            command.arg("pgbouncer.ini");
        }
        let daemon = Daemon::spawn(&mut command, &folder.path().join("log"), "QUIT");
        wait_until("readers can connect", || {
            Session::connect(&primary.url("owner", port, "postgres")).is_ok()
        });
        if standby {
            // A commit returns only once the standby shows it.
            let mut owner = primary.session();
            owner.execute("ALTER SYSTEM SET synchronous_commit = remote_apply");
            owner.execute("ALTER SYSTEM SET synchronous_standby_names = '*'");
            owner.execute("SELECT pg_reload_conf()");
            let synchronous = "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'";
            wait_until("the standby is synchronous", || !owner.query(synchronous).is_empty());
        }
        Some(Self { port, _daemon: daemon, _folder: folder })
    }
}
