-- The service's copy of the nodes' record. Signed certificates are in their own table, and CRLs in theirs.
CREATE TABLE record_entry (
    kind VARCHAR(16) NOT NULL,
    id   BYTEA       NOT NULL,
    body TEXT        NOT NULL,
    PRIMARY KEY (kind, id)
);

-- The decision in force on each credential, and on other settings of the cluster.
CREATE TABLE setting (
    name     VARCHAR(100) PRIMARY KEY,
    sequence BIGINT       NOT NULL,
    approval TEXT         NOT NULL
);

-- The sequence of the entry that the row stands for. NULL until that is made, and 0 for a row from before there was a record.
ALTER TABLE ca_generation ADD COLUMN recorded BIGINT DEFAULT 0;

-- Both are NULL in earlier rows, which are of a CA's first generation.
ALTER TABLE certificate ADD COLUMN key_name VARCHAR(64);
ALTER TABLE certificate ADD COLUMN caller VARCHAR(64);

CREATE INDEX certificate_signed ON certificate (digest) WHERE signature IS NOT NULL;
