-- Files that could not be read, with their size and times then.

CREATE TABLE failures (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    cause TEXT NOT NULL
) WITHOUT ROWID;
