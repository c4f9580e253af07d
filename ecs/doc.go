// Package ecs is what a game is written in: plain structs as components, plain
// functions as systems, and one call to [Define] that lists them.
//
// A [World] holds all of a match's changing state in archetype tables, its
// randomness included, so that it can be saved, restored and replayed exactly.
// Systems read and write it through [Each], [Get] and [Column]. There are no
// setters and no dirty flags: the engine finds changes by comparing [Frames].
//
// A pointer or slice that the world hands out is valid until the running system
// ends or, outside a query, until the next spawn, despawn, [Add] or [Remove].
// A World is not safe for concurrent use; a [Game] is.
package ecs
