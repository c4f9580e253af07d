package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/internal/settings"
)

// configFlags are in each command that reads the configuration. [keyFlags] gives it a flag for every key.
type configFlags struct {
	Config string `env:"TICKWIRE_CONFIG" placeholder:"FILE" help:"A TOML configuration file. Each key is also a variable and a flag, as in TICKWIRE_MAX_SESSIONS and --max-sessions."`
}

// read returns defaults with the file, the environment and the flags over them. From then on, logs are as it says.
func (f configFlags) read(e *env, hooks server.Hooks, config server.Config, notFromFile ...string) (server.Config, *settings.Origins, error) {
	from := settings.Sources{File: f.Config, NotFromFile: notFromFile, Environ: os.Environ(), Flags: e.flags}
	if from.File == "" && hooks.ConfigFile != nil {
		from.File = *hooks.ConfigFile
	}
	config, origins, err := config.Load(from, hooks.Sections, e.status)
	if err != nil {
		return config, nil, err
	}
	if e.log = config.Logger; e.status.out == os.Stderr {
		slog.SetDefault(e.log) // for the program's own lines
	}
	return config, origins, nil
}

// keyFlags adds the keys' flags to the command in args, if it has --config. Those given are appended to given.
func keyFlags(games []Game, args []string, given *[]settings.Flag) kong.Option {
	return kong.PostBuild(func(parser *kong.Kong) error {
		for _, command := range parser.Model.Children {
			var taken []string
			for _, flag := range command.Flags {
				taken = append(taken, flag.Name)
			}
			if !slices.Contains(taken, "config") {
				continue
			}
			own := taken
			for _, game := range games {
				if err := settings.Check(new(server.Config), game.Sections, own...); err != nil {
					return fmt.Errorf("tickwire: %w", err)
				}
				if !slices.Contains(args, command.Name) {
					continue
				}
				for _, key := range settings.Of(new(server.Config), game.Sections...).Keys {
					if !slices.Contains(taken, key.Flag) {
						taken, command.Flags = append(taken, key.Flag), append(command.Flags, flagOf(key, command.Name, given))
					}
				}
			}
		}
		return nil
	})
}

func flagOf(key settings.Key, command string, given *[]settings.Flag) *kong.Flag {
	help, roles := key.Tag.Get("help"), strings.Fields(key.Tag.Get("roles"))
	flag := &kong.Flag{PlaceHolder: cmp.Or(key.Tag.Get("arg"), "VALUE"), Hidden: help == "" || len(roles) > 0 && !slices.Contains(roles, command)}
	flag.Value = &kong.Value{
		Flag: flag, Name: key.Flag, Help: help, OrigHelp: help, Tag: &kong.Tag{},
		Mapper: keyMapper{key, given}, Target: reflect.ValueOf(new(string)).Elem(),
	}
	return flag
}

// keyMapper keeps a flag's text, to be parsed as a variable's is.
type keyMapper struct {
	settings.Key
	given *[]settings.Flag
}

// Decode implements [kong.Mapper].
func (m keyMapper) Decode(ctx *kong.DecodeContext, _ reflect.Value) (err error) {
	text := "true"
	if !m.IsBool() || ctx.Scan.Peek().Type == kong.FlagValueToken {
		err = ctx.Scan.PopValueInto("a", &text)
	}
	*m.given = append(*m.given, settings.Flag{Name: m.Flag, Value: text})
	return err
}
