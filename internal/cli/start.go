package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"

	"github.com/tickwire/tickwire/internal/release"
	"github.com/tickwire/tickwire/internal/scaffold"
	"github.com/tickwire/tickwire/internal/schema"
	"github.com/tickwire/tickwire/wire/transport"
)

type newCommand struct {
	Dir     string `arg:"" help:"A new or empty folder, which also names the game."`
	Replace string `placeholder:"PATH" help:"Depend on this checkout of Tickwire, in place of this program's version."`
}

func (c *newCommand) Run(e *env) error {
	engine, err := c.engine(e)
	if err != nil {
		return err
	}
	name, err := scaffold.Write(c.Dir, engine)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(e.stdout, `The game %q is in %s. In that folder:

  go run . demo       play it, with 99 bots
  go test -bench .    test it, and time a tick
`, name, c.Dir)
	return err
}

func (c *newCommand) engine(e *env) (scaffold.Engine, error) {
	if c.Replace != "" {
		return scaffold.Checkout(e.ctx, c.Replace)
	}
	engine, err := scaffold.Release(e.ctx, release.Version())
	if err != nil && !errors.Is(err, scaffold.ErrNoGo) {
		err = fmt.Errorf("%w\nTo depend on a checkout of Tickwire, add --replace PATH", err)
	}
	return engine, err
}

type schemaCommand struct{ gameFlags }

func (c *schemaCommand) Run(e *env) error {
	game, err := c.load(e, hostFlags{})
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(e.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(schema.Of(game))
}

type versionCommand struct{}

func (versionCommand) Run(e *env) error {
	_, err := fmt.Fprintf(e.stdout, "tickwire %s, protocol %d, %s %s/%s\n",
		release.Version(), transport.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
