package sessiontest

import (
	"time"

	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

// gatewayTime is how long a player waits for the gateway's answer.
const gatewayTime = 60 * time.Millisecond

// Checkpoint returns the session as it is now, for [Match.Restore].
func (m *Match) Checkpoint() []byte {
	var image session.Image
	m.session.Copy(&image)
	return image.Encode(nil)
}

// Crash kills the server without a word. The players go on, and ask for their seats until [Match.Restore].
func (m *Match) Crash() { m.down = true }

// Restore starts a new server from a checkpoint, in place of the one that has
// crashed or still runs. [Match.World], [Match.Session] and [Match.Host] are
// then that server's, and the players resume by themselves over the next steps.
func (m *Match) Restore(checkpoint []byte) {
	m.t.Helper()
	host := session.NewHost(m.hosting)
	restored, err := host.Restore(m.now, sessionID, m.game, checkpoint)
	if err != nil {
		m.t.Fatalf("%v", err)
	}
	m.host, m.session, m.down = host, restored, false
	m.watchShots()
	m.attachOutside()
}

// Migrate moves the session and its connections to a new server, which takes pause.
func (m *Match) Migrate(pause time.Duration) {
	m.t.Helper()
	var image session.Image
	m.session.Freeze(m.now, &image)
	m.outside.moving = true
	m.Run(pause)
	m.session.Abandon(m.now, false)
	m.Restore(image.Encode(nil))
}

// Outage cuts the player off from the server and the gateway, from now on for a while.
func (p *Player) Outage(d time.Duration) { p.darkUntil = p.match.now + d }

// askGateway stands in for a gateway, which gives a token while a server has the session.
func (p *Player) askGateway() {
	if p.WantsToken() {
		p.answerAt = p.now + gatewayTime
	}
	if p.answerAt == 0 || p.now < p.answerAt {
		return
	}
	p.answerAt = 0
	switch ended, _ := p.match.session.Ended(); {
	case p.now < p.darkUntil, p.match.down, p.match.session.Abandoned():
		p.NoToken(nil)
	case ended:
		p.NoToken(transport.SessionEnded)
	default:
		p.Resume(p.match.mint(p.id, p.joined+tokenLife))
	}
}
