-- Which worker may write for each project.
CREATE TABLE job (project text PRIMARY KEY, lease bigint NOT NULL, UNIQUE (project, lease));
