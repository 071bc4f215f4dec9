-- When a replica began to make a CRL of this CA, in milliseconds, or 0 if none is at it.
ALTER TABLE ca ADD COLUMN crl_claimed BIGINT DEFAULT 0 NOT NULL;
