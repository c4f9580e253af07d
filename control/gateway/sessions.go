package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
)

const (
	resumePattern = "POST /sessions/{id}/resume"
	// supersededTime is far longer than a replaced client goes on without noticing.
	supersededTime = 10 * time.Minute
)

var errNoRegistry = &refusal{http.StatusServiceUnavailable, "the registry did not answer; try again"}

func sessionID(r *http.Request) (string, error) {
	if err := control.CheckName("the session's id", r.PathValue("id")); err != nil {
		return "", invalid("%v", err)
	}
	return r.PathValue("id"), nil
}

func (g *Gateway) session(w http.ResponseWriter, r *http.Request) error {
	id, err := sessionID(r)
	if err != nil {
		return err
	}
	route, err := g.config.Placer.Find(r.Context(), id)
	switch {
	case err == nil:
		return writeJSON(w, http.StatusOK, remote.SessionReply{SessionID: id, Live: true, Restoring: !route.Serving(time.Now()), ServerAddr: route.Handle()})
	case !errors.Is(err, control.ErrNotFound):
		return err
	}
	// A registry that has just come back knows of no session yet.
	if err := g.config.Placer.Ready(r.Context()); err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, remote.SessionReply{SessionID: id})
}

func readSeatRequest(w http.ResponseWriter, r *http.Request) (request remote.SeatRequest, id string, err error) {
	if id, err = sessionID(r); err == nil {
		err = readJSON(w, r, &request, maxJoinBytes)
	}
	return request, id, err
}

// seatOf finds whose seat in a session a request is about.
func (g *Gateway) seatOf(r *http.Request, request remote.SeatRequest, id string) (who caller, err error) {
	if request.ResumeToken == "" {
		who, err = g.identify(r, request.PlayerID)
	} else if holder, of, ok := g.open(resumePass, request.ResumeToken); ok && of == id {
		who, err = holder, g.checkBearer(r, holder)
	} else {
		err = &refusal{http.StatusForbidden, "the resume token is not one for this session"}
	}
	if err != nil {
		return who, err
	}
	if err = g.limitPlayer(who); err != nil || request.ResumeToken == "" {
		return who, err
	}
	latest, err := g.config.Registry.Get(r.Context(), rejoinedKey(who.id))
	if at, _ := strconv.ParseInt(latest, 10, 64); at > who.joined {
		err = &refusal{http.StatusConflict, "a newer join has taken this seat"}
	} else if err != nil {
		err = errNoRegistry
	}
	return who, err
}

func rejoinedKey(player string) string { return "rejoined:" + player }

// supersede voids a player's earlier resume tokens, or a client that has been replaced could end its successor, or take the seat back.
func (g *Gateway) supersede(ctx context.Context, who *caller) error {
	who.joined = time.Now().UnixMicro()
	if g.config.Registry.Renew(ctx, map[string]string{rejoinedKey(who.id): strconv.FormatInt(who.joined, 10)}, supersededTime) != nil {
		return errNoRegistry
	}
	return nil
}

func (g *Gateway) leave(w http.ResponseWriter, r *http.Request) error {
	request, id, err := readSeatRequest(w, r)
	if err != nil {
		return err
	}
	who, err := g.seatOf(r, request, id)
	if err != nil {
		return err
	}
	// Once the server has let the player go, the seat must be freed even if the client has gone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), placeTime)
	defer cancel()
	err = g.config.Placer.Leave(ctx, who.id, id, func(route *control.Route) error {
		return g.config.Processes.Evict(ctx, route.Process, id, who.id)
	})
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (g *Gateway) resume(w http.ResponseWriter, r *http.Request) error {
	request, id, err := readSeatRequest(w, r)
	// All of a server's players come back at once, and many may share an address. So a signed token counts only against its player.
	if _, _, signed := g.open(resumePass, request.ResumeToken); !signed || err != nil || r.Header.Get("Authorization") != "" {
		err = cmp.Or(g.limitAddress(r), err)
	}
	if err != nil {
		return err
	}
	who, err := g.seatOf(r, request, id)
	if err == nil {
		err = g.checkBan(who)
	}
	if err != nil {
		return err
	}
	placement, err := g.seatAgain(r.Context(), &who, id)
	if err != nil {
		return err
	}
	return g.answer(w, r, who, placement, nil)
}
