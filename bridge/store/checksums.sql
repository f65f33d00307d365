-- SQLite checks its own structure, but a changed bit within a value would pass for a measurement.
-- Rows from before this have no checksum, and are taken on trust.

ALTER TABLE features ADD COLUMN checksum INTEGER;
ALTER TABLE drafts ADD COLUMN checksum INTEGER;
ALTER TABLE documents ADD COLUMN checksum INTEGER;
ALTER TABLE photos ADD COLUMN memo_checksum INTEGER;
