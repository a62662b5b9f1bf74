//! Search indexes kept between runs, and what tells which of their tables are out of date.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use rusqlite::params;
use tablekeep_domain::{ConnectionId, Result, TableId};

use crate::{Db, Organization};

/// Part of every erasure.
pub(crate) const FORGET_INDEXES: &[&str] =
    &["DELETE FROM search_indexes", "UPDATE last_erasure SET token = random()"];

const NOTES_AND_EDITS: &str = "
    SELECT tables.id, text FROM notes CROSS JOIN tables USING (connection_id, schema, name) WHERE connection_id = ?1
    UNION ALL
    SELECT tables.id, edits FROM edits CROSS JOIN tables USING (connection_id, schema, name) WHERE connection_id = ?1";

#[derive(Clone, Copy)]
pub struct IndexKey<'a> {
    pub connection: ConnectionId,
    pub role: Option<&'a str>,
    /// An index of another format is as good as none.
    pub format: &'a str,
}

pub struct JoinStamp {
    pub table: TableId,
    pub target: TableId,
    pub lends_labels: bool,
    pub stamp: u64,
}

pub fn stamp_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Db<'_, Organization> {
    pub fn last_erasure(&self) -> Result<Option<i64>> {
        self.row("SELECT token FROM last_erasure", [], |row| row.get(0))
    }

    /// `None` too if it is damaged.
    pub fn search_index(&self, key: IndexKey<'_>) -> Result<Option<Vec<u8>>> {
        let sql =
            "SELECT checksum, bytes FROM search_indexes WHERE connection_id = ? AND role = ? AND format = ?";
        let params = params![key.connection, key.role.unwrap_or_default(), key.format];
        let kept: Option<(u32, Vec<u8>)> = self.row(sql, params, |row| row.try_into())?;
        Ok(kept.filter(|(checksum, bytes)| *checksum == crc32fast::hash(bytes)).map(|(_, bytes)| bytes))
    }

    /// Does nothing if there has been an erasure since `last_erasure`, or if the role is gone.
    pub fn keep_search_index(&self, key: IndexKey<'_>, last_erasure: i64, bytes: &[u8]) -> Result<()> {
        let sql = "REPLACE INTO search_indexes SELECT ?1, ?2, ?3, ?4, ?5 FROM last_erasure
                   WHERE token = ?6 AND (?2 = '' OR ?2 IN (SELECT name FROM roles))";
        let (role, checksum) = (key.role.unwrap_or_default(), crc32fast::hash(bytes));
        self.execute(sql, params![key.connection, role, key.format, checksum, bytes, last_erasure]).map(drop)
    }

    /// By table, a number that differs after a change to its card, its notes or its edits.
    pub fn table_stamps(&self, connection: ConnectionId) -> Result<HashMap<TableId, u64>> {
        let of_cards = self.rows("SELECT table_id, stamp FROM card_stamps", [], |row| {
            Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned()))
        })?;
        let mut stamps: HashMap<TableId, u64> = of_cards.into_iter().collect();
        let beside = self.rows(NOTES_AND_EDITS, [connection], |row| {
            Ok((row.get(0)?, stamp_of(row.get_ref(1)?.as_str()?)))
        })?;
        for (table, stamp) in beside {
            stamps.entry(table).and_modify(|own| *own = own.wrapping_add(stamp));
        }
        Ok(stamps)
    }

    /// Those of every connection, which one pass reads sooner than it could pick some out.
    pub fn join_stamps(&self) -> Result<Vec<JoinStamp>> {
        self.rows("SELECT table_id, target_id, details FROM joins", [], |row| {
            let details = row.get_ref(2)?.as_str()?;
            let lends_labels = details.contains(r#""labels":{"#);
            Ok(JoinStamp { table: row.get(0)?, target: row.get(1)?, lends_labels, stamp: stamp_of(details) })
        })
    }

    /// The tables with a note, or with a card or edits as JSON, that passes the test. Nothing is parsed.
    pub fn tables_with_text(
        &self,
        connection: ConnectionId,
        test: impl Fn(&str) -> bool,
    ) -> Result<Vec<TableId>> {
        let cards = "SELECT id, card FROM tables JOIN cards ON table_id = id WHERE connection_id = ?1";
        let tested = self.rows(&format!("{cards} UNION ALL {NOTES_AND_EDITS}"), [connection], |row| {
            test(row.get_ref(1)?.as_str()?).then(|| row.get(0)).transpose()
        })?;
        Ok(tested.into_iter().flatten().collect())
    }
}
