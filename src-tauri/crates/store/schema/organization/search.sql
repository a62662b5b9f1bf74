-- Differs whenever the card was written, by whatever route. Apart from it, so that all can be read at once.
CREATE TABLE card_stamps (
    table_id INTEGER PRIMARY KEY REFERENCES cards ON DELETE CASCADE,
    stamp    INTEGER NOT NULL
) STRICT;
INSERT INTO card_stamps SELECT table_id, random() FROM cards;
CREATE TRIGGER card_added AFTER INSERT ON cards BEGIN INSERT INTO card_stamps VALUES (new.table_id, random()); END;
CREATE TRIGGER card_rewritten AFTER UPDATE ON cards
BEGIN UPDATE card_stamps SET stamp = random() WHERE table_id = new.table_id; END;

-- Made from the rest of this file, and held against it before each use.
CREATE TABLE search_indexes (
    connection_id INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    -- Empty for whoever has no role.
    role          TEXT NOT NULL,
    format        TEXT NOT NULL,
    checksum      INTEGER NOT NULL,
    bytes         BLOB NOT NULL,
    PRIMARY KEY (connection_id, role)
) STRICT;
CREATE TRIGGER role_deleted AFTER DELETE ON roles BEGIN DELETE FROM search_indexes WHERE role = old.name; END;

-- Differs after each erasure, so that an index that was made before one is not stored after it.
CREATE TABLE last_erasure (token INTEGER NOT NULL) STRICT;
INSERT INTO last_erasure VALUES (random());
