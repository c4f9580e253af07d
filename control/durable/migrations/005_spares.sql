-- +goose Up
ALTER TABLE sessions ADD COLUMN spare BYTEA;
