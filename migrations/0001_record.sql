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
    name TEXT NOT NULL,
    -- Who may see it, one rule a line. NULL leaves it open.
    allow TEXT,
    -- When it was removed or renamed. Its old snapshots keep this row, and the name is free for another.
    removed INTEGER,
    -- The row that carries it on under its latest name.
    successor INTEGER REFERENCES project
) STRICT;
CREATE UNIQUE INDEX project_by_name ON project (name) WHERE removed IS NULL;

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
    public_id TEXT NOT NULL,
    project INTEGER NOT NULL REFERENCES project,
    -- File ids, in Roaring's portable format.
    files BLOB NOT NULL,
    UNIQUE (project, public_id)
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
CREATE INDEX publication_by_snapshot ON publication (snapshot);

-- What an `at=` value names. The one that is not retired is live.
CREATE TABLE snapshot_set (
    id TEXT PRIMARY KEY,
    -- Publication ids, in Roaring's portable format.
    publications BLOB NOT NULL,
    retired INTEGER
) STRICT;

-- A permalink. One that is forgotten keeps only its id and times, so that its link can answer 410.
CREATE TABLE pin (
    id TEXT PRIMARY KEY,
    snapshot_set TEXT REFERENCES snapshot_set,
    -- The page, without the base path and `at=`.
    address TEXT NOT NULL,
    -- When the snapshots that the page shows were published. A set that goes live again gets later times.
    published INTEGER NOT NULL,
    created INTEGER NOT NULL,
    creator TEXT,
    forgotten INTEGER,
    -- The rows of a list, as JSON under zstd.
    list BLOB,
    CHECK ((snapshot_set IS NULL) = (forgotten IS NOT NULL))
) STRICT;
CREATE INDEX pin_by_set ON pin (snapshot_set);

-- A pinned revision of a file, which came from git and so is in no snapshot.
CREATE TABLE pin_text (
    pin TEXT PRIMARY KEY REFERENCES pin,
    -- With its project.
    path TEXT NOT NULL,
    hash BLOB NOT NULL,
    zstd BLOB NOT NULL
) STRICT;

-- Content that is never stored again, and a path at which it stood.
CREATE TABLE purge (
    hash BLOB NOT NULL,
    project INTEGER NOT NULL REFERENCES project,
    path TEXT NOT NULL,
    purged INTEGER NOT NULL,
    PRIMARY KEY (hash, project, path)
) STRICT;

-- An API token. Only its hash is kept.
CREATE TABLE token (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    hash BLOB NOT NULL UNIQUE,
    user TEXT NOT NULL,
    groups TEXT NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER,
    revoked INTEGER
) STRICT;

-- What holds for the whole data directory, whichever command opens it.
CREATE TABLE setting (name TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;

-- One row.
CREATE TABLE generation (
    -- Counts up whenever readers must load their views again.
    number INTEGER NOT NULL,
    -- Counts up whenever they must also drop the text that they have cached.
    purges INTEGER NOT NULL,
    -- Less than `purges` while purged bytes may remain on disk.
    scrubbed INTEGER NOT NULL
) STRICT;
INSERT INTO generation VALUES (0, 0, 0);
