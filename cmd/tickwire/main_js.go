// Command tickwire, built for a browser, is the client of the example games.
package main

import (
	"github.com/tickwire/tickwire/client/browser"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/examples/crowd"
)

func main() { browser.Main(arena.Game, crowd.New(new(crowd.Motion))) }
