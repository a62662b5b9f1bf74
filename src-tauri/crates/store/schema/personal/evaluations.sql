-- They are personal, as the model is. Connections are in the other file, which never reuses an id.
CREATE TABLE evaluations (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    connection_id INTEGER NOT NULL,
    model         TEXT NOT NULL,
    started_at    INTEGER NOT NULL,
    status        TEXT NOT NULL,
    error         TEXT
) STRICT;

CREATE TABLE evaluated (
    evaluation_id INTEGER NOT NULL REFERENCES evaluations ON DELETE CASCADE,
    -- Its words stay in the other file, so that removing a question leaves no copy.
    question_id   INTEGER NOT NULL,
    -- Of the question and its approved SQL. Runs are compared only where it is the same.
    digest        TEXT NOT NULL,
    -- Null until its turn has come.
    verdict       TEXT,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    -- An object whose keys are the ids of the tables that the details drew on.
    drew_on       TEXT NOT NULL DEFAULT '{}',
    -- Null for a pass, in an old run, and once erased.
    details       TEXT,
    PRIMARY KEY (evaluation_id, question_id)
) STRICT;
