-- What workers do. Times are in milliseconds, by PostgreSQL's clock alone.

CREATE FUNCTION now_ms() RETURNS bigint LANGUAGE sql STABLE
    AS 'SELECT (extract(epoch FROM statement_timestamp()) * 1000)::bigint';

-- For all jobs, so that one that is deleted and made again repeats no number.
CREATE SEQUENCE lease_number;

CREATE TABLE job (
    -- Work for the whole site has a name that starts with a slash, as no project's can.
    project text COLLATE "C" PRIMARY KEY,
    -- A digest of what it is to do. A new one makes it due.
    settings text NOT NULL DEFAULT '',
    -- The code host that gives its project.
    forge text,
    -- When a worker may take it; null if only on request. While one has it, that is when the lease ends.
    due bigint,
    is_urgent bigint NOT NULL DEFAULT 0,
    -- Null unless a worker has it. As a key, it can be locked without holding up a heartbeat or a request.
    lease bigint UNIQUE,
    -- Whether it was asked for since that worker took it.
    is_requested bigint NOT NULL DEFAULT 0,
    -- What that worker last said of it.
    report text,
    -- How often it has been taken since a run came to an end, and how many runs in a row have failed.
    attempts bigint NOT NULL DEFAULT 0,
    failures bigint NOT NULL DEFAULT 0,
    has_index bigint NOT NULL DEFAULT 1,
    -- The rest is of its last run, but `checked` of the last that succeeded.
    checked bigint,
    error text,
    notices text NOT NULL DEFAULT '[]',
    -- A digest of the branches and tags that it indexed. While they stay so, a worker needs no mirror.
    seen text
);
CREATE INDEX job_by_due ON job (is_urgent, due);
CREATE INDEX job_failing ON job (project) WHERE error IS NOT NULL;
CREATE INDEX job_without_index ON job (project) WHERE has_index = 0;
CREATE INDEX job_arriving ON job (project)
    WHERE has_index = 0 AND (checked IS NULL AND error IS NULL OR error IS NOT NULL AND lease IS NOT NULL);

-- What webhooks have told the web nodes, until the worker that follows the hosts collects it.
CREATE TABLE host_notice (
    forge text NOT NULL,
    -- Its id at the host, or -1 if anything may have changed.
    repository bigint NOT NULL,
    path text NOT NULL,
    is_push bigint NOT NULL,
    PRIMARY KEY (forge, repository)
);
