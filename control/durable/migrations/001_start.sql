-- +goose Up
CREATE TABLE sessions (
    id       TEXT PRIMARY KEY,
    epoch    BIGINT NOT NULL,
    holder   TEXT NOT NULL,
    spec     TEXT NOT NULL,
    restores BIGINT NOT NULL DEFAULT 0,
    faults   BIGINT NOT NULL DEFAULT 0,
    stamp    BIGINT NOT NULL DEFAULT 0,
    ended_ms BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_end ON sessions (ended_ms);

CREATE TABLE progress (
    game      TEXT NOT NULL,
    player    TEXT NOT NULL,
    data      TEXT NOT NULL,
    session   TEXT NOT NULL,
    wanted_ms BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (game, player)
);
CREATE INDEX progress_by_session ON progress (session);

CREATE TABLE purchases (
    game      TEXT NOT NULL,
    receipt   TEXT NOT NULL,
    player    TEXT NOT NULL,
    item      TEXT NOT NULL,
    quantity  BIGINT NOT NULL,
    state     TEXT NOT NULL DEFAULT 'pending',
    reason    TEXT NOT NULL DEFAULT '',
    stored_us BIGINT NOT NULL,
    PRIMARY KEY (game, receipt)
);
CREATE INDEX purchases_by_player ON purchases (game, player, state);

CREATE TABLE outbox (
    session  TEXT NOT NULL,
    name     TEXT NOT NULL,
    game     TEXT NOT NULL,
    kind     TEXT NOT NULL,
    data     TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due_ms   BIGINT NOT NULL,
    PRIMARY KEY (session, name)
);
CREATE INDEX outbox_by_due ON outbox (due_ms);
