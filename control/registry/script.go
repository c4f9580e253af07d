package registry

import (
	"context"
	"embed"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var sources embed.FS

var (
	swapScript    = newScript("swap")
	putScript     = newScript("put")
	itemsScript   = newScript("items")
	dropScript    = newScript("drop")
	publishScript = newScript("session", "publish")
	reserveScript = newScript("session", "reserve")
	vacateScript  = newScript("session", "vacate")
	removeScript  = newScript("session", "remove")
)

// script is a Lua program, which Redis runs as one step.
type script struct{ source, hash string }

func newScript(files ...string) (s script) {
	for _, file := range files {
		source, err := sources.ReadFile("lua/" + file + ".lua")
		if err != nil {
			panic(err)
		}
		s.source += string(source)
	}
	s.hash = redis.NewScript(s.source).Hash()
	return s
}

// run calls a script by its hash. A server that does not know it has run nothing, and is sent the source.
func (r *Redis) run(ctx context.Context, s script, keys []string, args ...any) *redis.Cmd {
	send := func(verb, program string) *redis.Cmd {
		words := append(make([]any, 0, 3+len(keys)+len(args)), verb, program, len(keys))
		command := redis.NewCmd(ctx, append(appendAll(words, keys), args...)...)
		command.SetFirstKeyPos(3)
		r.pipelines.do(ctx, command)
		return command
	}
	command := send("evalsha", s.hash)
	if command.Err() != nil && redis.HasErrorPrefix(command.Err(), "NOSCRIPT") {
		return send("eval", s.source)
	}
	return command
}

func appendAll(args []any, texts []string) []any {
	for _, text := range texts {
		args = append(args, text)
	}
	return args
}
