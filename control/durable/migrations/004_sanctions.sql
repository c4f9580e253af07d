-- +goose Up
CREATE TABLE sanctions (
    kind     TEXT NOT NULL,
    player   TEXT NOT NULL,
    reason   TEXT NOT NULL,
    since_ms BIGINT NOT NULL,
    until_ms BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (kind, player)
);
CREATE INDEX sanctions_by_revision ON sanctions (revision);

CREATE TABLE sanction_revision (latest BIGINT NOT NULL);
INSERT INTO sanction_revision (latest) VALUES (0);
