-- PostgreSQL's first schema in SQLite's words. Later ones serve both. Times are seconds since 1970.

CREATE TABLE signing_key (
    name            VARCHAR(64) PRIMARY KEY, -- in lower case
    record          TEXT        NOT NULL,
    charter         TEXT        NOT NULL,
    epoch           BIGINT      NOT NULL,
    terms           TEXT        NOT NULL,
    terms_sequence  BIGINT      NOT NULL,
    schedule        TEXT,
    refresh_claimed BIGINT      DEFAULT 0 NOT NULL
);

CREATE TABLE proposal (
    id      VARCHAR(64) PRIMARY KEY,
    signed  TEXT        NOT NULL,
    state   VARCHAR(16) NOT NULL,
    detail  TEXT        NOT NULL,
    outcome TEXT,
    expires BIGINT      NOT NULL,
    claimed BIGINT      NOT NULL
);

CREATE TABLE authority (
    name         VARCHAR(64) PRIMARY KEY,
    key_name     VARCHAR(64) NOT NULL UNIQUE,
    charter      TEXT        NOT NULL,
    installation TEXT,
    chain        TEXT        NOT NULL,
    revision     BIGINT      DEFAULT 0 NOT NULL, -- rises with each revocation
    crl_number   BIGINT      DEFAULT 0 NOT NULL, -- the last one given out, signed or not
    responder    TEXT
);

-- Apart from its CA's row, which changes often, since a CRL can take megabytes.
CREATE TABLE crl (
    authority   VARCHAR(64) PRIMARY KEY,
    number      BIGINT DEFAULT 0 NOT NULL,
    revision    BIGINT,
    this_update BIGINT,
    next_update BIGINT,
    der         BLOB
);

CREATE TABLE certificate (
    id           INTEGER     PRIMARY KEY AUTOINCREMENT,
    authority    VARCHAR(64) NOT NULL,
    serial       VARCHAR(42) NOT NULL,
    subject      TEXT        NOT NULL,
    names        TEXT        NOT NULL,
    search       TEXT        NOT NULL, -- the subject and the names, in lower case
    profile      VARCHAR(64) NOT NULL,
    not_before   BIGINT      NOT NULL,
    not_after    BIGINT      NOT NULL,
    digest       BLOB        NOT NULL, -- SHA-512 of to_be_signed, as the nodes log it
    to_be_signed BLOB        NOT NULL,
    signature    BLOB,
    retry_key    VARCHAR(300),
    retry_digest BLOB,
    resumed      BOOLEAN     DEFAULT FALSE NOT NULL,
    revoked_at   BIGINT,
    reason       INTEGER,
    UNIQUE (serial, authority),
    UNIQUE (retry_key, authority)
);

-- Holds all that a CRL needs, so that making one reads no certificate.
CREATE INDEX certificate_revoked ON certificate (revoked_at, authority, not_after, serial, reason);
