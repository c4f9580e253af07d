package server_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client"
	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/audit"
	"github.com/tickwire/tickwire/internal/server"
	"github.com/tickwire/tickwire/session/replay"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/moderation"
	"github.com/tickwire/tickwire/wire/transport"
)

// strictArena bans whoever says "cheat", and has a command that panics.
var strictArena = arena.Game.With(
	moderation.Chat(func(w *ecs.World, from *ecs.Seat, line *moderation.Line) bool {
		if line.Text == "cheat" {
			moderation.Ban(w, from, time.Hour, "said so")
		}
		return true
	}),
	systems.Command("break", func(*ecs.World, struct{}) error { panic("broken") }),
)

// operator is a server with a data directory, and the token that it made there.
type operator struct {
	*running
	data, token string
}

func operate(t *testing.T, game *ecs.Game, c server.Config) operator {
	if c.Data == "" {
		c.Data = t.TempDir()
	}
	s := start(t, game, c)
	token, err := os.ReadFile(filepath.Join(c.Data, server.AdminTokenFile))
	require.NoError(t, err)
	return operator{s, c.Data, strings.TrimSpace(string(token))}
}

// must makes a request such as "GET /bans", and returns the answer.
func (o operator) must(status int, request, body string) string {
	o.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	got, answer := o.request(method, o.AdminURL()+path, body, "Authorization", "Bearer "+o.token)
	require.Equal(o.t, status, got, "%s: %s", request, answer)
	return answer
}

func (o operator) sessionOf(player string) string {
	var found struct{ Session control.Session }
	require.NoError(o.t, json.Unmarshal([]byte(o.must(http.StatusOK, "GET /players/guest:"+player, "")), &found))
	return found.Session.ID
}

