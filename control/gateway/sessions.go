package gateway

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
)

// supersededTime is far longer than a replaced client goes on without noticing.
const supersededTime = 10 * time.Minute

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
		return writeJSON(w, http.StatusOK, remote.SessionReply{SessionID: id, Live: true, ServerAddr: route.Handle()})
	case !errors.Is(err, control.ErrNotFound):
		return err
	}
	// A registry that has just come back knows of no session yet.
	if err := g.config.Placer.Ready(r.Context()); err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, remote.SessionReply{SessionID: id})
}

// seatOf finds whose seat, in which session, a request is about.
func (g *Gateway) seatOf(w http.ResponseWriter, r *http.Request) (who caller, id string, err error) {
	var request remote.SeatRequest
	if id, err = sessionID(r); err == nil {
		err = readJSON(w, r, &request, maxJoinBytes)
	}
	if err != nil {
		return who, id, err
	}
	if request.ResumeToken == "" {
		who, err = g.identify(r, request.PlayerID)
	} else if holder, of, ok := g.open(resumePass, request.ResumeToken); ok && of == id {
		who, err = holder, g.checkBearer(r, holder)
	} else {
		err = &refusal{http.StatusForbidden, "the resume token is not one for this session"}
	}
	if err != nil {
		return who, id, err
	}
	if err = g.limitPlayer(who); err != nil || request.ResumeToken == "" {
		return who, id, err
	}
	latest, err := g.config.Registry.Get(r.Context(), rejoinedKey(who.id))
	if at, _ := strconv.ParseInt(latest, 10, 64); at > who.joined {
		err = &refusal{http.StatusConflict, "a newer join has taken this seat"}
	} else if err != nil {
		err = errNoRegistry
	}
	return who, id, err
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
	who, id, err := g.seatOf(w, r)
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
	who, id, err := g.seatOf(w, r)
	if err != nil {
		return err
	}
	placement, err := g.config.Placer.Rejoin(r.Context(), who.id, id)
	if err != nil {
		return err
	}
	return g.answer(w, r, who, placement, nil)
}
