-- +goose Up
CREATE TABLE sessions (
    id       TEXT PRIMARY KEY,
    epoch    BIGINT NOT NULL,
    holder   TEXT NOT NULL,
    spec     TEXT NOT NULL,
    restores BIGINT NOT NULL DEFAULT 0,
    ended_ms BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_end ON sessions (ended_ms);
