CREATE TABLE terms (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    entry TEXT NOT NULL
) STRICT;

-- Terms and synonyms as the matcher compares them, so that a glossary holds one entry per spelling.
CREATE TABLE spellings (
    key     TEXT PRIMARY KEY,
    term_id INTEGER NOT NULL REFERENCES terms ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX spellings_of_term ON spellings (term_id);

-- By name, because a link outlives its table and its connection.
CREATE TABLE term_links (
    connection TEXT NOT NULL,
    name       TEXT NOT NULL,
    term_id    INTEGER NOT NULL REFERENCES terms ON DELETE CASCADE,
    PRIMARY KEY (connection, name, term_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_of_term ON term_links (term_id);

-- Differs after any change to the terms, so that other writes do not cost a new matcher.
CREATE TABLE glossary_version (token INTEGER NOT NULL) STRICT;
INSERT INTO glossary_version VALUES (random());
CREATE TRIGGER term_added AFTER INSERT ON terms BEGIN UPDATE glossary_version SET token = random(); END;
CREATE TRIGGER term_deleted AFTER DELETE ON terms BEGIN UPDATE glossary_version SET token = random(); END;

-- Decided candidates stay, for undo and so that their sources do not propose them again.
CREATE TABLE candidates (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    key      TEXT NOT NULL,
    status   TEXT NOT NULL DEFAULT 'pending',
    at       INTEGER NOT NULL,
    entry    TEXT NOT NULL,
    -- The entry before any reviewer edited it.
    proposed TEXT NOT NULL,
    applied  TEXT
) STRICT;
CREATE INDEX candidates_by_key ON candidates (key);
CREATE INDEX candidates_by_status ON candidates (status);

CREATE TABLE candidate_sources (
    candidate_id INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    source       TEXT NOT NULL
) STRICT;
CREATE INDEX sources_of_candidate ON candidate_sources (candidate_id);
