package registry

import (
	"context"
	"time"
)

// poolKeys returns the index of a pool's open sessions. The keys of its sessions start with that one, and so share its slot.
func poolKeys(pool Pool) []string {
	return []string{"tickwire:{pool:" + pool.Experience + "/" + pool.Region + "/" + pool.Version + "}"}
}

// Publish implements [Registry].
func (r *Redis) Publish(ctx context.Context, now time.Time, report Report) (Published, error) {
	args := appendAll([]any{
		report.Session, now.UnixMilli(), report.Until.UnixMilli(), millis(retention), report.Record,
		report.Seats, report.Joinable, report.Listed, report.RemoveIfEmpty, len(report.Seated),
	}, report.Seated)
	for player, spent := range report.Spent {
		args = append(args, player, spent.UnixMilli())
	}
	reply, err := r.run(ctx, publishScript, poolKeys(report.Pool), args...).Int64Slice()
	if err != nil {
		return Published{}, err
	}
	return Published{New: reply[0] == 1, Removed: reply[1] == 1, Taken: int(reply[2])}, nil
}

// Reserve implements [Registry].
func (r *Redis) Reserve(ctx context.Context, now time.Time, request Request) (string, error) {
	args := appendAll([]any{request.Session, now.UnixMilli(), request.Until.UnixMilli(), millis(retention), request.OnlyIfHeld}, request.Players)
	return r.run(ctx, reserveScript, poolKeys(request.Pool), args...).Text()
}

// Vacate implements [Registry].
func (r *Redis) Vacate(ctx context.Context, pool Pool, session, player string) error {
	return r.run(ctx, vacateScript, poolKeys(pool), session, player, millis(retention)).Err()
}

// Remove implements [Registry].
func (r *Redis) Remove(ctx context.Context, pool Pool, session string) error {
	return r.run(ctx, removeScript, poolKeys(pool), session).Err()
}
