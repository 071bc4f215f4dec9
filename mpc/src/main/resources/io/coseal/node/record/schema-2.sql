-- Version 2 of a node's record. CRL numbers are 40 hexadecimal digits, and a released hold has the reason removeFromCRL.
BEGIN;

ALTER TABLE revocation ADD COLUMN invalid_since INTEGER;

ALTER TABLE crl RENAME TO crl_1;
ALTER TABLE crl_begun RENAME TO crl_begun_1;
CREATE TABLE crl (key_name TEXT PRIMARY KEY, number TEXT NOT NULL, signature BLOB NOT NULL, to_be_signed BLOB NOT NULL);
CREATE TABLE crl_begun (key_name TEXT PRIMARY KEY, number TEXT NOT NULL, digest BLOB NOT NULL);
INSERT INTO crl SELECT key_name, printf('%040x', number), signature, to_be_signed FROM crl_1;
INSERT INTO crl_begun SELECT key_name, printf('%040x', number), digest FROM crl_begun_1;
DROP TABLE crl_1;
DROP TABLE crl_begun_1;

-- Each key, with the keys whose revocations are its own too: itself, and the other generations of its CA.
CREATE VIEW sibling AS
    SELECT DISTINCT own.key_name, other.key_name AS other
    FROM ca own JOIN ca other ON own.name = other.name AND (other.stands OR other.key_name = own.key_name);

-- The certificates that were revoked as compromised. The fingerprint of each one's key is filled in when it is first needed.
CREATE TABLE compromised (id BLOB PRIMARY KEY, fingerprint BLOB) WITHOUT ROWID;
CREATE INDEX compromised_key ON compromised (fingerprint);
INSERT OR IGNORE INTO compromised
    SELECT id, NULL FROM revocation JOIN certificate USING (key_name, serial) WHERE signed AND reason IN (1, 2);

PRAGMA user_version = 2;
COMMIT;
