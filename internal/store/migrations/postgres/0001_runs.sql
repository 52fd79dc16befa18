-- +goose Up
CREATE TABLE leader (term BIGINT NOT NULL);
INSERT INTO leader (term) VALUES (0);

CREATE TABLE runs (
    id          TEXT    NOT NULL PRIMARY KEY,
    name        BYTEA   NOT NULL,
    user_name   BYTEA   NOT NULL,
    group_name  BYTEA   NOT NULL,
    status      TEXT    NOT NULL,
    created_ms  BIGINT  NOT NULL,
    started_ms  BIGINT  NOT NULL,
    ended_ms    BIGINT  NOT NULL,
    modified_ms BIGINT  NOT NULL,
    parent_id   TEXT    NOT NULL,
    parent_seq  BIGINT  NOT NULL,
    ending      TEXT    NOT NULL,
    rerun       BIGINT  NOT NULL,
    queued      BOOLEAN NOT NULL,
    external_id BYTEA   NOT NULL,
    app_path    BYTEA   NOT NULL,
    code        TEXT    NOT NULL,
    message     BYTEA   NOT NULL
);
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
    hour       BIGINT  NOT NULL,
    name       BYTEA   NOT NULL,
    user_name  BYTEA   NOT NULL,
    group_name BYTEA   NOT NULL,
    status     TEXT    NOT NULL,
    n          BIGINT  NOT NULL,
    PRIMARY KEY (hour, name, user_name, group_name, status)
);

CREATE TABLE audit (
    run_id    TEXT    NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    seq       BIGINT  NOT NULL,
    at_ms     BIGINT  NOT NULL,
    user_name BYTEA   NOT NULL,
    operation TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    PRIMARY KEY (run_id, seq)
);

CREATE TABLE run_inputs (
    run_id           TEXT    NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    rerun            BIGINT  NOT NULL,
    app_path         BYTEA   NOT NULL,
    file             BYTEA   NOT NULL,
    given            BYTEA   NOT NULL,
    conf             BYTEA   NOT NULL,
    defaults         BYTEA   NOT NULL,
    mounts           BYTEA   NOT NULL,
    name_node        BYTEA   NOT NULL,
    resource_manager BYTEA   NOT NULL,
    inherited        BYTEA   NOT NULL,
    job_xml          BYTEA   NOT NULL,
    secrets          BYTEA   NOT NULL,
    definition       BYTEA   NOT NULL,
    PRIMARY KEY (run_id, rerun)
);

CREATE TABLE steps (
    run_id          TEXT    NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    seq             BIGINT  NOT NULL,
    node            TEXT    NOT NULL,
    type            TEXT    NOT NULL,
    status          TEXT    NOT NULL,
    rerun           BIGINT  NOT NULL,
    superseded      BOOLEAN NOT NULL,
    mendable        BOOLEAN NOT NULL,
    retries         BIGINT  NOT NULL,
    user_retries    BIGINT  NOT NULL,
    user_retry_max  BIGINT  NOT NULL,
    user_retry_ns   BIGINT  NOT NULL,
    due_ms          BIGINT  NOT NULL,
    started_ms      BIGINT  NOT NULL,
    ended_ms        BIGINT  NOT NULL,
    place           TEXT    NOT NULL,
    transition      TEXT    NOT NULL,
    external_id     TEXT    NOT NULL,
    external_status TEXT    NOT NULL,
    error_code      TEXT    NOT NULL,
    error_message   BYTEA   NOT NULL,
    conf            BYTEA   NOT NULL,
    output          BYTEA,
    PRIMARY KEY (run_id, seq)
);
