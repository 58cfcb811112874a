-- A state of the index is a generation, so that a push writes its own publications and no list of the site.

-- A publication is in the states from `born` up to, but not including, `died`.
ALTER TABLE publication ADD COLUMN born INTEGER;
ALTER TABLE publication ADD COLUMN died INTEGER;
UPDATE publication SET born = 0, died = iif(retired IS NULL, NULL, 0);
CREATE INDEX publication_by_life ON publication (died, born);
CREATE INDEX publication_retiring ON publication (retired) WHERE died IS NULL;

-- The last generation in which the set went live. A set from an earlier format has none, and lists its `publications`.
ALTER TABLE snapshot_set ADD COLUMN generation INTEGER;
CREATE INDEX snapshot_set_by_generation ON snapshot_set (generation);
CREATE INDEX snapshot_set_by_retirement ON snapshot_set (retired);

-- The sum of the hashes of the live publications, from which the next `at=` value is made.
ALTER TABLE generation ADD COLUMN digest BLOB;

-- Finds content by its hash. The first bytes are enough for that, and keep the index small.
CREATE INDEX blob_by_hash ON blob (substr(hash, 1, 6));
CREATE INDEX restricted_project ON project (id) WHERE allow IS NOT NULL;
CREATE INDEX project_by_any_name ON project (name);
