package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/wasm"
)

// hooks returns a game's options, with a browser client that is built when first asked for.
func (e *env) hooks(game Game, progress func(done, total int)) server.Hooks {
	if game.Site.Wasm != nil {
		return game.Hooks
	}
	source := wasm.Self()
	announce := sync.OnceFunc(func() { e.log.Info("building the browser client", "package", source.Package) })
	game.Site.Wasm = sync.OnceValues(func() (files fs.FS, err error) {
		cache, err := os.UserCacheDir()
		if err == nil {
			files, err = wasm.Build(e.ctx, source, filepath.Join(cache, "tickwire", "wasm"), func(done, total int) {
				if announce(); progress != nil {
					progress(done, total)
				}
			})
		}
		if err != nil && e.ctx.Err() == nil {
			e.log.Warn("there is no browser client", "cause", err.Error())
		}
		return files, err
	})
	return game.Hooks
}

// buildBar shows a build's progress on a terminal.
type buildBar struct{ *progressbar.ProgressBar }

func (e *env) buildBar() buildBar {
	return buildBar{progressbar.NewOptions(1,
		progressbar.OptionSetWriter(e.status.out), progressbar.OptionSetVisibility(e.status.live()),
		progressbar.OptionSetDescription("compiling to WebAssembly"), progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(false))}
}

func (b buildBar) show(done, total int) {
	b.ChangeMax(total)
	_ = b.Set(done)
}

func (b buildBar) clear() { _ = b.Clear() }
