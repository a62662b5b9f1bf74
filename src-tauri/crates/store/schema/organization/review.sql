-- Candidates' ids go up by two. These are odd, and a person's are even.
INSERT INTO sqlite_sequence VALUES ('candidates', -1);

-- The tables whose values a candidate may repeat.
CREATE TABLE candidate_tables (
    candidate_id INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    table_id     INTEGER NOT NULL,
    PRIMARY KEY (candidate_id, table_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX candidates_of_table ON candidate_tables (table_id);

CREATE TABLE audit (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    at      INTEGER NOT NULL,
    actor   TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    via     TEXT,
    before  TEXT,
    after   TEXT
) STRICT;
CREATE TRIGGER audit_is_never_edited BEFORE UPDATE ON audit
BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_is_never_deleted BEFORE DELETE ON audit
BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;
-- REPLACE deletes without running the trigger above.
CREATE TRIGGER audit_is_never_replaced BEFORE INSERT ON audit WHEN EXISTS (SELECT 1 FROM audit WHERE id = new.id)
BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;
