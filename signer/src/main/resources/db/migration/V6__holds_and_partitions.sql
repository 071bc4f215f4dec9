-- A released hold is no revocation, but a later hold must be dated after it.
ALTER TABLE certificate ADD COLUMN released_at BIGINT;
ALTER TABLE certificate ADD COLUMN invalid_since BIGINT;

CREATE TABLE crl_partition (
    ca       VARCHAR(64) NOT NULL,
    number   INTEGER     NOT NULL,
    revision BIGINT      NOT NULL, -- rises with each revocation in the partition
    PRIMARY KEY (ca, number)
);

-- The last CRL of a CA that is yet to be adopted, so that both are taken over in one transaction.
CREATE TABLE staged_crl (
    key_name VARCHAR(64) PRIMARY KEY,
    der      BYTEA       NOT NULL
);
