-- What a model said of a table that many schemas have, from its structure alone. Each card that took it has a
-- row, so that it lasts for as long as any of them.
CREATE TABLE shared_meanings (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL UNIQUE REFERENCES cards ON DELETE CASCADE,
    -- Digests of the table's name and columns, and of all that the model was sent.
    shape    TEXT NOT NULL,
    request  TEXT NOT NULL,
    meanings TEXT NOT NULL
) STRICT;
CREATE INDEX shared_meanings_of_shape ON shared_meanings (shape);
