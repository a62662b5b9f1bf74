CREATE TABLE counts (
    measure TEXT NOT NULL,
    -- A person, a kind of finding or refusal, or a digest of a table's or a term's name.
    subject TEXT NOT NULL,
    day     TEXT NOT NULL,
    -- Empty for this workspace's owner, 'served' for its server's callers, or else a follower's server.
    origin  TEXT NOT NULL,
    count   INTEGER NOT NULL,
    -- How much of it a follower has told its administrator.
    sent    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (measure, subject, day, origin)
) STRICT, WITHOUT ROWID;
CREATE INDEX unsent_counts ON counts (day) WHERE origin = 'served' AND count > sent;
