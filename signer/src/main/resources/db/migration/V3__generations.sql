-- A CA has one series of CRL numbers, and any number of generations, each with a key of its own.
CREATE TABLE ca (
    name       VARCHAR(64) PRIMARY KEY,
    revision   BIGINT DEFAULT 0 NOT NULL, -- rises with each revocation
    crl_number BIGINT DEFAULT 0 NOT NULL  -- the last one given out, signed or not
);

CREATE TABLE ca_generation (
    ca           VARCHAR(64) NOT NULL,
    generation   INTEGER     NOT NULL,
    key_name     VARCHAR(64) NOT NULL UNIQUE,
    charter      TEXT        NOT NULL,
    installation TEXT,
    chain        TEXT        NOT NULL,
    responder    TEXT,
    PRIMARY KEY (ca, generation)
);

-- Apart from the rows that change often, since a CRL can take megabytes.
CREATE TABLE ca_crl (
    key_name    VARCHAR(64) PRIMARY KEY,
    number      BIGINT NOT NULL,
    revision    BIGINT NOT NULL,
    this_update BIGINT NOT NULL,
    next_update BIGINT NOT NULL,
    der         BYTEA  NOT NULL
);

INSERT INTO ca SELECT name, revision, crl_number FROM authority;
INSERT INTO ca_generation SELECT name, 1, key_name, charter, installation, chain, responder FROM authority;
INSERT INTO ca_crl
    SELECT key_name, number, crl.revision, this_update, next_update, der
    FROM crl JOIN authority ON crl.authority = name WHERE number > 0;

DROP TABLE crl;
DROP TABLE authority;
