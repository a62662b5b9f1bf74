-- Apart from `roles`, whose rows are exported and published.
CREATE TABLE role_logins (
    role          TEXT NOT NULL REFERENCES roles ON DELETE CASCADE,
    connection_id INTEGER NOT NULL REFERENCES connections ON DELETE CASCADE,
    user          TEXT NOT NULL,
    -- Where it is kept.
    password      TEXT NOT NULL,
    PRIMARY KEY (role, connection_id)
) STRICT;
