package server

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/tickwire/tickwire/control/fleet"
)

// Drain drains the game server that has an id, or all of those on a machine, and
// waits until they have left the registry. Given no name, it lists them.
func Drain(ctx context.Context, config Config, name string, out io.Writer) error {
	p, err := enlist(config, Hooks{}, func(m member) error {
		servers, err := m.gameServers(ctx)
		if err != nil {
			return err
		}
		if name == "" {
			return printServers(out, servers)
		}
		if servers = slices.DeleteFunc(servers, func(s fleet.Process) bool { return s.ID != name && s.Host != name }); len(servers) == 0 {
			return fmt.Errorf("no game server or machine is named %q; drain without a name lists them", name)
		}
		// Idle ones first, so that no session moves to one that is about to go.
		slices.SortFunc(servers, func(a, b fleet.Process) int { return len(a.Sessions) - len(b.Sessions) })
		for _, s := range servers {
			asking, cancel := context.WithTimeout(ctx, callTimeout)
			err := m.peers.Drain(asking, s.URL)
			if cancel(); err != nil {
				return fmt.Errorf("game server %s: %w", s.ID, err)
			}
			_, _ = fmt.Fprintf(out, "%s is draining %d session(s)\n", s.ID, len(s.Sessions))
		}
		return m.awaitExits(ctx, servers, out)
	})
	if err == nil {
		p.release()
	}
	return err
}

func (m member) gameServers(ctx context.Context) (all []fleet.Process, _ error) {
	for _, region := range m.config.Regions {
		some, err := fleet.List(ctx, m.registry, region.Name)
		if err != nil {
			return nil, fmt.Errorf("redis: %w", err)
		}
		all = append(all, some...)
	}
	return all, nil
}

func (m member) awaitExits(ctx context.Context, servers []fleet.Process, out io.Writer) error {
	for len(servers) > 0 {
		if !sleep(ctx, retryTime) {
			return fmt.Errorf("%d game server(s) go on draining", len(servers))
		}
		living, err := m.gameServers(ctx)
		servers = slices.DeleteFunc(servers, func(s fleet.Process) bool {
			gone := err == nil && !slices.ContainsFunc(living, func(other fleet.Process) bool { return other.ID == s.ID })
			if gone {
				_, _ = fmt.Fprintf(out, "%s has exited\n", s.ID)
			}
			return gone
		})
	}
	return nil
}

func printServers(out io.Writer, servers []fleet.Process) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ID\tREGION\tMACHINE\tPID\tSESSIONS\tSTANDBYS\tPLAYERS\tLEAVING")
	for _, s := range servers {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%d\t%t\n", s.ID, s.Region, s.Host, s.PID, len(s.Sessions), s.Spares, s.Players, s.Retiring)
	}
	return table.Flush()
}
