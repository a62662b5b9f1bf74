CREATE TABLE publications (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    details TEXT NOT NULL
) STRICT;

-- What a team's database holds, so that only differences are sent.
CREATE TABLE published_items (
    publication_id INTEGER NOT NULL REFERENCES publications ON DELETE CASCADE,
    key            TEXT NOT NULL,
    digest         TEXT NOT NULL,
    PRIMARY KEY (publication_id, key)
) STRICT, WITHOUT ROWID;

-- A follower's copy as it was published. The other tables are filled from it.
CREATE TABLE followed_items (
    key        TEXT PRIMARY KEY,
    digest     TEXT NOT NULL,
    -- Of a table: what the analyst's own login cannot read.
    unreadable TEXT,
    body       TEXT NOT NULL
) STRICT;
CREATE INDEX followed_digests ON followed_items (key, digest);

-- A follower's notes as the team knows them. Where `notes` differs, there is something to send.
CREATE TABLE shared_notes (
    id       TEXT PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    text     TEXT NOT NULL
) STRICT;
CREATE INDEX shared_notes_of_table ON shared_notes (table_id);
