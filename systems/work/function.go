package work

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"

	"github.com/tickwire/tickwire/ecs"
)

const maxErrorBytes = 1024

// Function does one kind of work.
type Function struct {
	request, result reflect.Type
	call            func(ctx context.Context, key string, request []byte) (any, error)
}

// FunctionOf wraps a typed function.
func FunctionOf[Request, Value any](do func(ctx context.Context, key string, request Request) (Value, error)) Function {
	return Function{reflect.TypeFor[Request](), reflect.TypeFor[Value](), func(ctx context.Context, key string, text []byte) (any, error) {
		var request Request
		if err := json.Unmarshal(text, &request); err != nil {
			return nil, err
		}
		return do(ctx, key, request)
	}}
}

// Kind returns the name of the requests that the function takes.
func (f Function) Kind() string { return f.request.Name() }

// Check reports a function that does not fit what a game declares.
func (f Function) Check(g *ecs.Game) error {
	switch declared := ecs.Extension[rules](g).kinds[f.Kind()]; {
	case declared.request != f.request:
		return fmt.Errorf("game %q has no work for %s; declare it with systems.Work", g.Name(), f.request)
	case declared.result != f.result:
		return fmt.Errorf("the worker for %s returns %s, but systems.Work takes %s", f.request, f.result, declared.result)
	}
	return nil
}

// Run does a session's job. A panic becomes an error, with a stack.
func (f Function) Run(ctx context.Context, session string, job Job) (result Result, stack []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			result, stack = job.Fail(fmt.Errorf("the work panicked: %v", cause)), debug.Stack()
		}
	}()
	var text []byte
	value, err := f.call(ctx, session+"/"+job.Key, job.Request)
	if err == nil {
		text, err = json.Marshal(value)
	}
	if err == nil && len(text) > MaxBytes {
		err = fmt.Errorf("the result takes %d bytes, over the limit of %d", len(text), MaxBytes)
	}
	if err != nil {
		return job.Fail(err), nil
	}
	return Result{Kind: job.Kind, Key: job.Key, Value: text}, nil
}

// Result is the outcome of a job.
type Result struct {
	Kind, Key string
	Value     json.RawMessage `json:",omitempty"`
	Error     string          `json:",omitempty"`
}

// Fail returns the result of a job that failed. Of an error, only its text and whether it is a timeout are kept.
func (j Job) Fail(err error) Result {
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, ErrTimeout) {
		err = ErrTimeout
	}
	text := err.Error()
	return Result{Kind: j.Kind, Key: j.Key, Error: text[:min(len(text), maxErrorBytes)]}
}

// Err returns why the job failed, or nil.
func (r Result) Err() error {
	switch {
	case r.Value != nil:
		return nil
	case r.Error == ErrTimeout.Error():
		return ErrTimeout
	}
	return errors.New(r.Error)
}
