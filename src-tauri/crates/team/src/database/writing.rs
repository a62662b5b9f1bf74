//! What the login that owns the schema can do.

use tablekeep_domain::{Engine, Error, ErrorCode, Result};

use super::{TeamDatabase, explain, parse_header};
use crate::format::{FORMAT, Header, Item};

const ITEMS_A_STATEMENT: usize = 500;

impl TeamDatabase {
    /// Does nothing where the schema exists.
    pub async fn set_up(&mut self) -> Result<()> {
        self.run("BEGIN; SELECT pg_advisory_xact_lock(hashtext('tablekeep'))").await?;
        let sql = "SELECT to_regclass('tablekeep.publications') IS NULL";
        if sqlx::query_scalar::<_, bool>(sql).fetch_one(&mut self.0).await.map_err(explain)? {
            self.run(include_str!("schema.sql")).await?;
        }
        self.run("COMMIT").await
    }

    /// Begins an update, which no other workspace can begin until this one ends. Gives the present header.
    pub async fn start_update(&mut self, role: &str) -> Result<Option<Header>> {
        self.run("BEGIN").await?;
        let add = "INSERT INTO tablekeep.publications VALUES ($1, $2) ON CONFLICT DO NOTHING";
        sqlx::query(add).bind(role).bind(FORMAT as i32).execute(&mut self.0).await.map_err(explain)?;
        let lock = "SELECT format, header FROM tablekeep.publications WHERE role = $1 FOR NO KEY UPDATE";
        let (format, header) =
            sqlx::query_as(lock).bind(role).fetch_one(&mut self.0).await.map_err(explain)?;
        parse_header(format, header)
    }

    pub async fn abandon_update(&mut self) -> Result<()> {
        self.run("ROLLBACK").await
    }

    /// Followers see none of it until the update is finished.
    pub async fn write_items(
        &mut self,
        header: &Header,
        written: &[&Item],
        withdrawn: &[&str],
    ) -> Result<()> {
        let changes = written.iter().map(|item| (item.key.as_str(), Some(item.body.as_str())));
        let changes: Vec<_> = changes.chain(withdrawn.iter().map(|&key| (key, None))).collect();
        for chunk in changes.chunks(ITEMS_A_STATEMENT) {
            let (keys, bodies): (Vec<&str>, Vec<Option<&str>>) = chunk.iter().copied().unzip();
            let sql = "INSERT INTO tablekeep.items (role, revision, key, body)
                       SELECT $1, $2, * FROM unnest($3::text[], $4::text[])
                       ON CONFLICT (role, key) DO UPDATE SET revision = $2, body = excluded.body";
            let query = sqlx::query(sql).bind(&header.role).bind(header.revision).bind(keys).bind(bodies);
            query.execute(&mut self.0).await.map_err(explain)?;
        }
        Ok(())
    }

    pub async fn finish_update(&mut self, header: &Header) -> Result<()> {
        self.commit_header(&header.role, Some(serde_json::to_string(header).map_err(Error::internal)?)).await
    }

    /// Ends the update by withdrawing the publication, after which followers erase their copies.
    pub async fn withdraw(&mut self, role: &str) -> Result<()> {
        let sql = "WITH items AS (DELETE FROM tablekeep.items WHERE role = $1),
                        inbox AS (DELETE FROM tablekeep.inbox WHERE role = $1)
                   DELETE FROM tablekeep.readers WHERE role = $1";
        sqlx::query(sql).bind(role).execute(&mut self.0).await.map_err(explain)?;
        self.commit_header(role, None).await
    }

    async fn commit_header(&mut self, role: &str, header: Option<String>) -> Result<()> {
        let sql = "UPDATE tablekeep.publications SET header = $2, format = $3 WHERE role = $1";
        let query = sqlx::query(sql).bind(role).bind(header).bind(FORMAT as i32);
        query.execute(&mut self.0).await.map_err(explain)?;
        self.run("COMMIT").await
    }

