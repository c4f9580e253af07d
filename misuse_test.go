package tickwire_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/session/sessiontest"
	"github.com/tickwire/tickwire/systems"
)

type (
	stranger struct{ N uint8 }
	secret   struct{ N uint8 }
	named    struct{ Name string }
	linked   struct{ To *Pos }
	misspelt struct {
		X float32 `net:"min=0,max=1,stp=0.1"`
	}
	shouted struct {
		X float32 `NET:"min=0,max=1,step=0.1"`
	}
)

type panicking struct{}

func (panicking) Helper()                           {}
func (panicking) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

// told returns all that a program is told, by a panic or in the log.
func told(program func()) (text string) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprint(&log, cause)
		}
		text = log.String()
	}()
	program()
	return ""
}

func play(game *ecs.Game, bot client.Bot) {
	m := sessiontest.New(panicking{}, game, sessiontest.Config{Link: "rtt=40ms"})
	m.Join(bot)
	m.Run(time.Second)
}

func with(options ...ecs.Option) func() {
	return func() { play(Game.With(options...), client.BotOf(boxer)) }
}

func alone(options ...ecs.Option) func() {
	return func() { play(ecs.Define("alone", options...), client.Bot{}) }
}

func TestMistakesAreToldHowToMendThem(t *testing.T) {
	server, shared, hidden := ecs.Server, ecs.Shared, ecs.Component[secret](ecs.ServerOnly)
	for name, mistake := range map[string]struct {
		program func()
		advice  string
	}{
		"undeclared component": {with(server(func(w *ecs.World) { w.Spawn(stranger{}) })), "declare it with ecs.Component"},
		"component by pointer": {with(server(func(w *ecs.World) { w.Spawn(&Pos{}) })), "pass it by value, as tickwire_test.Pos"},
		"query by pointer":     {with(server(func(w *ecs.World) { ecs.Get[*Pos](w, 0) })), "pass it by value, as tickwire_test.Pos"},
		"undeclared event":     {with(server(func(w *ecs.World) { ecs.Emit(w, stranger{}) })), "declare it with ecs.Event"},
		"event by pointer":     {with(ecs.Event[stranger](), server(func(w *ecs.World) { ecs.Emit(w, &stranger{}) })), "pass it by value"},
		"undeclared resource":  {with(server(func(w *ecs.World) { ecs.ResourceOf[stranger](w) })), "declare it with ecs.Resource"},
		"string in component":  {with(ecs.Component[named]()), "named.Name"},
		"pointer in component": {with(ecs.Component[linked]()), "linked.To"},
		"misspelt tag":         {with(ecs.Component[misspelt]()), "stp"},
		"tag in capitals":      {with(ecs.Component[shouted]()), `not of the form net:"…"`},
		"input declared twice": {alone(ecs.Component[Input](), ecs.Input[Input]()), "ecs.Input declares it as a component too"},
		"nil hook":             {with(ecs.OnJoin(nil)), "OnJoin was given nil"},
		"nil game":             {func() { tickwire.Main(nil, boxer) }, "make one with ecs.Define"},
		"nil game in a test":   {func() { play(nil, client.Bot{}) }, "make one with ecs.Define"},
		"bot of other input":   {func() { tickwire.Main(Game, arena.Bot) }, "a bot returns, and SetInput takes, a tickwire_test.Input"},
		"bot in a test":        {func() { play(Game, client.BotOf(arena.Bot)) }, "a bot returns, and SetInput takes, a tickwire_test.Input"},
		"no Input":             {func() { tickwire.Main(ecs.Define("still"), boxer) }, "declare it with ecs.Input"},
		"no such page":         {func() { tickwire.Page(fstest.MapFS{"web/index.html": {}}, "www") }, "name the folder as //go:embed does"},
		"no Control": {
			alone(ecs.Component[Pos](), ecs.Input[Input](), ecs.OnJoin(func(w *ecs.World, _ *ecs.Seat) { w.Spawn(Pos{}) })), "call seat.Control",
		},
		"no Predicted": {alone(ecs.Component[Pos](), ecs.Input[Input](), shared(move)), "no component is ecs.Predicted"},
		"no Interest": {alone(ecs.Component[Pos](), ecs.OnStart(func(w *ecs.World) {
			for range 2001 {
				w.Spawn(Pos{})
			}
		})), "declare systems.Interest"},
		"Interest of no position": {alone(ecs.Component[Health](), systems.Interest[Health]()), "X and Y"},
		"no Casual":               {alone(ecs.Component[Pos](ecs.ClientOwned)), "must declare systems.Casual"},
		"no Rewound": {with(server(func(w *ecs.World) {
			for range systems.SeenBy[Pos](w, 0) {
				t.Error("nothing is seen")
			}
		})), "ecs.Rewound"},
		"Shared randomness": {with(shared(func(w *ecs.World) { w.Rand().IntN(2) })), "uses w.Rand"},
		"Shared Get":        {with(hidden, shared(func(w *ecs.World) { ecs.Get[secret](w, 0) })), "ServerOnly component"},
		"Shared query":      {with(hidden, shared(func(w *ecs.World) { ecs.Each(w, func(ecs.Entity, *secret) {}) })), "type=tickwire_test.secret"},
		"Shared filter":     {with(hidden, shared(func(w *ecs.World) { ecs.Each(w, func(ecs.Entity, *Pos) {}, ecs.Without[secret]()) })), "ServerOnly component"},
		"Shared Data":       {with(ecs.Data[named](nil), shared(func(w *ecs.World) { ecs.DataOf[named](w) })), "uses ecs.Data"},
		"Shared Resource":   {with(ecs.Resource(secret{}), shared(func(w *ecs.World) { ecs.ResourceOf[secret](w) })), "uses an ecs.Resource"},
		"Shared settings":   {with(ecs.MatchSettings(named{}), shared(func(w *ecs.World) { ecs.SettingsOf[named](w) })), "uses ecs.MatchSettings"},
		"Shared progress": {with(systems.Progress(named{}), shared(func(w *ecs.World) {
			for seat := range w.Seats() {
				systems.ProgressOf[named](w, seat)
			}
		})), "uses systems.Progress"},
	} {
		text := told(mistake.program)
		assert.Contains(t, text, mistake.advice, name)
		assert.LessOrEqual(t, strings.Count(text, "level=WARN"), 1, "%s: advice comes once", name)
	}
}

func TestSoundGamesGetNoAdvice(t *testing.T) {
	assert.Empty(t, told(with(ecs.Shared(func(w *ecs.World) {
		if !w.Predicting() {
			w.Rand().IntN(2)
		}
	}))))
	assert.Empty(t, told(func() { play(arena.Game.With(), client.BotOf(arena.Bot)) }))
}
