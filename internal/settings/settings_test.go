package settings_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/internal/settings"
)

type shop struct {
	URL    string `toml:"url"`
	APIKey string `toml:"api_key" secret:""`
	Tries  uint8
	Wait   control.Duration
}

func (s *shop) Validate() error {
	if s.Tries > 5 {
		return errors.New("tries must be at most 5")
	}
	return nil
}

type loaded struct {
	config.Config
	shop    shop
	origins *settings.Origins
}

// load takes variables as NAME=value and flags as --name=value.
func load(t *testing.T, file string, over ...string) (l loaded, err error) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("c.toml", []byte(file), 0o600))
	from := settings.Sources{File: "c.toml"}
	for _, text := range over {
		if flag, ok := strings.CutPrefix(text, "--"); ok {
			name, value, _ := strings.Cut(flag, "=")
			from.Flags = append(from.Flags, settings.Flag{Name: name, Value: value})
		} else {
			from.Environ = append(from.Environ, text)
		}
	}
	l.shop.URL = "default"
	l.origins, err = settings.Of(&l.Config, settings.Section{Name: "shop", Into: &l.shop}).Load(from)
	return l, err
}

func TestFlagsGoOverVariablesOverTheFile(t *testing.T) {
	l, err := load(t, "seats = 1\nmax_sessions = 1\nmax_restores = 1\norigins = ['f']\n[identity]\nissuer = 'f'\naudience = 'f'\n[[experience]]\nid = 'f'\n[shop]\ntries = 1",
		"TICKWIRE_SEATS=2", "TICKWIRE_MAX_SESSIONS=2", "--seats=3", "TICKWIRE_MAX_RESTORES=", "--origins=a, b", "--origins=c", "TICKWIRE_IDENTITY_ISSUER=v",
		`--experience=[{id = "x", max_rtt = "1s"}]`, "TICKWIRE_SHOP_WAIT=2s", "--record=true", "TICKWIRE_SAETS=1", "TICKWIRE_REDIS_PORT=tcp://x", "HOME=/")
	require.NoError(t, err)
	assert.Equal(t, []int{3, 2, 1}, []int{l.Seats, l.MaxSessions, l.MaxRestores})
	assert.Equal(t, []string{"a", "b", "c"}, l.Origins)
	assert.Equal(t, "vf", l.Identity.Issuer+l.Identity.Audience)
	assert.Equal(t, []control.Experience{{ID: "x", MaxRTT: control.Duration(time.Second)}}, l.Experiences)
	assert.Equal(t, shop{URL: "default", Tries: 1, Wait: control.Duration(2 * time.Second)}, l.shop)
	assert.True(t, l.Record)
	assert.Equal(t, []string{"TICKWIRE_SAETS"}, l.origins.Unknown)
}

func TestFileIsReadAsEditorsSaveIt(t *testing.T) {
	for _, text := range []string{"seats=8", "\ufeffSeats = 8\r\n", "# old Mac\rseats = 8\r", "\xff\xfes\x00e\x00a\x00t\x00s\x00=\x008\x00"} {
		l, err := load(t, text)
		require.NoError(t, err, "%q", text)
		assert.Equal(t, config.Config{Seats: 8}, l.Config)
	}
}

