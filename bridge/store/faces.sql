-- Who is in each photo, for shoots in which recognition is on. It can be worked out again from the photos.

CREATE TABLE faces (
    photo TEXT PRIMARY KEY,
    shoot TEXT NOT NULL,
    basis TEXT NOT NULL,
    data BLOB NOT NULL,
    checksum INTEGER
);
CREATE INDEX faces_by_shoot ON faces (shoot);
