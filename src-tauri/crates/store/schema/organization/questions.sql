CREATE TABLE questions (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    connection_id INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    -- The question without its case, spaces and closing mark.
    key           TEXT NOT NULL,
    waiting       INTEGER NOT NULL,
    marks         TEXT,
    question      TEXT NOT NULL
) STRICT;
CREATE INDEX questions_by_key ON questions (connection_id, key);
CREATE INDEX marked_questions ON questions (connection_id) WHERE marks NOTNULL;
CREATE INDEX waiting_questions ON questions (connection_id) WHERE waiting;

-- Differs after any change to the questions, so that other writes do not cost a new index of them.
CREATE TABLE questions_version (token INTEGER NOT NULL) STRICT;
INSERT INTO questions_version VALUES (random());
CREATE TRIGGER question_added AFTER INSERT ON questions BEGIN UPDATE questions_version SET token = random(); END;
CREATE TRIGGER question_edited AFTER UPDATE ON questions BEGIN UPDATE questions_version SET token = random(); END;
CREATE TRIGGER question_deleted AFTER DELETE ON questions BEGIN UPDATE questions_version SET token = random(); END;

-- Digests of the standing changes and signals that the questions have been held to.
CREATE TABLE considered_causes (
    connection_id INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    key           TEXT NOT NULL,
    PRIMARY KEY (connection_id, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE pins (
    question_id INTEGER PRIMARY KEY REFERENCES questions ON DELETE CASCADE,
    pin         TEXT NOT NULL
) STRICT;