func TestBadInputIsNamedWithItsPlace(t *testing.T) {
	const hidden = "hunter2hunter2"
	for want, input := range map[string][]string{
		`c.toml line 2: unknown key "seat"; did you mean "seats"?`:        {"# ours\nseat = 8"},
		`line 1: unknown key "max-sessions"; did you mean "max_sessions"`: {"max-sessions = 8"},
		`line 2: unknown key "pool.seats"; seats belongs above`:           {"[pool]\nseats = 8"},
		`line 4: unknown key "experience.mod"`:                            {"[[experience]]\nid = 'a'\n[[experience]]\nmod = 'x'"},
		`line 2: unknown key "shop.uri"`:                                  {"[shop]\nuri = 'x'"},
		"line 2: seats must be a whole number":                            {"admin_token = '" + hidden + "'\nseats = 'eight'"},
		"line 2: http must be text; in the file it needs quotes":          {"seats = 8\nhttp = 127.0.0.1:80"},
		"line 1: admin_token must be text":                                {"admin_token = " + hidden},
		"line 2: shop.tries must be a whole number that fits uint8":       {"[shop]\ntries = 300"},
		"line 3: experience.max_rtt must be a length of time":             {"[[experience]]\nid = 'a'\nmax_rtt = 150"},
		`line 1: checkpoint_every: "soon" is not a length of time`:        {"checkpoint_every = 'soon'"},
		"line 1: experience must be a list of tables":                     {"[experience]\nid = 'a'"},
		"line 2: key seats is already defined":                            {"seats = 1\nseats = 2"},
		"line 2: seats is set twice":                                      {"seats = 1\nSeats = 2"},
		`line 1: a backslash`:                                             {`data = "C:\games\new"`},
		"line 1: the quotes are curly":                                    {`http = “:80”`},
		"line 3: shop: tries must be at most 5":                           {"[shop]\nurl = 'x'\ntries = 6"},
		"is over 1048576 bytes":                                           {strings.Repeat("#", 1<<20+1)},
		"TICKWIRE_SEATS: seats must be a whole number":                    {"", "TICKWIRE_SEATS=many"},
		"TICKWIRE_SHOP_TRIES: shop: tries must be at most 5":              {"[shop]\ntries = 1", "TICKWIRE_SHOP_TRIES=6"},
		"--record: record must be true or false":                          {"", "--record=maybe"},
		`--experience: experience: unknown key "mod"`:                     {"", `--experience=[{mod = "x"}]`},
	} {
		_, err := load(t, input[0], input[1:]...)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), hidden)
		}
	}
}

func TestLaterErrorsAreLocatedAndRedacted(t *testing.T) {
	l, err := load(t, "tls_key = 'k'\nredis = 'redis://:p%ssword@host'\n[[experience]]\nid = 'a'\nmode = 'x'\n\n[[experience]]\nid = 'b'\nmode = 'y'\n[identity]\nkey_file = 'f'",
		"--seats=0", "TICKWIRE_REGION=x", "TICKWIRE_SHOP_API_KEY=sesame")
	require.NoError(t, err)
	for message, want := range map[string]string{
		"tls_cert and tls_key must be set together": "c.toml line 1: ",
		`experience "a": mode is "x"`:               "c.toml line 5: ",
		`experience "b": mode is "y"`:               "c.toml line 9: ",
		`experience "b": teams are uneven`:          "c.toml line 7: ",
		"identity: key_file is missing":             "c.toml line 11: ",
		"seats is 0":                                "--seats: ",
		`--region is "x"`:                           "TICKWIRE_REGION: ",
		"udp: in use":                               "",
		"the seats are full":                        "",
	} {
		assert.EqualError(t, l.origins.Locate(errors.New(message)), want+message)
	}
	assert.EqualError(t, l.origins.Locate(errors.New("redis: bad redis://:p%ssword@host or sesame")), "c.toml line 2: redis: bad redis://:xxxxx@host or xxxxx")
}

func TestMarshalledFileReadsBack(t *testing.T) {
	l, err := load(t, "seats = 3\ncheckpoint_every = '1s'\n[[experience]]\nid = 'a'\n[shop]\nurl = 'x'")
	require.NoError(t, err)
	text, err := settings.Of(&l.Config, settings.Section{Name: "shop", Into: &l.shop}).Marshal()
	require.NoError(t, err)
	again, err := load(t, string(text))
	require.NoError(t, err)
	assert.Equal(t, []any{3, l.CheckpointEvery, "a", l.shop}, []any{again.Seats, again.CheckpointEvery, again.Experiences[0].ID, again.shop})
}

func TestBadSectionIsRefused(t *testing.T) {
	for want, section := range map[string]settings.Section{
		"lower-case":            {Name: "My Shop", Into: new(shop)},
		"a pointer to a struct": {Name: "shop", Into: new(int)},
		"name of another key":   {Name: "pool", Into: new(shop)},
		"a second --tls-key":    {Name: "tls", Into: new(struct{ Key string })},
	} {
		assert.ErrorContains(t, settings.Check(new(config.Config), []settings.Section{section}), want)
	}
}
