ALTER TABLE photos ADD COLUMN memo_checksum INTEGER;
