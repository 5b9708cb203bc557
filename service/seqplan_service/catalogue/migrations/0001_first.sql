-- Times are seconds since 1970.

-- A user is a name that tokens, jobs and datasets share.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    user TEXT NOT NULL,
    admin INTEGER NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created REAL NOT NULL
);

CREATE TABLE datasets (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    owner TEXT NOT NULL,
    labelled INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    disk_bytes INTEGER NOT NULL,
    created REAL NOT NULL,
    description TEXT NOT NULL
);
CREATE INDEX datasets_by_owner ON datasets (owner);

-- What a status call reads. Anything large is in the tables below.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    owner TEXT NOT NULL,
    shared INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'queued',
    error TEXT,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL,
    scenarios INTEGER NOT NULL,
    pipelines INTEGER NOT NULL,
    replicates INTEGER NOT NULL,
    seed TEXT NOT NULL,  -- it may not fit in 64 bits
    metrics TEXT NOT NULL,  -- JSON list
    datasets TEXT NOT NULL,  -- JSON list of ids
    results INTEGER NOT NULL,  -- scenarios × pipelines × replicates, less those skipped
    disk_bytes INTEGER NOT NULL,
    science_version INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0,  -- finished, with everything in the store
    idempotency_key TEXT,
    request_hash TEXT,
    created REAL NOT NULL,
    started REAL,
    finished REAL,
    UNIQUE (owner, idempotency_key)
);

-- JSON by name: study, versions, advice, and description/ID and genes/ID of each dataset.
CREATE TABLE documents (
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (job, name)
);

-- For each scenario, as little-endian int64: how many replicates are done without a gap,
-- and how many of those are in the store. The rest are in `pieces`.
CREATE TABLE prefixes (
    job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    done BLOB NOT NULL,
    stored BLOB NOT NULL,
    has_notes INTEGER NOT NULL DEFAULT 0
);

-- Results that wait to be written to the store.
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    body BLOB NOT NULL
);
CREATE INDEX pieces_by_job ON pieces (job);

-- Groups under a job's own that are wholly written: count matrices and prepared models.
CREATE TABLE groups (
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    PRIMARY KEY (job, path)
) WITHOUT ROWID;

CREATE TABLE events (
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL
);
CREATE INDEX events_by_job ON events (job);

-- Paths in the store that nothing owns. They are removed at the next start, if not before.
CREATE TABLE trash (path TEXT PRIMARY KEY);
