CREATE TABLE runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    connection_id INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    -- Names the file that the run's process holds locked for as long as it lives.
    lock          TEXT NOT NULL,
    status        TEXT NOT NULL,
    model         TEXT,
    requested_at  INTEGER NOT NULL,
    started_at    INTEGER,
    finished_at   INTEGER,
    total         INTEGER NOT NULL,
    done          INTEGER NOT NULL DEFAULT 0,
    failed        INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    error         TEXT
) STRICT;
CREATE INDEX unfinished_runs ON runs (id) WHERE finished_at IS NULL;

-- Kept for unfinished runs and for each connection's latest.
CREATE TABLE run_tables (
    run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    status   TEXT NOT NULL DEFAULT 'waiting',
    UNIQUE (table_id, run_id)
) STRICT;
CREATE INDEX tables_of_run ON run_tables (run_id);
