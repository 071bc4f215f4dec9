-- CRL numbers have up to 20 octets, and are kept as 40 hexadecimal digits.
ALTER TABLE ca ADD COLUMN last_crl_number VARCHAR(40); -- the last one given out, signed or not
UPDATE ca SET last_crl_number = printf('%040x', crl_number);
ALTER TABLE ca DROP COLUMN crl_number;

CREATE TABLE latest_crl (
    key_name    VARCHAR(64) NOT NULL,
    part        INTEGER     NOT NULL, -- the partition
    number      VARCHAR(40) NOT NULL,
    revision    BIGINT      NOT NULL,
    this_update BIGINT      NOT NULL,
    next_update BIGINT      NOT NULL,
    der         BYTEA       NOT NULL,
    PRIMARY KEY (key_name, part)
);

INSERT INTO latest_crl SELECT key_name, 0, printf('%040x', number), revision, this_update, next_update, der FROM ca_crl;
DROP TABLE ca_crl;
