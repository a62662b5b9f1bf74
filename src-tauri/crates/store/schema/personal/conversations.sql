-- Connections and tables are in the other file, so nothing here can refer to them by key.
CREATE TABLE conversations (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    connection TEXT NOT NULL,
    role       TEXT
) STRICT;

CREATE TABLE turns (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    question        TEXT NOT NULL,
    asked_at        INTEGER NOT NULL,
    -- An object whose keys are the ids of the tables that the outcome drew on.
    drew_on         TEXT NOT NULL DEFAULT '{}',
    -- Null once erased.
    outcome         TEXT
) STRICT;
CREATE INDEX turns_of_conversation ON turns (conversation_id);
