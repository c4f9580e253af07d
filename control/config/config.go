// Package config lists a server's settings. Each field is a key of the TOML file, an environment
// variable and a flag: AdminToken is admin_token, TICKWIRE_ADMIN_TOKEN and --admin-token.
package config

import (
	"log/slog"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/fleet"
	"github.com/tickwire/tickwire/control/gateway"
)

// Config sets up a server. A zero field takes its default.
type Config struct {
	// HTTP is the address for joins, WebSocket and /healthz; 127.0.0.1:8080 by default.
	HTTP string `toml:"http" help:"The address for the page, joins and WebSocket (default: 127.0.0.1:8080; in demo, a free port)." arg:"ADDR" roles:"serve demo cluster gateway edge"`
	// UDP is the address for play; 127.0.0.1:7777 by default.
	UDP string `toml:"udp" help:"The address for play (default: 127.0.0.1:7777; in demo and gameserver, a free port)." arg:"ADDR" roles:"serve demo gameserver edge"`
	// Admin is the address for the inspector, /metrics and pprof; 127.0.0.1:9090 by default.
	Admin string `toml:"admin" help:"The address for the inspector and /metrics (default: 127.0.0.1:9090; in demo, a free port)." arg:"ADDR" roles:"serve demo gateway fleet gameserver edge"`
	// AdminToken is the credential without which Admin must be a loopback address. If it is
	// not set, changes through the admin API need the one that is made in Data.
	AdminToken string `toml:"admin_token" secret:""`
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
	Data string `toml:"data" help:"The directory for checkpoints and the database (default: tickwire-data/GAME; in demo and cluster, a temporary one)." arg:"DIR" roles:"serve demo cluster"`
	// Record has every session write a replay to RecordDir, by default replays in Data.
	// The oldest there are removed when all pass RecordMB, by default 1,024 MiB.
	Record    bool   `toml:"record" help:"Write a replay of each session to the data directory." roles:"serve demo"`
	RecordDir string `toml:"record_dir"`
	RecordMB  int    `toml:"record_mb"`
	// AuditDir takes the log of chat and of moderation, by default audit in Data; with neither, that goes
	// to the Logger. The oldest files are removed when all pass AuditMB, by default 256 MiB.
	AuditDir  string    `toml:"audit_dir"`
	AuditMB   int       `toml:"audit_mb"`
	Telemetry Telemetry `toml:"telemetry"`
	Recovery

	// Seats is the most players in a session; 100 by default.
	Seats int `toml:"seats" help:"The most players in a session (default: 100)." arg:"N" roles:"serve demo"`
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

	// Internal is the address for trusted backends and other roles. In one process there is none by default.
	Internal string `toml:"internal" help:"The address for backends and other roles (default: 127.0.0.1:8081 in gateway, else a free port)." arg:"ADDR" roles:"gateway fleet gameserver"`
	// SecretFile holds the cluster's secret, which Internal needs.
	SecretFile string `toml:"secret_file" help:"The cluster's secret; for an edge, the edges'." arg:"FILE" roles:"gateway fleet gameserver edge drain"`
	Cluster

	// LogLevel is "debug", "info", the default, "warn" or "error". LogFormat is "text", the default, or "json".
	LogLevel  string `toml:"log_level" help:"debug, info (default), warn or error." arg:"LEVEL"`
	LogFormat string `toml:"log_format" help:"text (default) or json." arg:"FORMAT"`
	// Logger takes the logs, at its own level and in its own format. With none of these three set, it is [slog.Default].
	Logger *slog.Logger `toml:"-"`
}

// Recovery is the part of a [Config] that says how sessions outlive their process.
type Recovery struct {
	// Database is a postgres:// URL or a SQLite file, and Checkpoints an s3:// URL or a
	// directory. By default both are in Data. A cluster's roles must be given the same ones.
	Database    string `toml:"database" secret:"url"`
	Checkpoints string `toml:"checkpoints" secret:"url"`
	// CheckpointEvery, 5 s, is the time between checkpoints, and FullCheckpointEvery, 60 s, between those that are no delta.
	CheckpointEvery     control.Duration `toml:"checkpoint_every"`
	FullCheckpointEvery control.Duration `toml:"full_checkpoint_every"`
	// SessionMemoryMB is the most that a session's world may hold; 1,024 by default.
	SessionMemoryMB int `toml:"session_memory_mb"`
	// MaxRestores is how often a session is restored after a panic, a hang or passing that limit; 3 by default, and none if -1.
	MaxRestores int `toml:"max_restores"`
}

// Cluster is the part of a [Config] that only a cluster's roles read.
type Cluster struct {
	// Redis is the URL of the registry.
	Redis string `toml:"redis" secret:"url"`
	// Regions are the sites that run game servers; by default one, named "local".
	Regions []control.Region `toml:"region" flag:"regions"`
	Pool    fleet.Pool       `toml:"pool"`
	// SessionsPerProcess is 1 by default. MaxProcesses bounds those that one manager starts itself; 64 by default.
	SessionsPerProcess int `toml:"sessions_per_process"`
	MaxProcesses       int `toml:"max_processes"`
	// Gateways are the URLs of gateways' internal addresses, for edges.
	Gateways []string `toml:"gateways" flag:"gateway" help:"A gateway's internal address; give several for failover." arg:"URL" roles:"edge"`

	// The rest differ from one process to the next, so they are usually flags.

	// Region is where this process runs.
	Region string `toml:"own_region" flag:"region" help:"The region that this process is in, or nearest to." arg:"NAME" roles:"fleet gameserver edge"`
	// Advertise lists the hosts by which other roles reach this one; loopback by default.
	Advertise []string `toml:"advertise" help:"The host by which other roles reach this one (default: loopback). A second is a second path from edges." arg:"HOST" roles:"fleet gameserver"`
	// PublicHost is the host by which players reach an edge.
	PublicHost string `toml:"public" help:"The host by which players reach this edge." arg:"HOST" roles:"edge"`
	// Agones has a fleet take its game servers from Agones.
	Agones bool `toml:"agones" help:"Take game servers from Agones." roles:"fleet gameserver"`
}
