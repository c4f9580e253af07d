-- +goose Up
CREATE TABLE teleports (
    session     TEXT NOT NULL,
    player      TEXT NOT NULL,
    name        TEXT NOT NULL,
    destination TEXT NOT NULL,
    decided_ms  BIGINT NOT NULL,
    PRIMARY KEY (session, player)
);
