-- A pin can keep several things that are in no snapshot, such as a commit and the files that it changed.
CREATE TABLE pin_part (
    pin TEXT NOT NULL REFERENCES pin,
    -- Empty for the text of an old revision of a file.
    name TEXT NOT NULL,
    -- The file or directory that it tells of, with its project. A purge of that takes the pin.
    path TEXT NOT NULL,
    hash BLOB NOT NULL,
    zstd BLOB NOT NULL,
    PRIMARY KEY (pin, name, path)
) STRICT;
INSERT INTO pin_part SELECT pin, '', path, hash, zstd FROM pin_text;
DROP TABLE pin_text;

-- Another link to a pin, which shows it under a title. A title never changes, so nobody can rename another's link.
CREATE TABLE pin_title (
    id TEXT PRIMARY KEY,
    pin TEXT NOT NULL REFERENCES pin,
    -- NULL once the pin is forgotten.
    title TEXT
) STRICT;
CREATE INDEX pin_title_by_pin ON pin_title (pin);

-- Who asked for a pin. The same page gives the same pin, so it can have several holders.
CREATE TABLE pin_holder (
    -- Empty for someone who was not signed in.
    user TEXT NOT NULL,
    pin TEXT NOT NULL REFERENCES pin,
    -- The title that they gave it last.
    titled TEXT REFERENCES pin_title,
    created INTEGER NOT NULL,
    PRIMARY KEY (user, pin)
) STRICT;
CREATE INDEX pin_holder_by_pin ON pin_holder (pin);
INSERT INTO pin_holder SELECT ifnull(creator, ''), id, NULL, created FROM pin WHERE forgotten IS NULL ORDER BY rowid;
