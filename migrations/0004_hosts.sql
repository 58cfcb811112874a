-- What code hosts have said: which repositories they have, and who may read each.

-- A set of users. Most repositories of an organisation share a few.
CREATE TABLE audience (id INTEGER PRIMARY KEY AUTOINCREMENT, hash BLOB NOT NULL UNIQUE) STRICT;

CREATE TABLE audience_member (
    audience INTEGER NOT NULL REFERENCES audience,
    -- As the site knows them, in lower case.
    user TEXT NOT NULL,
    PRIMARY KEY (audience, user)
) STRICT, WITHOUT ROWID;
CREATE INDEX audience_by_member ON audience_member (user);

-- A repository at a code host. The row outlasts its project, whose `allow` list names it as `readers:ID`.
CREATE TABLE hosted (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The host's address, and the id that the repository has there under any name.
    host TEXT NOT NULL,
    host_id INTEGER NOT NULL,
    project INTEGER NOT NULL UNIQUE REFERENCES project,
    -- The [[forge]] table that found it.
    forge TEXT NOT NULL,
    -- The rest of what the host says of it, as JSON.
    details TEXT NOT NULL,
    -- NULL while its readers are unknown.
    audience INTEGER REFERENCES audience,
    -- Unix seconds. From then on they count as unknown again.
    trusted_until INTEGER NOT NULL DEFAULT 0,
    UNIQUE (host, host_id)
) STRICT;
CREATE INDEX hosted_by_audience ON hosted (audience);

-- Counts up whenever the repositories that some user may read must be looked up again.
ALTER TABLE generation ADD COLUMN audiences INTEGER NOT NULL DEFAULT 0;

-- A change of rules reaches the earlier names of a project without a scan.
CREATE INDEX project_by_successor ON project (successor) WHERE successor IS NOT NULL;
