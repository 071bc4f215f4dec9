-- Tasks that wait for a key's custodians. Nothing here is secret: halves of shares are encrypted to one-time keys.
CREATE TABLE sitting (
    id        VARCHAR(64)  PRIMARY KEY,
    subject   VARCHAR(300) NOT NULL, -- the same for a request that is repeated
    state     VARCHAR(16)  NOT NULL,
    opened    BIGINT       NOT NULL, -- in milliseconds
    next_try  BIGINT       NOT NULL,
    notice    TEXT         NOT NULL,
    errand    TEXT         NOT NULL,
    result    BYTEA,
    detail    TEXT         NOT NULL
);

CREATE INDEX sitting_subject ON sitting (subject);
CREATE INDEX sitting_state ON sitting (state);

CREATE TABLE sitting_answer (
    sitting   VARCHAR(64) NOT NULL,
    state     VARCHAR(16) NOT NULL, -- the sitting's, when the answer came
    custodian VARCHAR(64) NOT NULL,
    signed    TEXT        NOT NULL,
    PRIMARY KEY (sitting, state, custodian)
);
