CREATE TABLE connections (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL UNIQUE,
    settings     TEXT NOT NULL,
    enabled      INTEGER NOT NULL DEFAULT 1,
    server       TEXT,
    verified_at  INTEGER,
    unverified   TEXT,
    checked_at   INTEGER,
    attempted_at INTEGER,
    -- In a follower's copy, the address that was published and the one that the analyst agreed to.
    published    TEXT,
    -- Counts the cards written, which tells a stale summary without trusting the clock.
    analyses     INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Ids are never reused, so that work on a removed table cannot land on another.
CREATE TABLE tables (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    connection_id      INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    -- Empty where the engine has no schemas, since NULLs would not be unique.
    schema             TEXT NOT NULL,
    name               TEXT NOT NULL,
    kind               TEXT NOT NULL,
    column_count       INTEGER NOT NULL,
    available          INTEGER NOT NULL DEFAULT 1,
    analyzed_at        INTEGER,
    card_version       INTEGER NOT NULL DEFAULT 0,
    changes            TEXT,
    failure            TEXT,
    structure          INTEGER NOT NULL,
    write_marker       TEXT,
    values_read_at     INTEGER,
    values_not_checked TEXT,
    timeouts           INTEGER NOT NULL DEFAULT 0,
    timed_out_at       INTEGER,
    UNIQUE (connection_id, schema, name)
) STRICT;

-- The card comes last, so that reading a baseline does not walk its overflow pages.
CREATE TABLE cards (
    table_id    INTEGER PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    baseline    TEXT NOT NULL,
    link_facts  TEXT NOT NULL,
    card        TEXT NOT NULL
) STRICT;

-- Kept so that a column flagged as personal later is followed into the views that show it.
CREATE TABLE view_definitions (
    table_id   INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    -- Null where the account may not see it.
    definition TEXT
) STRICT;

CREATE TABLE edits (
    table_id INTEGER PRIMARY KEY REFERENCES tables ON DELETE CASCADE,
    edits    TEXT NOT NULL
) STRICT;

CREATE TABLE joins (
    table_id  INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    target_id INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    details   TEXT NOT NULL
) STRICT;
CREATE INDEX joins_from ON joins (table_id);
CREATE INDEX joins_to ON joins (target_id);

CREATE TABLE notes (
    id       TEXT PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES cards ON DELETE CASCADE,
    text     TEXT NOT NULL,
    author   TEXT NOT NULL,
    at       INTEGER NOT NULL
) STRICT;
CREATE INDEX notes_of_table ON notes (table_id);

-- By name, because the history outlives a forgotten table.
CREATE TABLE history (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    connection_id INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    schema        TEXT NOT NULL,
    name          TEXT NOT NULL,
    at            INTEGER NOT NULL,
    state         TEXT NOT NULL,
    changes       TEXT
) STRICT;
CREATE INDEX history_of_table ON history (connection_id, schema, name);

CREATE TABLE summaries (
    connection_id INTEGER PRIMARY KEY REFERENCES connections ON DELETE CASCADE,
    text          TEXT NOT NULL,
    built_at      INTEGER NOT NULL,
    analyses      INTEGER NOT NULL,
    drew_on       TEXT NOT NULL
) STRICT;

CREATE TABLE roles (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL
) STRICT;
