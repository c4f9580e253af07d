package work

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/tickwire/tickwire/ecs"
)

type rules struct{ kinds map[string]kind }

type kind struct {
	request, result reflect.Type
	finish          func(*ecs.World, Job, Result)
}

// Declare lets a game start requests of one type, and names the function that takes their results.
func Declare[Request, Value any](g *ecs.Game, done func(*ecs.World, Request, Value, error)) error {
	r, name := ecs.Extension[rules](g), KindOf[Request]()
	switch _, taken := r.kinds[name]; {
	case name == "" || taken:
		return fmt.Errorf("work %s needs a type with a name of its own", reflect.TypeFor[Request]())
	case done == nil:
		return fmt.Errorf("work %s needs a function to take its result", name)
	case r.kinds == nil:
		r.kinds = map[string]kind{}
		if err := ecs.Options(ecs.Saved(ecs.Section{Name: "work", Save: save, Restore: restore}), ecs.Outside(Finished, r.finish))(g); err != nil {
			return err
		}
	}
	r.kinds[name] = kind{reflect.TypeFor[Request](), reflect.TypeFor[Value](), func(w *ecs.World, job Job, result Result) {
		var request Request
		var value Value
		err := cmp.Or(json.Unmarshal(job.Request, &request), result.Err())
		if err == nil {
			err = json.Unmarshal(result.Value, &value)
		}
		done(w, request, value, err)
	}}
	return nil
}

func (r *rules) finish(w *ecs.World, result Result) {
	q := Of(w)
	if at := q.find(result.Kind, result.Key); at >= 0 {
		r.kinds[result.Kind].finish(w, q.remove(at), result)
	}
}

// Declared reports whether a game has any slow work.
func Declared(g *ecs.Game) bool { return ecs.Extension[rules](g).kinds != nil }

// section is the queue in a world's save.
type section struct {
	Version int   `json:"version"`
	Jobs    []Job `json:"jobs,omitempty"`
}

func save(w *ecs.World, buf []byte) []byte {
	q := Of(w)
	if len(q.jobs) == 0 {
		return append(buf, `{"version":1}`...)
	}
	text, _ := json.Marshal(section{1, q.jobs}) // strings, and JSON that has been checked
	return append(buf, text...)
}

// restore drops work of a kind that this build lacks, since nothing could take its result.
func restore(w *ecs.World, saved []byte) error {
	var s section
	if err := json.Unmarshal(saved, &s); err != nil {
		return err
	} else if s.Version != 1 {
		return fmt.Errorf("version %d is not known to this build", s.Version)
	}
	for _, job := range s.Jobs {
		if _, known := ecs.Extension[rules](w.Game()).kinds[job.Kind]; known {
			Of(w).add(job)
		}
	}
	return nil
}
