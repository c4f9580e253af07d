package arena

import (
	"errors"
	"strconv"
	"strings"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
	"github.com/tickwire/tickwire/systems/moderation"
)

const (
	roundSeconds = 300
	killCoins    = 10
	maxName      = 24
	maxLine      = 120
	maxRows      = 1024
)

// match is all that stands around the shooting.
var match = ecs.Options(
	systems.Replicated(systems.Delivery[Scoreboard]{Hz: 2}),
	systems.Replicated(systems.Delivery[Round]{Priority: 1}),
	systems.Replicated(systems.Delivery[Wallet]{Poll: systems.Manual, Interest: func(_ *ecs.World, viewer *ecs.Seat, _ string, wallet *Wallet) bool {
		return viewer.ID() == wallet.Seat
	}}),
	ecs.Event[Kill](ecs.Reliable),
	ecs.Event[Said](ecs.Reliable),
	ecs.ClientEvent(say, ecs.Guard[Say]{PerSecond: 1, Burst: 3, Open: true}),
	moderation.Chat(),
	moderation.Plausible(moderation.Limits{Speed: 10, Accuracy: 0.75}),
	systems.Command("announce", announce),
	ecs.OnStart(func(w *ecs.World) {
		systems.NewReplica(w, "scoreboard", Scoreboard{})
		systems.NewReplica(w, "round", Round{Number: 1, SecondsLeft: roundSeconds})
	}),
	ecs.OnJoin(enrol),
	ecs.OnLeave(strike),
	ecs.Server(countDown),
)

// Scoreboard is the replica named "scoreboard". Row n is of seat n+1.
type Scoreboard struct {
	Rows []Row `net:"len=1024"`
}

// Row is one player's standing in this round. A free seat's has no name.
type Row struct {
	Name           string `net:"len=24"`
	Points, Deaths uint16 `net:"max=1023"`
}

// Round is the replica named "round".
type Round struct {
	Number      uint16
	SecondsLeft uint16 `net:"max=300"`
	// Winner is who won the round before.
	Winner string `net:"len=24"`
}

// Wallet shows the coins of a [Career]. It is a replica that only its own player gets, named by [WalletName].
type Wallet struct {
	Seat  ecs.SeatID
	Coins uint32
}

// WalletName names a seat's [Wallet].
func WalletName(seat ecs.SeatID) string {
	return string(strconv.AppendInt(append(make([]byte, 0, 16), "wallet/"...), int64(seat), 10))
}

// Kill is a line of the kill feed.
type Kill struct {
	By, Victim ecs.SeatID
	Rocket     bool
}

// Say is a line of chat on its way to the server.
type Say struct {
	Text string `net:"len=120"`
}

// Said is a line of chat on its way to everyone.
type Said struct {
	By   ecs.SeatID
	Text string `net:"len=120"`
}

func say(w *ecs.World, from *ecs.Seat, line Say) {
	if text, ok := moderation.Screen(w, from, "all", line.Text); ok {
		ecs.Emit(w, Said{from.ID(), text})
	}
}

// announce is an operator's line of chat, which comes from no seat.
func announce(w *ecs.World, line Say) error {
	if line.Text == "" || len(line.Text) > maxLine {
		return errors.New("the text must be 1 to 120 bytes")
	}
	ecs.Emit(w, Said{Text: line.Text})
	return nil
}

func scoreboard(w *ecs.World) *Scoreboard {
	return systems.ReplicaNamed[Scoreboard](w, "scoreboard").Write(w)
}

// rowOf returns a seat's row for changing, or a spare one if it has none.
func rowOf(w *ecs.World, seat ecs.SeatID) *Row {
	if rows := scoreboard(w).Rows; seat >= 1 && int(seat) <= len(rows) {
		return &rows[seat-1]
	}
	return new(Row)
}

func walletOf(w *ecs.World, seat ecs.SeatID) systems.Replica[Wallet] {
	return systems.ReplicaNamed[Wallet](w, WalletName(seat))
}

func enrol(w *ecs.World, seat *ecs.Seat) {
	if board := scoreboard(w); int(seat.ID()) > len(board.Rows) && seat.ID() <= maxRows {
		board.Rows = append(board.Rows, Row{}) // seats are dealt from the lowest free one
	}
	name := strings.TrimPrefix(seat.Player(), "guest:")
	*rowOf(w, seat.ID()) = Row{Name: strings.ToValidUTF8(name[:min(len(name), maxName)], "")}
	systems.NewReplica(w, WalletName(seat.ID()), Wallet{Seat: seat.ID(), Coins: careerOf(w, seat.ID()).Coins})
}

func strike(w *ecs.World, seat *ecs.Seat) {
	*rowOf(w, seat.ID()) = Row{}
	walletOf(w, seat.ID()).Destroy(w)
}

// award gives points and coins to a seat, if it is still taken.
func award(w *ecs.World, seat ecs.SeatID, points uint16, coins uint32) {
	if w.Seat(seat) != nil {
		pay(w, seat, coins)
		rowOf(w, seat).Points += points
	}
}

func score(w *ecs.World, kill Kill) {
	ecs.Emit(w, kill)
	careerOf(w, kill.Victim).Deaths++
	if rowOf(w, kill.Victim).Deaths++; kill.By != kill.Victim {
		careerOf(w, kill.By).Kills++
		award(w, kill.By, 1, killCoins)
	}
}

func countDown(w *ecs.World) {
	if w.Tick()%second != 0 {
		return
	}
	round := systems.ReplicaNamed[Round](w, "round").Write(w)
	if round.SecondsLeft--; round.SecondsLeft > 0 {
		return
	}
	var best Row
	var winner ecs.SeatID
	for i, row := range scoreboard(w).Rows {
		if row.Points > best.Points {
			best, winner = row, ecs.SeatID(i+1)
		}
		scoreboard(w).Rows[i] = Row{Name: row.Name}
	}
	report(w, round.Number, winner, best.Points)
	*round = Round{round.Number + 1, roundSeconds, best.Name}
}
