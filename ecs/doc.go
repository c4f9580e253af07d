// Package ecs is what a game is written in: plain structs as components, plain
// functions as systems, and one call to [Define] that lists them.
//
// A [World] holds all of a match's changing state in archetype tables, its
// randomness included, so that it can be saved, restored and replayed exactly.
// Systems read and write it through [Each], [Get] and [Column]. There are no
// setters and no dirty flags: the engine finds changes by comparing [Frames].
//
// # What a game uses
//
//   - Declarations: [Define], [Component], [Input], [Event], [ClientEvent], [Resource], [Data], [Asset], [MatchSettings],
//     [Velocity], [TickRates] and [Options].
//   - Systems and hooks: [Server], [ServerWhen], [Shared], [Client], [Pass], [OnStart], [OnJoin], [OnLeave], [OnDisconnect] and [OnResume].
//   - Entities: [World.Spawn], [World.Despawn], [Add], [Remove], [Get], [Read], [Has], [Each] to [Each4], [Count], [Tables] and [SpaceOf].
//   - The rest of a match: [Seat], [Emit], [ResourceOf], [DataOf], [AssetOf] and [SettingsOf].
//
// # What a library uses
//
// An [Option] of its own keeps its rules in [Extension], and a world's state in [Data], a [Section] or [StateOf].
//
// # What only the engine uses
//
// These are exported for its other packages, and may change in any release: [Raw], [Frames], [Frame], [Page], [Changes],
// [Digest], [Journal], [Entry], [Layer], [Prediction], [Snapshot], [SpacePage], [ComponentInfo], [EventInfo], [System],
// [Outside], [NewEmptyWorld], and the methods that take or return them.
//
// # Lifetimes
//
// A pointer or slice that the world hands out is valid until the running system
// ends or, outside a query, until the next spawn, despawn, [Add] or [Remove].
// A World is not safe for concurrent use; a [Game] is.
package ecs
