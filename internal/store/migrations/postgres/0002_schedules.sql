-- +goose Up
ALTER TABLE runs ADD COLUMN lock_name BYTEA NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN lock_state TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN lock_since_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN child_ids TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_with_locks ON runs (lock_state) WHERE lock_state <> '';

-- Coordinators and bundles. The times of a schedule are null for none, since 1970 is a time that one may name.
CREATE TABLE jobs (
    id            TEXT    NOT NULL PRIMARY KEY,
    name          BYTEA   NOT NULL,
    user_name     BYTEA   NOT NULL,
    group_name    BYTEA   NOT NULL,
    app_path      BYTEA   NOT NULL,
    status        TEXT    NOT NULL,
    imposed       TEXT    NOT NULL,
    message       BYTEA   NOT NULL,
    version       BIGINT  NOT NULL,
    start_ms      BIGINT,
    end_ms        BIGINT,
    pause_ms      BIGINT,
    next_ms       BIGINT,
    created_ms    BIGINT  NOT NULL,
    modified_ms   BIGINT  NOT NULL,
    ended_ms      BIGINT  NOT NULL,
    bundle_id     TEXT    NOT NULL,
    critical      BOOLEAN NOT NULL,
    timeout_ns    BIGINT  NOT NULL,
    concurrency   BIGINT  NOT NULL,
    throttle      BIGINT  NOT NULL,
    execution     TEXT    NOT NULL,
    frequency     TEXT    NOT NULL,
    unit          TEXT    NOT NULL,
    zone          TEXT    NOT NULL,
    closed        BOOLEAN NOT NULL,
    last_number   BIGINT  NOT NULL,
    last_backfill BIGINT  NOT NULL,
    good          BIGINT  NOT NULL,
    failed        BIGINT  NOT NULL,
    killed        BIGINT  NOT NULL,
    timed_out     BIGINT  NOT NULL
);
CREATE INDEX jobs_by_created_ms ON jobs (created_ms, id);
CREATE INDEX jobs_by_ended_ms ON jobs (ended_ms);
CREATE INDEX jobs_by_name ON jobs (name);
CREATE INDEX jobs_by_bundle ON jobs (bundle_id);

CREATE TABLE job_versions (
    job_id     TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    version    BIGINT  NOT NULL,
    app_path   BYTEA   NOT NULL,
    file       BYTEA   NOT NULL,
    given      BYTEA   NOT NULL,
    conf       BYTEA   NOT NULL,
    includes   BYTEA   NOT NULL,
    definition BYTEA   NOT NULL,
    PRIMARY KEY (job_id, version)
);

CREATE TABLE job_audit (
    job_id    TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    seq       BIGINT  NOT NULL,
    at_ms     BIGINT  NOT NULL,
    user_name BYTEA   NOT NULL,
    operation TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    PRIMARY KEY (job_id, seq)
);

-- A period stays for as long as its job does, when its runs have long been purged.
CREATE TABLE periods (
    job_id        TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    number        BIGINT  NOT NULL,
    nominal_ms    BIGINT  NOT NULL,
    status        TEXT    NOT NULL,
    version       BIGINT  NOT NULL,
    created_ms    BIGINT  NOT NULL,
    since_ms      BIGINT  NOT NULL,
    modified_ms   BIGINT  NOT NULL,
    asked         BOOLEAN NOT NULL,
    backfill      BIGINT  NOT NULL,
    status_before TEXT    NOT NULL,
    queued        BOOLEAN NOT NULL,
    clean         BOOLEAN NOT NULL,
    mend          BOOLEAN NOT NULL,
    resolved      BOOLEAN NOT NULL,
    run_id        TEXT    NOT NULL,
    code          TEXT    NOT NULL,
    message       BYTEA   NOT NULL,
    missing       BYTEA   NOT NULL,
    extra         BYTEA   NOT NULL,
    conf          BYTEA   NOT NULL,
    PRIMARY KEY (job_id, number)
);
CREATE UNIQUE INDEX periods_by_nominal_ms ON periods (job_id, nominal_ms);
CREATE INDEX periods_by_status ON periods (job_id, status, nominal_ms);
CREATE INDEX periods_by_backfill ON periods (job_id, backfill, status) WHERE backfill <> 0;

CREATE TABLE backfills (
    job_id       TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    number       BIGINT  NOT NULL,
    from_ms      BIGINT  NOT NULL,
    to_ms        BIGINT  NOT NULL,
    missing      BOOLEAN NOT NULL,
    failed       BOOLEAN NOT NULL,
    rest         BOOLEAN NOT NULL,
    concurrency  BIGINT  NOT NULL,
    newest_first BOOLEAN NOT NULL,
    user_name    BYTEA   NOT NULL,
    created_ms   BIGINT  NOT NULL,
    PRIMARY KEY (job_id, number)
);

CREATE TABLE alerts (
    seq     BIGINT  NOT NULL PRIMARY KEY,
    at_ms   BIGINT  NOT NULL,
    kind    TEXT    NOT NULL,
    subject TEXT    NOT NULL,
    message BYTEA   NOT NULL
);
