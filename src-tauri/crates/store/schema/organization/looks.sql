-- A row of `habits` fills a page, and every check wants these of them all.
CREATE INDEX last_looks ON habits (table_id, write_marker, counted, written_at, look_again_at);