    /// Each key with its digest as the server computes it, to mend a publication whose state is not known.
    pub async fn digests(&mut self, role: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT key, left(encode(sha256(convert_to(body, 'UTF8')), 'hex'), 32)
                   FROM tablekeep.items WHERE role = $1 AND body IS NOT NULL";
        sqlx::query_as(sql).bind(role).fetch_all(&mut self.0).await.map_err(explain)
    }

    /// The oldest messages that wait, as id, sender and body.
    pub async fn inbox(&mut self, role: &str) -> Result<Vec<(i64, String, String)>> {
        let sql = "SELECT id, sender, body FROM tablekeep.inbox WHERE role = $1 ORDER BY id LIMIT 500";
        sqlx::query_as(sql).bind(role).fetch_all(&mut self.0).await.map_err(explain)
    }

    pub async fn discard_message(&mut self, id: i64) -> Result<()> {
        let query = sqlx::query("DELETE FROM tablekeep.inbox WHERE id = $1").bind(id);
        query.execute(&mut self.0).await.map(drop).map_err(explain)
    }

    pub async fn readers(&mut self, role: &str) -> Result<Vec<String>> {
        let sql = "SELECT rolname::text FROM tablekeep.readers JOIN pg_roles r ON r.oid = login
                   WHERE role = $1 ORDER BY 1";
        sqlx::query_scalar(sql).bind(role).fetch_all(&mut self.0).await.map_err(explain)
    }

    pub async fn grant(&mut self, role: &str, login: &str) -> Result<()> {
        let sql =
            "SELECT rolbypassrls OR pg_has_role(r.oid, c.relowner, 'MEMBER') FROM pg_roles r, pg_class c
                   WHERE rolname::text = $1 AND c.oid = 'tablekeep.items'::regclass";
        match sqlx::query_scalar::<_, bool>(sql)
            .bind(login)
            .fetch_optional(&mut self.0)
            .await
            .map_err(explain)?
        {
            None => {
                return Err(Error::not_found(format!("The team's database has no login named \"{login}\"."))
                    .remedy("Create it there first, with CREATE ROLE … LOGIN."));
            }
            Some(true) => {
                let message =
                    format!("\"{login}\" bypasses row-level security, so it could read every role.");
                return Err(Error::new(ErrorCode::Refused, message).remedy(
                    "Use a login that is not a superuser or the schema's owner, and has no BYPASSRLS.",
                ));
            }
            Some(false) => {}
        }
        let name = tablekeep_sources::dialect(Engine::Postgres).quote(login);
        let grants = format!(
            "BEGIN;
             GRANT USAGE ON SCHEMA tablekeep TO {name};
             GRANT SELECT ON tablekeep.publications, tablekeep.items, tablekeep.readers TO {name};
             GRANT INSERT (role, body) ON tablekeep.inbox TO {name};
             GRANT EXECUTE ON FUNCTION tablekeep.is_published TO {name}"
        );
        sqlx::raw_sql(sqlx::AssertSqlSafe(grants)).execute(&mut self.0).await.map_err(explain)?;
        let sql = "INSERT INTO tablekeep.readers SELECT $1, oid FROM pg_roles WHERE rolname::text = $2
                   ON CONFLICT DO NOTHING";
        sqlx::query(sql).bind(role).bind(login).execute(&mut self.0).await.map_err(explain)?;
        self.run("COMMIT").await
    }

    /// The login keeps its grants, which now show it nothing: that is how its copy learns to go.
    pub async fn revoke(&mut self, role: &str, login: &str) -> Result<()> {
        let sql = "DELETE FROM tablekeep.readers USING pg_roles r
                   WHERE role = $1 AND r.oid = login AND rolname::text = $2";
        match sqlx::query(sql)
            .bind(role)
            .bind(login)
            .execute(&mut self.0)
            .await
            .map_err(explain)?
            .rows_affected()
        {
            0 => Err(Error::not_found(format!("\"{login}\" has not been granted the role \"{role}\"."))),
            _ => Ok(()),
        }
    }
}
