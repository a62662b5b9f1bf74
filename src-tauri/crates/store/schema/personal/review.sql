-- Candidates' ids go up by two. These are even, and the organization's are odd.
INSERT INTO sqlite_sequence VALUES ('candidates', 0);
