-- A node's record. Times are seconds since 1970, and records are JSON.
BEGIN;

-- What is copied between the nodes and the service. The tables after crl are indexes of it.
CREATE TABLE entry (kind TEXT NOT NULL, id BLOB NOT NULL, body TEXT NOT NULL, UNIQUE (kind, id));

-- Apart from crl_begun, which changes first, since a CRL can take megabytes.
CREATE TABLE crl (key_name TEXT PRIMARY KEY, number INTEGER NOT NULL, signature BLOB NOT NULL, to_be_signed BLOB NOT NULL);
CREATE TABLE crl_begun (key_name TEXT PRIMARY KEY, number INTEGER NOT NULL, digest BLOB NOT NULL);

CREATE TABLE ca (
    key_name   TEXT    NOT NULL,
    name       TEXT    NOT NULL,
    public_key BLOB    NOT NULL,
    key_record TEXT    NOT NULL,
    stands     BOOLEAN NOT NULL, -- whether its charter was ever seen with the quorum of the day
    PRIMARY KEY (key_name, name, public_key)
);

CREATE TABLE setting (name TEXT PRIMARY KEY, sequence INTEGER NOT NULL, act TEXT NOT NULL);

CREATE TABLE certificate (
    key_name  TEXT    NOT NULL,
    serial    TEXT    NOT NULL,
    id        BLOB    NOT NULL,
    signed    BOOLEAN NOT NULL,
    for_ca    BOOLEAN NOT NULL,
    not_after INTEGER NOT NULL,
    caller    TEXT,
    PRIMARY KEY (key_name, serial, id)
) WITHOUT ROWID;

CREATE TABLE revocation (
    key_name TEXT    NOT NULL,
    serial   TEXT    NOT NULL,
    time     INTEGER NOT NULL,
    reason   INTEGER NOT NULL,
    PRIMARY KEY (key_name, serial)
) WITHOUT ROWID;

-- Copies of the audit log's lines, to be found by serial.
CREATE TABLE history (key_name TEXT NOT NULL, serial TEXT NOT NULL, line TEXT NOT NULL);
CREATE INDEX history_serial ON history (key_name, serial);

-- Callers' orders that have been used, until they expire.
CREATE TABLE used_order (id BLOB PRIMARY KEY, certificate BLOB NOT NULL, expires INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX used_order_expiry ON used_order (expires);

PRAGMA user_version = 1;
COMMIT;
