-- +goose Up
CREATE TABLE scores (
    game   TEXT NOT NULL,
    board  TEXT NOT NULL,
    player TEXT NOT NULL,
    points BIGINT NOT NULL,
    PRIMARY KEY (game, board, player)
);
CREATE INDEX scores_by_points ON scores (game, board, points);
