-- +goose Up
CREATE TABLE leader (term BIGINT NOT NULL);
INSERT INTO leader (term) VALUES (0);

CREATE TABLE runs (
    id         TEXT    NOT NULL PRIMARY KEY,
    name       BYTEA   NOT NULL,
    user_name  BYTEA   NOT NULL,
    parent_id  TEXT    NOT NULL,
    parent_seq BIGINT  NOT NULL,
    status     TEXT    NOT NULL,
    ending     TEXT    NOT NULL,
    rerun      BIGINT  NOT NULL,
    created_ms BIGINT  NOT NULL,
    started_ms BIGINT  NOT NULL,
    ended_ms   BIGINT  NOT NULL,
    code       TEXT    NOT NULL,
    message    BYTEA   NOT NULL
);
CREATE INDEX live_runs ON runs (id) WHERE ended_ms = 0;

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
