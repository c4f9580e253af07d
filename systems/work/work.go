// Package work keeps the slow work that a world waits for. Games use it through
// package systems. Package worker runs it, and reaches a world only by a
// [Result], so a replay runs none.
package work

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems/progress"
)

// The limits of what a world waits for.
const (
	MaxJobs = 256
	// MaxBytes is the most JSON in one request or result, and MaxQueueBytes in all requests.
	MaxBytes      = 64 << 10
	MaxQueueBytes = 1 << 20
)

// Finished is the name under which a [Result] is delivered.
const Finished = "work.finished"

// The errors that a game can tell apart.
var (
	ErrPending = errors.New("work under this key is pending")
	ErrFull    = fmt.Errorf("too much work is pending: a session holds %d requests, and 1 MiB", MaxJobs)
	ErrTimeout = errors.New("the work timed out")
)

// Job is a request that awaits its result.
type Job struct {
	// Kind is the name of the request's type.
	Kind    string          `json:"kind"`
	Key     string          `json:"key"`
	Request json.RawMessage `json:"request"`
}

// Queue is a world's pending work, the oldest first.
type Queue struct {
	jobs  []Job
	taken int // how many of them this process has begun
	bytes int
}

// Of returns a world's queue.
func Of(w *ecs.World) *Queue { return ecs.StateOf(w, func(*ecs.World) *Queue { return new(Queue) }) }

// Pending returns every job that has no result yet.
func (q *Queue) Pending() []Job { return q.jobs }

// Take returns a job that it has not returned before. In a restored world, that is at first any.
func (q *Queue) Take() (job Job, ok bool) {
	if ok = q.taken < len(q.jobs); ok {
		job = q.jobs[q.taken]
		q.taken++
	}
	return job, ok
}

func (q *Queue) find(kind, key string) int {
	return slices.IndexFunc(q.jobs, func(j Job) bool { return j.Kind == kind && j.Key == key })
}

func (q *Queue) add(job Job) { q.jobs, q.bytes = append(q.jobs, job), q.bytes+len(job.Request) }

func (q *Queue) remove(at int) Job {
	job := q.jobs[at]
	if q.jobs, q.bytes = slices.Delete(q.jobs, at, at+1), q.bytes-len(job.Request); at < q.taken {
		q.taken--
	}
	return job
}

// KindOf returns the name under which requests of a type are saved.
func KindOf[Request any]() string { return reflect.TypeFor[Request]().Name() }

// Start is [Add] under a key that a game has chosen.
func Start[Request any](w *ecs.World, key string, request Request) error {
	if err := progress.CheckName("the work's key", key); err != nil {
		return err
	}
	return Add(w, key, request)
}

// Add adds a job. It panics unless the game has declared the type of its request.
func Add[Request any](w *ecs.World, key string, request Request) error {
	kind, q := KindOf[Request](), Of(w)
	if declared := ecs.Extension[rules](w.Game()).kinds[kind]; declared.request != reflect.TypeFor[Request]() {
		panic(fmt.Sprintf("systems: game %q has no work for %T; declare it with systems.Work", w.Game().Name(), request))
	}
	text, err := json.Marshal(request)
	switch {
	case err != nil:
		return err
	case len(text) > MaxBytes:
		return fmt.Errorf("the request takes %d bytes, over the limit of %d", len(text), MaxBytes)
	case q.find(kind, key) >= 0:
		return ErrPending
	case len(q.jobs) >= MaxJobs || q.bytes+len(text) > MaxQueueBytes:
		return ErrFull
	}
	q.add(Job{kind, key, text})
	return nil
}
