package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
)

const backendRoute = "POST /sessions"

// Backend returns the endpoints for a trusted backend, for a fleet.Guard to stand before.
func (g *Gateway) Backend() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(backendRoute, handler(g.create))
	return mux
}

func (g *Gateway) create(w http.ResponseWriter, r *http.Request) error {
	var order strictOrder
	if err := readJSON(w, r, &order, maxOrderBytes); err != nil {
		return err
	}
	// A member that no join token can name would hold a seat for nobody.
	for _, member := range order.Roster {
		if err := checkID("each playerId", strings.TrimPrefix(member.Player, guestPrefix)); err != nil {
			return err
		}
		if err := control.CheckName("party", member.Party); err != nil && member.Party != "" {
			return invalid("%v", err)
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), placeTime)
	defer cancel()
	session, err := g.config.Placer.Create(ctx, control.Order(order))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusCreated, remote.SessionReply{SessionID: session.ID, Live: true, ServerAddr: session.Handle()})
}

// strictOrder refuses unknown fields, since a misspelt one would start another match than was meant.
type strictOrder control.Order

func (o *strictOrder) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*control.Order)(o))
}
