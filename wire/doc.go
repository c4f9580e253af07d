// Package wire describes how a game's structs travel.
//
// A [Plan] is made once for each struct, from its `net` tags. It flattens the
// struct into lanes: unsigned integers of a known width. Package codec turns
// lanes into bits, and package transport seals those bits into datagrams.
//
// A tag is a comma-separated list of:
//
//	min=A,max=B  the range of a number; values outside it are clamped (min defaults to 0)
//	step=S       the precision of a ranged number, such as 0.01 or 1/64; floats need one
//	angle        a float in radians that wraps; step is a fraction of a turn (default 1/1024)
//	quat         four floats that form a unit quaternion; step defaults to 1/512
//	lerp         the client interpolates the field between snapshots
//	snap=V       a position that gains speed V, in units a second, has teleported and does not slide
//	pulse        an input that fires once and is never repeated to cover a gap
//	cooldown=T   a pulse that fires at most once in T seconds
//	keep         an input, such as a chosen weapon, that stays when others are released in an outage
//	owned        an entity in an input, which the player must own
//	len=N        the most bytes in a string, or elements in a slice, which only a [Message] can hold
//	deadband=D   a replica's number or vector that is not sent until it has moved by D
//	-            the field is saved but never sent
//
// An untagged field travels exactly, at full width. A tag on an array or a
// nested struct applies to everything in it that has no tag of its own.
package wire
