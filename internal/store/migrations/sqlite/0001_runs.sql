-- +goose Up
CREATE TABLE leader (term INTEGER NOT NULL) STRICT;
INSERT INTO leader (term) VALUES (0);

CREATE TABLE runs (
    id          TEXT    NOT NULL PRIMARY KEY,
    name        BLOB    NOT NULL,
    user_name   BLOB    NOT NULL,
    group_name  BLOB    NOT NULL,
    status      TEXT    NOT NULL,
    created_ms  INTEGER NOT NULL,
    started_ms  INTEGER NOT NULL,
    ended_ms    INTEGER NOT NULL,
    modified_ms INTEGER NOT NULL,
    parent_id   TEXT    NOT NULL,
    parent_seq  INTEGER NOT NULL,
    ending      TEXT    NOT NULL,
    rerun       INTEGER NOT NULL,
    queued      INTEGER NOT NULL,
    external_id BLOB    NOT NULL,
    app_path    BLOB    NOT NULL,
    code        TEXT    NOT NULL,
    message     BLOB    NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_by_created_ms ON runs (created_ms, id);
CREATE INDEX runs_by_modified_ms ON runs (modified_ms, id);
CREATE INDEX runs_by_name ON runs (name, created_ms, id);
CREATE INDEX runs_by_user_name ON runs (user_name, created_ms, id);
CREATE INDEX runs_by_group_name ON runs (group_name, created_ms, id);
CREATE INDEX runs_by_status ON runs (status, created_ms, id);
CREATE INDEX runs_by_parent ON runs (parent_id) WHERE parent_id <> '';
CREATE INDEX runs_by_external_id ON runs (external_id) WHERE length(external_id) > 0;
CREATE INDEX queued_runs ON runs (created_ms, id) WHERE queued;

-- How many runs have ended, so that a list's total need not count a million rows.
-- Each run is counted twice: with its name and hour -1, and with its hour and no name.
CREATE TABLE run_counts (
    hour       INTEGER NOT NULL,
    name       BLOB    NOT NULL,
    user_name  BLOB    NOT NULL,
    group_name BLOB    NOT NULL,
    status     TEXT    NOT NULL,
    n          INTEGER NOT NULL,
    PRIMARY KEY (hour, name, user_name, group_name, status)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
    run_id    TEXT    NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    seq       INTEGER NOT NULL,
    at_ms     INTEGER NOT NULL,
    user_name BLOB    NOT NULL,
    operation TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    PRIMARY KEY (run_id, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE run_inputs (
    run_id           TEXT    NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    rerun            INTEGER NOT NULL,
    app_path         BLOB    NOT NULL,
    file             BLOB    NOT NULL,
    given            BLOB    NOT NULL,
    conf             BLOB    NOT NULL,
    defaults         BLOB    NOT NULL,
    mounts           BLOB    NOT NULL,
    name_node        BLOB    NOT NULL,
    resource_manager BLOB    NOT NULL,
    inherited        BLOB    NOT NULL,
    job_xml          BLOB    NOT NULL,
    secrets          BLOB    NOT NULL,
    definition       BLOB    NOT NULL,
    PRIMARY KEY (run_id, rerun)
) STRICT;

CREATE TABLE steps (
    run_id          TEXT    NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    seq             INTEGER NOT NULL,
    node            TEXT    NOT NULL,
    type            TEXT    NOT NULL,
    status          TEXT    NOT NULL,
    rerun           INTEGER NOT NULL,
    superseded      INTEGER NOT NULL,
    mendable        INTEGER NOT NULL,
    retries         INTEGER NOT NULL,
    user_retries    INTEGER NOT NULL,
    user_retry_max  INTEGER NOT NULL,
    user_retry_ns   INTEGER NOT NULL,
    due_ms          INTEGER NOT NULL,
    started_ms      INTEGER NOT NULL,
    ended_ms        INTEGER NOT NULL,
    place           TEXT    NOT NULL,
    transition      TEXT    NOT NULL,
    external_id     TEXT    NOT NULL,
    external_status TEXT    NOT NULL,
    error_code      TEXT    NOT NULL,
    error_message   BLOB    NOT NULL,
    conf            BLOB    NOT NULL,
    output          BLOB,
    PRIMARY KEY (run_id, seq)
) STRICT, WITHOUT ROWID;
