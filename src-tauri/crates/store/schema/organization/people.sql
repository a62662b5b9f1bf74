CREATE TABLE people (
    name       TEXT PRIMARY KEY COLLATE NOCASE,
    token_hash TEXT NOT NULL UNIQUE,
    person     TEXT NOT NULL
) STRICT;
