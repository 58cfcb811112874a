-- The record: users' data, from which every index can be rebuilt.
-- Ids are never reused, because derived data and caches are keyed by them.

-- File content, named by its BLAKE3 hash.
CREATE TABLE blob (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL,
    lines INTEGER NOT NULL,
    -- 0 for a binary blob, whose frames hold no text.
    text_frames INTEGER NOT NULL
) STRICT;

-- A blob's exact bytes, in pieces of whole lines.
CREATE TABLE frame (
    -- blob * 2^20 + the frame's number.
    id INTEGER PRIMARY KEY,
    first_line INTEGER NOT NULL,
    zstd BLOB NOT NULL
) STRICT;

-- A blob read as one language.
CREATE TABLE document (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    blob INTEGER NOT NULL REFERENCES blob,
    language TEXT NOT NULL
) STRICT;
CREATE INDEX document_by_blob ON document (blob);

CREATE TABLE project (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE file (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES project,
    path TEXT NOT NULL,
    size INTEGER NOT NULL,
    -- Unix seconds, as of the run that first saw this content at this path.
    modified INTEGER NOT NULL,
    document INTEGER REFERENCES document,
    -- A symbolic link's target.
    link TEXT,
    -- Why the content is not kept.
    skipped TEXT,
    CHECK ((document IS NOT NULL) + (link IS NOT NULL) + (skipped IS NOT NULL) = 1)
) STRICT;
CREATE INDEX file_by_project ON file (project);
CREATE INDEX file_by_document ON file (document);

-- One project at one moment.
CREATE TABLE snapshot (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    public_id TEXT NOT NULL UNIQUE,
    project INTEGER NOT NULL REFERENCES project,
    -- File ids, in Roaring's portable format.
    files BLOB NOT NULL
) STRICT;

-- A time during which a snapshot was a project's working tree, branch or tag.
CREATE TABLE publication (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    snapshot INTEGER NOT NULL REFERENCES snapshot,
    -- Empty for the default revision.
    revision TEXT NOT NULL,
    commit_id TEXT,
    source TEXT,
    published INTEGER NOT NULL,
    retired INTEGER
) STRICT;

-- What an `at=` value names. The one that is not retired is live.
CREATE TABLE snapshot_set (
    id TEXT PRIMARY KEY,
    -- Publication ids, in Roaring's portable format.
    publications BLOB NOT NULL,
    retired INTEGER
) STRICT;

-- One row, which counts up whenever readers must load their views again.
CREATE TABLE generation (number INTEGER NOT NULL) STRICT;
INSERT INTO generation VALUES (0);
