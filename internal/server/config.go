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

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/settings"
)

const minCheckpointPeriod = 100 * time.Millisecond

// Config is the public configuration, with its defaults and checks.
type Config config.Config

// Recovery is the part of a [Config] that keeps sessions alive.
type Recovery = config.Recovery

// Cluster is the part of a [Config] that only a cluster's roles read.
type Cluster = config.Cluster

func recoveryWithDefaults(r Recovery) (Recovery, error) {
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

func (c Config) withDefaults() (_ Config, err error) {
	c.HTTP, c.UDP, c.Admin = cmp.Or(c.HTTP, "127.0.0.1:8080"), cmp.Or(c.UDP, "127.0.0.1:7777"), cmp.Or(c.Admin, "127.0.0.1:9090")
	c.Seats, c.MaxSessions = cmp.Or(c.Seats, 100), cmp.Or(c.MaxSessions, 64)
	if c, err = c.withLogger(nil); err != nil {
		return c, err
	}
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
	for _, complete := range []func(Config) (Config, error){Config.withRecording, Config.withAudit, Config.withTelemetry} {
		if c, err = complete(c); err != nil {
			return c, err
		}
	}
	for _, origin := range c.Origins {
		if page, err := url.Parse(origin); err != nil || page.Host == "" || origin != strings.ToLower(page.Scheme+"://"+page.Host) {
			return c, fmt.Errorf("origins has %q; each must be a scheme and a host in lower case, such as https://example.com", origin)
		}
	}
	c.Recovery, err = recoveryWithDefaults(c.Recovery)
	return c, err
}

// withLogger gives a configuration that has no Logger the one that its keys describe. With no keys and no writer, that is [slog.Default].
func (c Config) withLogger(out io.Writer) (Config, error) {
	if out == nil && c.LogLevel+c.LogFormat == "" {
		c.Logger = cmp.Or(c.Logger, slog.Default())
	}
	out = cmp.Or[io.Writer](out, os.Stderr)
	var level slog.Level
	if level.UnmarshalText([]byte(cmp.Or(c.LogLevel, "info"))) != nil {
		return c, fmt.Errorf("log_level is %q; it must be debug, info, warn or error", c.LogLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); strings.ToLower(c.LogFormat) {
	case "", "text":
		c.Logger = cmp.Or(c.Logger, slog.New(slog.NewTextHandler(out, options)))
	case "json":
		c.Logger = cmp.Or(c.Logger, slog.New(slog.NewJSONHandler(out, options)))
	default:
		return c, fmt.Errorf("log_format is %q; it must be text or json", c.LogFormat)
	}
	return c, nil
}

func isDialable(addr string) bool {
	host, port, _ := net.SplitHostPort(addr)
	number, err := strconv.ParseUint(port, 10, 16)
	return err == nil && number != 0 && host != ""
}

// Load returns c with the sources over it, and with a Logger, which writes to logs unless c has one or logs is nil.
func (c Config) Load(from settings.Sources, sections []settings.Section, logs io.Writer) (Config, *settings.Origins, error) {
	if err := settings.Check(&c, sections); err != nil {
		return c, nil, err
	}
	origins, err := settings.Of(&c, sections...).Load(from)
	if err != nil {
		return c, nil, err
	}
	if c, err = c.withLogger(logs); err != nil {
		return c, nil, origins.Locate(err)
	}
	for _, name := range origins.Unknown {
		c.Logger.Warn("this environment variable is no key of the configuration", "variable", name)
	}
	return c, origins, nil
}
