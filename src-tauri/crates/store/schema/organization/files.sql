-- What each decision was when it was last exported or applied. Both are digests, so an erasure leaves nothing here.
CREATE TABLE agreements (
    key        TEXT PRIMARY KEY,
    connection TEXT,
    agreement  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- A connection that is added again starts afresh, so that its files apply whole.
CREATE TRIGGER agreements_go_with_connection AFTER DELETE ON connections
BEGIN DELETE FROM agreements WHERE connection = old.name; END;

-- Decisions that were applied before their connection was added.
CREATE TABLE waiting_decisions (
    connection TEXT NOT NULL,
    key        TEXT NOT NULL,
    decision   TEXT NOT NULL,
    PRIMARY KEY (connection, key)
) STRICT;
