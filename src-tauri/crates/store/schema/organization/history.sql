-- What the state and the changes leave unsaid, such as why an analysis failed.
ALTER TABLE history ADD COLUMN note TEXT;
