-- Tokens that users make for themselves.

-- Such a token acts in the groups of its user's `account`, and its own `groups` are not read.
ALTER TABLE token ADD COLUMN is_own INTEGER NOT NULL DEFAULT 0;
-- Unix seconds, to the minute.
ALTER TABLE token ADD COLUMN used INTEGER;
CREATE INDEX token_by_user ON token (user) WHERE is_own = 1;

-- What the provider or the proxy last said of a user.
CREATE TABLE account (user TEXT PRIMARY KEY, groups TEXT NOT NULL, confirmed INTEGER NOT NULL) STRICT, WITHOUT ROWID;
