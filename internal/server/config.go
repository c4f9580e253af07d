package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/durable"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/gateway"
	"github.com/tickwire/tickwire/ecs"
)

const (
	maxConfigBytes      = 1 << 20
	minCheckpointPeriod = 100 * time.Millisecond
)

// Config sets up a server. A zero field takes its default.
type Config struct {
	// HTTP is the address for joins, WebSocket and /healthz; 127.0.0.1:8080 by default.
	HTTP string `toml:"http"`
	// UDP is the address for play; 127.0.0.1:7777 by default.
	UDP string `toml:"udp"`
	// Admin is the address for the inspector, /metrics and pprof; 127.0.0.1:9090 by default.
	Admin string `toml:"admin"`
	// AdminToken is the credential without which Admin must be a loopback address.
	AdminToken string `toml:"admin_token"`
	// PublicUDP is the host and port that clients are told to play on. By default
	// it is UDP, with the host that they joined at if UDP listens on all.
	PublicUDP string `toml:"public_udp"`
	// WebTransport is the UDP address for browsers, or "off". By default it is any free port on UDP's host.
	WebTransport string `toml:"webtransport"`
	// TLSCert and TLSKey are PEM files. With them HTTP serves HTTPS, and WebTransport
	// uses them in place of a certificate of its own. Renewed files are picked up.
	TLSCert string `toml:"tls_cert"`
	TLSKey  string `toml:"tls_key"`
	// Origins lists the pages on other hosts that may open a WebSocket or WebTransport, such as "https://example.com".
	Origins []string `toml:"origins"`
	// Data is the directory for what a server that stands alone stores. It is made private to the user, and locked.
	Data string `toml:"data"`
	// Record has every session write a replay to RecordDir, by default replays in Data.
	// The oldest there are removed when all pass RecordMB, by default 1,024 MiB.
	Record    bool   `toml:"record"`
	RecordDir string `toml:"record_dir"`
	RecordMB  int    `toml:"record_mb"`
	Recovery

	// Seats is the most players in a session; 100 by default.
	Seats int `toml:"seats"`
	// MaxSessions is the most sessions at once; 64 by default.
	MaxSessions int `toml:"max_sessions"`
	// AllowGuests lets anyone who can reach HTTP join under any name. Without it
	// only programs on this machine can, and only if HTTP is a loopback address.
	AllowGuests bool `toml:"allow_guests"`
	// Identity says how players' credentials are verified.
	Identity gateway.Identity `toml:"identity"`
	// These are as in [gateway.Settings].
	GeoIP          string   `toml:"geoip"`
	TrustedProxies []string `toml:"trusted_proxies"`
	AddressRate    float64  `toml:"address_rate"`
	PlayerRate     float64  `toml:"player_rate"`
	// Experiences are what players can join. By default there is one, named after the game, which fills its sessions.
	Experiences []control.Experience `toml:"experience"`
	// Matchers replace the queue's matching by skill, by experience.
	Matchers map[string]control.Matcher `toml:"-"`
	// Outbox takes what the game posts; [durable.Handle] makes it.
	Outbox durable.Handlers `toml:"-"`

	// Internal is the address for trusted backends and other roles. In one process there is none by default.
	Internal string `toml:"internal"`
	// SecretFile holds the cluster's secret, which Internal needs.
	SecretFile string `toml:"secret_file"`
	Cluster

	// Site is what browsers are served.
	Site Site `toml:"-"`
	// Logger defaults to [slog.Default].
	Logger *slog.Logger `toml:"-"`
}

// Recovery is the part of a [Config] that says how sessions outlive their process.
type Recovery struct {
	// Database is a postgres:// URL or a SQLite file, and Checkpoints an s3:// URL or a
	// directory. By default both are in Data. A cluster's roles must be given the same ones.
	Database    string `toml:"database"`
	Checkpoints string `toml:"checkpoints"`
	// CheckpointEvery, 5 s, is the time between checkpoints, and FullCheckpointEvery, 60 s, between those that are no delta.
	CheckpointEvery     control.Duration `toml:"checkpoint_every"`
	FullCheckpointEvery control.Duration `toml:"full_checkpoint_every"`
	// SessionMemoryMB is the most that a session's world may hold; 1,024 by default.
	SessionMemoryMB int `toml:"session_memory_mb"`
	// MaxRestores is how often a session is restored after a panic, a hang or passing that limit; 3 by default, and none if -1.
	MaxRestores int `toml:"max_restores"`
}

