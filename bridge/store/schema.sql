-- Paths are BLOBs in the file system's own encoding, since not every name is valid text.

-- What can be worked out again from the photos.

CREATE TABLE files (
    path BLOB PRIMARY KEY,
    state TEXT NOT NULL,  -- size, modification time and reader version when the record was read
    digest TEXT NOT NULL,
    record TEXT NOT NULL,
    photo TEXT            -- set once the file has a verdict
) WITHOUT ROWID;
CREATE INDEX files_by_state ON files (state);

-- Files that may be one capture share a key.
CREATE TABLE match_keys (
    key TEXT NOT NULL,
    path BLOB NOT NULL,
    PRIMARY KEY (key, path)
) WITHOUT ROWID;

CREATE TABLE features (
    digest TEXT NOT NULL,
    submodel TEXT NOT NULL,
    stamp TEXT NOT NULL,
    data BLOB NOT NULL,  -- safetensors
    UNIQUE (digest, submodel)
);
CREATE INDEX features_by_stamp ON features (digest, submodel, stamp);

-- The last result of a pure step for each photo, with a digest of all that went into it.
CREATE TABLE drafts (
    step TEXT NOT NULL,
    photo TEXT NOT NULL,
    basis TEXT NOT NULL,
    result TEXT NOT NULL,
    UNIQUE (step, photo)
);

-- What was decided.

CREATE TABLE photos (
    id TEXT PRIMARY KEY,
    path BLOB NOT NULL,
    camera TEXT NOT NULL,
    taken REAL,
    shoot TEXT NOT NULL,
    stack TEXT,
    bucket TEXT,
    gone INTEGER NOT NULL DEFAULT 0,  -- its files were not there when we last looked
    change INTEGER NOT NULL,          -- the number of its last change
    capture TEXT NOT NULL,
    verdict TEXT,                     -- NULL after undo
    memo TEXT NOT NULL DEFAULT '{}'   -- the journal entry of its sidecars
);
CREATE INDEX photos_by_path ON photos (path, gone, bucket, shoot, id);
CREATE INDEX photos_by_camera ON photos (camera, taken, path);
CREATE INDEX photos_by_time ON photos (taken, path);
CREATE INDEX photos_by_shoot ON photos (shoot, gone, bucket, taken, path);
CREATE INDEX photos_by_stack ON photos (stack);
CREATE UNIQUE INDEX photos_by_change ON photos (change);

-- It starts at the time in milliseconds, so a cursor from before a rebuild is behind every new change.
CREATE TABLE counter (change INTEGER NOT NULL);
INSERT INTO counter VALUES (CAST(strftime('%s', 'now') AS INTEGER) * 1000);

-- What only the photographer can say again. It is also kept in a backup file.

CREATE TABLE documents (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

-- What the daemon must not touch.

-- Watched folders whose old files are listed below. After a rebuild this is empty, and they are listed again.
CREATE TABLE baselines (path BLOB PRIMARY KEY) WITHOUT ROWID;

-- Files that the daemon leaves alone until asked: they were there before the watch, or their cull was undone.
CREATE TABLE spared (
    path BLOB PRIMARY KEY,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX spared_by_state ON spared (size, mtime_ns);
