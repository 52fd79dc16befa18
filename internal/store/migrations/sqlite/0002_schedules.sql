-- +goose Up
ALTER TABLE runs ADD COLUMN lock_name BLOB NOT NULL DEFAULT x'';
ALTER TABLE runs ADD COLUMN lock_state TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN lock_since_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN child_ids TEXT NOT NULL DEFAULT '';
CREATE INDEX runs_with_locks ON runs (lock_state) WHERE lock_state <> '';

-- Coordinators and bundles. The times of a schedule are null for none, since 1970 is a time that one may name.
CREATE TABLE jobs (
    id            TEXT    NOT NULL PRIMARY KEY,
    name          BLOB    NOT NULL,
    user_name     BLOB    NOT NULL,
    group_name    BLOB    NOT NULL,
    app_path      BLOB    NOT NULL,
    status        TEXT    NOT NULL,
    imposed       TEXT    NOT NULL,
    message       BLOB    NOT NULL,
    version       INTEGER NOT NULL,
    start_ms      INTEGER,
    end_ms        INTEGER,
    pause_ms      INTEGER,
    next_ms       INTEGER,
    created_ms    INTEGER NOT NULL,
    modified_ms   INTEGER NOT NULL,
    ended_ms      INTEGER NOT NULL,
    bundle_id     TEXT    NOT NULL,
    critical      INTEGER NOT NULL,
    timeout_ns    INTEGER NOT NULL,
    concurrency   INTEGER NOT NULL,
    throttle      INTEGER NOT NULL,
    execution     TEXT    NOT NULL,
    frequency     TEXT    NOT NULL,
    unit          TEXT    NOT NULL,
    zone          TEXT    NOT NULL,
    closed        INTEGER NOT NULL,
    last_number   INTEGER NOT NULL,
    last_backfill INTEGER NOT NULL,
    good          INTEGER NOT NULL,
    failed        INTEGER NOT NULL,
    killed        INTEGER NOT NULL,
    timed_out     INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX jobs_by_created_ms ON jobs (created_ms, id);
CREATE INDEX jobs_by_ended_ms ON jobs (ended_ms);
CREATE INDEX jobs_by_name ON jobs (name);
CREATE INDEX jobs_by_bundle ON jobs (bundle_id);

CREATE TABLE job_versions (
    job_id     TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    version    INTEGER NOT NULL,
    app_path   BLOB    NOT NULL,
    file       BLOB    NOT NULL,
    given      BLOB    NOT NULL,
    conf       BLOB    NOT NULL,
    includes   BLOB    NOT NULL,
    definition BLOB    NOT NULL,
    PRIMARY KEY (job_id, version)
) STRICT;

CREATE TABLE job_audit (
    job_id    TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    seq       INTEGER NOT NULL,
    at_ms     INTEGER NOT NULL,
    user_name BLOB    NOT NULL,
    operation TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    PRIMARY KEY (job_id, seq)
) STRICT, WITHOUT ROWID;

-- A period stays for as long as its job does, when its runs have long been purged.
CREATE TABLE periods (
    job_id        TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    number        INTEGER NOT NULL,
    nominal_ms    INTEGER NOT NULL,
    status        TEXT    NOT NULL,
    version       INTEGER NOT NULL,
    created_ms    INTEGER NOT NULL,
    since_ms      INTEGER NOT NULL,
    modified_ms   INTEGER NOT NULL,
    asked         INTEGER NOT NULL,
    backfill      INTEGER NOT NULL,
    status_before TEXT    NOT NULL,
    queued        INTEGER NOT NULL,
    clean         INTEGER NOT NULL,
    mend          INTEGER NOT NULL,
    resolved      INTEGER NOT NULL,
    run_id        TEXT    NOT NULL,
    code          TEXT    NOT NULL,
    message       BLOB    NOT NULL,
    missing       BLOB    NOT NULL,
    extra         BLOB    NOT NULL,
    conf          BLOB    NOT NULL,
    PRIMARY KEY (job_id, number)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX periods_by_nominal_ms ON periods (job_id, nominal_ms);
CREATE INDEX periods_by_status ON periods (job_id, status, nominal_ms);
CREATE INDEX periods_by_backfill ON periods (job_id, backfill, status) WHERE backfill <> 0;

CREATE TABLE backfills (
    job_id       TEXT    NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    number       INTEGER NOT NULL,
    from_ms      INTEGER NOT NULL,
    to_ms        INTEGER NOT NULL,
    missing      INTEGER NOT NULL,
    failed       INTEGER NOT NULL,
    rest         INTEGER NOT NULL,
    concurrency  INTEGER NOT NULL,
    newest_first INTEGER NOT NULL,
    user_name    BLOB    NOT NULL,
    created_ms   INTEGER NOT NULL,
    PRIMARY KEY (job_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE alerts (
    seq     INTEGER NOT NULL PRIMARY KEY,
    at_ms   INTEGER NOT NULL,
    kind    TEXT    NOT NULL,
    subject TEXT    NOT NULL,
    message BLOB    NOT NULL
) STRICT;
