package gateway_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
)

func TestABackendStartsASessionForItsRosterAlone(t *testing.T) {
	t.Parallel()
	c := inMemory(t, 10)
	d := c.door()
	const order = `{"experienceId":"arena","region":"us","seed":18446744073709551615,"settings":{"laps":3},
		"roster":[{"playerId":"ada","party":"red","team":1},{"playerId":"guest:p1"}]}`
	created := decode[remote.SessionReply](d.call("POST /sessions", order), 201)
	assert.Equal(t, "us/"+created.SessionID, created.ServerAddr)
	spec := c.hosts["us"].sessions()[created.SessionID]
	assert.Equal(t, uint64(1<<64-1), spec.Seed)
	assert.JSONEq(t, `{"laps":3}`, string(spec.Settings))
	assert.Equal(t, []control.Member{{Player: "ada", Party: "red", Team: 1}, {Player: "guest:p1"}}, spec.Roster)

	ada := d.join("arena", d.as("ada")).seat()
	assert.Equal(t, created.SessionID, ada.SessionID)
	assert.JSONEq(t, `{"p":"red"}`, admitted(t, ada).Details)
	assert.Equal(t, created.SessionID, d.guest("p1").seat().SessionID)
	assert.NotEqual(t, created.SessionID, d.call("POST /join", pinged("arena", 200, 10), d.as("eve")).seat().SessionID)
	d.call("POST /sessions", order).refused(409, "already has a seat")
}

func TestABadOrderIsRefusedWithItsCause(t *testing.T) {
	d := open(t)
	for cause, rest := range map[string]string{
		"roster must have":         `"roster":[]`,
		"each playerId":            `"roster":[{"playerId":"` + strings.Repeat("a", 65) + `"}]`,
		"party":                    `"roster":[{"playerId":"a","party":"` + strings.Repeat("a", 500) + `"}]`,
		"team cannot be":           `"roster":[{"playerId":"a","team":256}]`,
		`unknown field "settingz"`: `"settingz":{}`,
		"unknown setting":          `"settings":{"unknown":1}`,
		`region "moon"`:            `"region":"moon"`,
		"version":                  `"version":"{1}"`,
	} {
		d.call("POST /sessions", `{"experienceId":"arena","roster":[{"playerId":"a"}],`+rest+`}`).refused(400, cause)
	}
	d.call("POST /sessions", `{"experienceId":"chess"}`).refused(404, "no experience")
	d.call("POST /sessions", strings.Repeat(" ", 512<<10+1)).refused(413, "bytes")
}
