CREATE TABLE acme_account (
    id              VARCHAR(32) PRIMARY KEY,
    ca              VARCHAR(64) NOT NULL,
    key_fingerprint VARCHAR(64) NOT NULL,
    content         TEXT        NOT NULL,
    UNIQUE (ca, key_fingerprint)
);

CREATE TABLE acme_order (
    id         VARCHAR(48) PRIMARY KEY,
    account    VARCHAR(32) NOT NULL,
    serial     VARCHAR(40),          -- of its certificate
    replaces   VARCHAR(40),
    kept_until BIGINT      NOT NULL,
    content    TEXT        NOT NULL
);
CREATE INDEX acme_order_account ON acme_order (account, id);
CREATE INDEX acme_order_serial ON acme_order (serial);
CREATE INDEX acme_order_replaces ON acme_order (replaces);
CREATE INDEX acme_order_kept_until ON acme_order (kept_until);

CREATE TABLE acme_authorization (
    order_id   VARCHAR(48) NOT NULL,
    place      INTEGER     NOT NULL, -- of its name in the order
    kept_until BIGINT      NOT NULL,
    content    TEXT        NOT NULL,
    PRIMARY KEY (order_id, place)
);

CREATE TABLE est_user (
    key_fingerprint VARCHAR(64) PRIMARY KEY, -- of its credential
    name            VARCHAR(64) NOT NULL,
    salt            BYTEA       NOT NULL,    -- with the service's storage key, it gives the credential's key
    password_hash   TEXT                     -- absent until the credential has been approved
);

-- Used nonces, and what counts towards a rate limit.
CREATE TABLE counter (
    subject VARCHAR(64) NOT NULL,
    expires BIGINT      NOT NULL,
    used    INTEGER     NOT NULL,
    PRIMARY KEY (subject, expires)
);
