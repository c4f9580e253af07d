// Package replication keeps each client's [Mirror] equal to its view of the world.
//
// A record is one entity in one frame, coded against up to three earlier frames
// that the client is known to hold. It depends only on the entity, the audience
// and the ages of those baselines, so the [Sender] encodes it once and splices
// it into the packet of every client in the same case. All bookkeeping is done
// on pages of 64 entities, as bit sets.
//
// Nothing is retransmitted as such. A lost packet marks its entities stale and
// drops them as baselines, and their newest state goes in a later frame.
package replication