func (o operator) audited() (entries []audit.Entry) {
	paths, _ := filepath.Glob(filepath.Join(o.data, "audit", "*.jsonl"))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			if entry := (audit.Entry{}); json.Unmarshal([]byte(line), &entry) == nil {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// awaitEntry returns the first entry of the audit log that has a kind and a text.
func (o operator) awaitEntry(kind, text string) (found audit.Entry) {
	o.t.Helper()
	o.playUntil(func() bool {
		for _, found = range o.audited() {
			if found.Kind == kind && strings.HasPrefix(found.Text, text) {
				return true
			}
		}
		return false
	})
	return found
}

// say returns what became of a line of chat.
func (o operator) say(c *remote.Conn, text string) string {
	require.NoError(o.t, client.Send(c.Client, arena.Say{Text: text}))
	return o.awaitEntry("chat", text).Outcome
}

func (o operator) awaitEnd(c *remote.Conn, why error) {
	o.t.Helper()
	o.playUntil(func() bool { return c.Err() != nil })
	assert.ErrorIs(o.t, c.Err(), why)
}

func assertBanned(t *testing.T, err error, words string) {
	t.Helper()
	refused, ok := errors.AsType[*remote.RefusedError](err)
	require.True(t, ok, "%v", err)
	assert.Equal(t, http.StatusForbidden, refused.Status)
	assert.Regexp(t, words, err)
}

func TestChangesNeedTheTokenOnLoopbackToo(t *testing.T) {
	o := operate(t, arena.Game, server.Config{})
	if info, err := os.Stat(filepath.Join(o.data, server.AdminTokenFile)); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}
	for _, o.token = range []string{"", adminToken} {
		for _, request := range []string{
			"DELETE /sessions/s", "POST /sessions/s/commands/announce", "POST /players/p/kick", "PUT /players/p/ban", "DELETE /players/p/ban",
			"PUT /players/p/mute", "DELETE /players/p/mute", "GET /sessions/s/recording", "GET /sessions/s/recordings",
		} {
			assert.Contains(t, o.must(http.StatusUnauthorized, request, ""), "admin.token")
		}
		assert.JSONEq(t, `{"bans":[]}`, o.must(http.StatusOK, "GET /bans", ""))
	}
}

func TestABanRemovesAPlayerAndKeepsItOutUntilLifted(t *testing.T) {
	o := operate(t, arena.Game, server.Config{Experiences: []control.Experience{{ID: "arena"}, {ID: "duel", Mode: control.Queue, MaxPlayers: 2}}})
	ann, bob := o.seat("ann"), o.seat("bob")
	held, err := o.join("cat")
	require.NoError(t, err)
	_, waiting := o.request(http.MethodPost, o.URL()+"/join", `{"experienceId":"duel","playerId":"dan"}`)
	var ticket remote.TicketReply
	require.NoError(t, json.Unmarshal([]byte(waiting), &ticket))
	for _, name := range []string{"ann", "cat", "dan"} {
		o.must(http.StatusOK, "PUT /players/guest:"+name+"/ban", `{"reason":"<b>rude</b>","for":"7d"}`)
	}

	o.awaitEnd(ann, transport.Kicked)
	_, err = o.join("ann")
	assertBanned(t, err, `banned until 2\d+-.*Z: <b>rude</b>`)
	status, answer := o.request(http.MethodPost, o.URL()+"/sessions/"+held.SessionID+"/resume", `{"resumeToken":"`+held.ResumeToken+`"}`)
	assert.Equal(t, http.StatusForbidden, status, answer)
	status, answer = o.request(http.MethodGet, o.URL()+"/join/"+ticket.TicketID, "")
	assert.Equal(t, http.StatusForbidden, status, answer)
	assert.NoError(t, bob.Err())

	o.must(http.StatusNoContent, "DELETE /players/guest:ann/ban", "")
	o.seat("ann")
	assert.NotContains(t, o.must(http.StatusOK, "GET /bans", ""), "ann")
	assert.Contains(t, o.awaitEntry("unban", "").By, "admin 127.0.0.1:")
}

// A copy of the checkpoints from before a ban and a mute stands for a server that was killed before its next one.
func TestSanctionsHoldInASessionRestoredFromBeforeThem(t *testing.T) {
	o := operate(t, strictArena, server.Config{})
	o.seat("ann")
	o.seat("bob")
	id := o.sessionOf("ann")
	o.stop()
	checkpoints, before := filepath.Join(o.data, server.CheckpointsDir), t.TempDir()
	require.NoError(t, os.CopyFS(before, os.DirFS(checkpoints)))

	o = operate(t, strictArena, server.Config{Data: o.data})
	ann := o.seat("ann")
	o.say(ann, "cheat")
	o.awaitEnd(ann, transport.Kicked)
	o.must(http.StatusOK, "PUT /players/guest:bob/mute", "")
	o.stop()
	require.NoError(t, errors.Join(os.RemoveAll(checkpoints), os.CopyFS(checkpoints, os.DirFS(before))))

	o = operate(t, strictArena, server.Config{Data: o.data})
	_, err := o.join("ann")
	assertBanned(t, err, "said so")
	bob := o.seat("bob")
	assert.Equal(t, id, o.sessionOf("bob"))
	assert.NotContains(t, o.must(http.StatusOK, "GET /sessions/"+id, ""), "guest:ann")
	assert.Equal(t, "muted", o.say(bob, "one"))
	o.must(http.StatusNoContent, "DELETE /players/guest:bob/mute", "")
	assert.Equal(t, "passed", o.say(bob, "two"))
}

func TestAnOperatorRunsASession(t *testing.T) {
	o := operate(t, strictArena, server.Config{Record: true})
	ann, bob := o.seat("ann"), o.seat("bob")
	var heard string
	client.On(ann.Client, func(said arena.Said) { heard = said.Text })
	id := o.sessionOf("ann")
	assert.Contains(t, o.must(http.StatusOK, "GET /sessions", ""), `"players":2`)

	commands := "POST /sessions/" + id + "/commands/"
	for _, bad := range []struct {
		status               int
		request, body, cause string
	}{
		{404, commands + "shout", "", `unknown command \"shout\"; game \"arena\" has [\"announce\" \"break\"]`},
		{404, commands + "moderation%20mute", "", "unknown command"},
		{400, commands + "announce", `{"txet":"hi"}`, `unknown field \"txet\"`},
		{400, commands + "announce", `{"text":7}`, "field Text is a string, and cannot be a JSON number"},
		{400, commands + "announce", `null`, "one JSON object"},
		{400, commands + "announce", `{} {}`, "not JSON"},
		{413, commands + "announce", strings.Repeat(" ", 1<<17), "over 65536 bytes"},
		{422, commands + "announce", "", "the text must be 1 to 120 bytes"},
		{404, "DELETE /sessions/other", "", "no live session"},
		{404, "POST /players/cat/kick", "", "in no session"},
		{400, "PUT /players/cat/ban", `{"fro":"1h"}`, `unknown field \"fro\"`},
		{400, "PUT /players/cat/ban", `{"for":""}`, "at least a second"},
		{400, "PUT /players/cat/ban", `{"for":60}`, "must be a string"},
		{400, "PUT /players/a%00b/ban", "", "control characters"},
		{404, "GET /sessions/" + id + "/recording?name=../admin.token", "", "no recording"},
	} {
		assert.Contains(t, o.must(bad.status, bad.request, bad.body), bad.cause)
	}
	o.must(http.StatusNoContent, commands+"announce", "\ufeff{\"text\":\"closing\"}\r\n")
	o.playUntil(func() bool { return heard == "closing" })

	o.must(http.StatusNoContent, "POST /players/guest:bob/kick", `{"reason":"idle"}`)
	o.awaitEnd(bob, transport.Kicked)
	assert.Empty(t, o.sessionOf("bob"))
	o.must(http.StatusNoContent, "DELETE /sessions/"+id, "")
	o.awaitEnd(ann, transport.SessionEnded)
	o.must(http.StatusNotFound, "GET /sessions/"+id, "")
	o.playUntil(func() bool {
		_, data := o.request(http.MethodGet, o.AdminURL()+"/sessions/"+id+"/recording", "", "Authorization", "Bearer "+o.token)
		file, err := replay.Open([]byte(data))
		return err == nil && !file.Cut && assert.NoError(t, replay.Verify(strictArena, []byte(data)))
	})

	o.seat("cat")
	o.must(http.StatusInternalServerError, "POST /sessions/"+o.sessionOf("cat")+"/commands/break", "")
	o.must(http.StatusOK, "GET /sessions", "")
}

func TestAFlagBecomesAKick(t *testing.T) {
	sureShot := arena.Game.With(ecs.Server(func(w *ecs.World) {
		if cheat := moderation.SeatOf(w, "guest:cheat"); cheat != nil {
			systems.NoteShot(w, cheat.Controls(), cheat.Controls())
		}
	}))
	dir := t.TempDir()
	o := operate(t, sureShot, server.Config{Record: true, Telemetry: config.Telemetry{To: dir, Flags: "kick"}})
	ann, cheat := o.seat("ann"), o.seat("cheat")
	o.awaitEnd(cheat, transport.Kicked)
	assert.Equal(t, "kicked", o.awaitEntry("flag", "implausible accuracy: 1.00").Outcome)
	assert.NoError(t, ann.Err())
	assert.Positive(t, o.metric("tickwire_flags_total"))
	o.stop()
	files, _ := filepath.Glob(filepath.Join(dir, "*.twtl"))
	assert.Len(t, files, 1)
	files, _ = filepath.Glob(filepath.Join(o.data, "replays", "*.twrp"))
	assert.Len(t, files, 1)
}
