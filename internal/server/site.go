package server

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tickwire/tickwire/client/browser"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/wasm"
)

// Site is what browsers are served.
type Site struct {
	// Page is served at /. By default it is one that suits any game.
	Page fs.FS
	// Wasm returns a folder with game.wasm.gz and wasm_exec.js. It is called once, when a browser first asks.
	Wasm func() (fs.FS, error)
}

// bundle is the browser client, in memory.
type bundle struct {
	module, runtime []byte
	size            uint32 // of the module, unpacked
	version         string
}

// sitePolicy lets a page use nothing but its own server, and the places where it plays.
const sitePolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'self'; connect-src 'self' "

func (p *Process) routeSite(mux *http.ServeMux, game *ecs.Game, playSources func(*http.Request) string) {
	load := sync.OnceValues(func() (b bundle, err error) {
		if p.hooks.Site.Wasm == nil {
			return b, fs.ErrNotExist
		}
		files, err := p.hooks.Site.Wasm()
		if err != nil {
			return b, err
		}
		if b, err = readBundle(files); err != nil {
			p.config.Logger.Warn("the browser client is unreadable", "cause", err)
		}
		return b, err
	})
	handle := func(pattern string, handler http.HandlerFunc) {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", strings.TrimSpace(sitePolicy+playSources(r)))
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-cache")
			handler(w, r)
		})
	}
	handleBundle := func(pattern string, serve func(bundle, http.ResponseWriter, *http.Request)) {
		handle(pattern, func(w http.ResponseWriter, r *http.Request) {
			b, err := load()
			if err != nil { // the cause holds the server's paths, so it is for the log alone
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(http.StatusServiceUnavailable)
				_ = json.NewEncoder(w).Encode(remote.Refusal{Error: "this server has no browser client; if it failed to build one, its log says why"})
				return
			}
			w.Header().Set("ETag", b.version)
			serve(b, w, r)
		})
	}
	handle("/", http.FileServerFS(cmp.Or(p.hooks.Site.Page, browser.Page)).ServeHTTP)
	handle("/tickwire.js", http.FileServerFS(browser.Scripts).ServeHTTP)
	handle("/tickwire/", http.FileServerFS(browser.Scripts).ServeHTTP)
	handle("/game", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"name": game.Name()})
	})
	handleBundle("/game.wasm", bundle.serveModule)
	handleBundle("/"+wasm.Runtime, func(b bundle, w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, wasm.Runtime, time.Time{}, bytes.NewReader(b.runtime))
	})
}

func readBundle(files fs.FS) (b bundle, err error) {
	module, moduleErr := fs.ReadFile(files, wasm.Module)
	runtime, runtimeErr := fs.ReadFile(files, wasm.Runtime)
	if err := errors.Join(moduleErr, runtimeErr); err != nil {
		return b, err
	}
	if _, err := gzip.NewReader(bytes.NewReader(module)); err != nil {
		return b, fmt.Errorf("%s: %w", wasm.Module, err)
	}
	size := binary.LittleEndian.Uint32(module[len(module)-4:]) // gzip ends with it
	return bundle{module, runtime, size, fmt.Sprintf(`W/"%x-%x"`, size, crc32.ChecksumIEEE(module))}, nil
}

func (b bundle) serveModule(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/wasm")
	w.Header().Set("Vary", "Accept-Encoding")
	w.Header().Set("Tickwire-Size", strconv.FormatUint(uint64(b.size), 10)) // for the page's progress
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(b.module))
	} else if unpacked, err := gzip.NewReader(bytes.NewReader(b.module)); err == nil {
		_, _ = io.CopyN(w, unpacked, int64(b.size))
	}
}

// policyHost matches the hosts that a policy can name, among which are no IPv6 addresses.
var policyHost = regexp.MustCompile(`^[a-zA-Z0-9.-]+$`)

// playSource names this server's WebTransport port in a policy.
func (s *Server) playSource(r *http.Request) string {
	target, err := url.Parse(s.webTransportURL(r))
	switch _, configured, _ := net.SplitHostPort(s.config.WebTransport); {
	case err != nil || target.Host == "":
		return ""
	case policyHost.MatchString(target.Hostname()) && (configured == "" || configured == "0"):
		return "https://" + target.Hostname() + ":*" // an open page must reach the port that a restart picks
	case policyHost.MatchString(target.Hostname()):
		return "https://" + target.Host
	}
	return "https://*:" + target.Port()
}
