// Package tickwire is an authoritative multiplayer game server.
//
// A game is one value, made with [ecs.Define] from plain structs and functions.
// [Main] turns that value into a whole command line and a browser client, and
// [Serve] runs it inside a program of your own.
package tickwire
