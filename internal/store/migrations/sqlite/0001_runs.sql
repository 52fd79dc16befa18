-- +goose Up
CREATE TABLE leader (term INTEGER NOT NULL) STRICT;
INSERT INTO leader (term) VALUES (0);

CREATE TABLE runs (
    id         TEXT    NOT NULL PRIMARY KEY,
    name       BLOB    NOT NULL,
    user_name  BLOB    NOT NULL,
    parent_id  TEXT    NOT NULL,
    parent_seq INTEGER NOT NULL,
    status     TEXT    NOT NULL,
    ending     TEXT    NOT NULL,
    rerun      INTEGER NOT NULL,
    created_ms INTEGER NOT NULL,
    started_ms INTEGER NOT NULL,
    ended_ms   INTEGER NOT NULL,
    code       TEXT    NOT NULL,
    message    BLOB    NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX live_runs ON runs (id) WHERE ended_ms = 0;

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