func (r Recovery) withDefaults() (Recovery, error) {
	r.CheckpointEvery = cmp.Or(r.CheckpointEvery, control.Duration(checkpoint.DeltaEvery))
	r.FullCheckpointEvery = cmp.Or(r.FullCheckpointEvery, control.Duration(checkpoint.FullEvery))
	r.SessionMemoryMB, r.MaxRestores = cmp.Or(r.SessionMemoryMB, 1024), max(cmp.Or(r.MaxRestores, 3), 0)
	switch {
	case min(r.CheckpointEvery, r.FullCheckpointEvery) < control.Duration(minCheckpointPeriod):
		return r, fmt.Errorf(`checkpoint_every and full_checkpoint_every must be at least %v, written like "5s"`, minCheckpointPeriod)
	case r.SessionMemoryMB < 0:
		return r, fmt.Errorf("session_memory_mb is %d; it must be at least 1", r.SessionMemoryMB)
	}
	return r, nil
}

// Cluster is the part of a [Config] that only a cluster's roles read.
type Cluster struct {
	// Redis is the URL of the registry.
	Redis string `toml:"redis"`
	// Regions are the sites that run game servers; by default one, named "local".
	Regions []control.Region `toml:"region"`
	Pool    fleet.Pool       `toml:"pool"`
	// SessionsPerProcess is 1 by default. MaxProcesses bounds those that one manager starts itself; 64 by default.
	SessionsPerProcess int `toml:"sessions_per_process"`
	MaxProcesses       int `toml:"max_processes"`
	// Gateways are the URLs of gateways' internal addresses, for edges.
	Gateways []string `toml:"gateways"`

	// The rest differ from one process to the next, and come from flags.
	Region     string   `toml:"-"`
	Advertise  []string `toml:"-"`
	PublicHost string   `toml:"-"`
	Agones     bool     `toml:"-"`
	// Drain, once closed, has a game server move its sessions away and exit.
	Drain <-chan struct{} `toml:"-"`
}

func (c Config) withDefaults() (_ Config, err error) {
	c.HTTP, c.UDP, c.Admin = cmp.Or(c.HTTP, "127.0.0.1:8080"), cmp.Or(c.UDP, "127.0.0.1:7777"), cmp.Or(c.Admin, "127.0.0.1:9090")
	c.Seats, c.MaxSessions, c.Logger = cmp.Or(c.Seats, 100), cmp.Or(c.MaxSessions, 64), cmp.Or(c.Logger, slog.Default())
	if len(c.Regions) == 0 {
		c.Regions, c.Region = []control.Region{{Name: localRegion}}, cmp.Or(c.Region, localRegion)
	}
	c.SessionsPerProcess = cmp.Or(c.SessionsPerProcess, 1)
	switch {
	case c.SessionsPerProcess < 0 || c.MaxProcesses < 0 || c.Pool.Warm < 0:
		return c, errors.New("sessions_per_process, max_processes and pool.warm cannot be negative")
	case c.Seats < 1 || c.Seats > ecs.MaxSeats:
		return c, fmt.Errorf("seats is %d; it must be from 1 to %d", c.Seats, ecs.MaxSeats)
	case c.MaxSessions < 1:
		return c, fmt.Errorf("max_sessions is %d; it must be at least 1", c.MaxSessions)
	case c.PublicUDP != "" && !isDialable(c.PublicUDP):
		return c, fmt.Errorf("public_udp is %q; it must be a host and a port, such as play.example.com:7777", c.PublicUDP)
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return c, errors.New("tls_cert and tls_key must be set together")
	}
	c, err = c.withRecording()
	if err != nil {
		return c, err
	}
	for _, origin := range c.Origins {
		if page, err := url.Parse(origin); err != nil || page.Host == "" || origin != strings.ToLower(page.Scheme+"://"+page.Host) {
			return c, fmt.Errorf("origins has %q; each must be a scheme and a host in lower case, such as https://example.com", origin)
		}
	}
	c.Recovery, err = c.Recovery.withDefaults()
	return c, err
}

func isDialable(addr string) bool {
	host, port, _ := net.SplitHostPort(addr)
	number, err := strconv.ParseUint(port, 10, 16)
	return err == nil && number != 0 && host != ""
}

// ReadConfig reads a TOML file. An unknown key or a bad value is named with its line.
func ReadConfig(path string) (Config, error) {
	var config Config
	file, err := os.Open(path)
	if err != nil {
		return config, err
	}
	defer func() { _ = file.Close() }()
	text := transform.NewReader(io.LimitReader(file, maxConfigBytes), unicode.BOMOverride(transform.Nop))
	if info, err := file.Stat(); err == nil && info.Size() > maxConfigBytes {
		return config, fmt.Errorf("%s is over %d bytes, which no configuration needs", path, maxConfigBytes)
	}
	err = toml.NewDecoder(text).DisallowUnknownFields().Decode(&config)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return config, fmt.Errorf("%s line %d: unknown key %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return config, fmt.Errorf("%s line %d:\n%s", path, line, bad.String())
	}
	if err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}
