-- Changes that may have outdated a term's formula. An edit replaces the term's row, so no key refers to it.
CREATE TABLE term_doubts (
    term_id      INTEGER NOT NULL,
    table_id     INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    card_version INTEGER NOT NULL,
    cause        TEXT NOT NULL,
    formula      TEXT,
    reason       TEXT NOT NULL
) STRICT;
CREATE INDEX doubts_of_term ON term_doubts (term_id);
CREATE INDEX doubts_of_table ON term_doubts (table_id);
