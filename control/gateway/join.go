package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/session"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	placeTime = 8 * time.Second
	maxPing   = 60_000 // milliseconds
)

func (g *Gateway) join(w http.ResponseWriter, r *http.Request) error {
	began := time.Now()
	who, join, err := g.readJoin(w, r)
	if err != nil {
		g.meter.join(began, control.Join{}, control.Placement{}, err)
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), placeTime)
	defer cancel()
	placement, err := g.config.Placer.Join(ctx, join)
	if err == nil && placement.Again {
		err = g.supersede(ctx, &who)
	}
	if err == nil {
		err = g.answer(w, r, who, placement, join.Player.RTTs)
	}
	g.meter.join(began, join, placement, err)
	return err
}

func (g *Gateway) readJoin(w http.ResponseWriter, r *http.Request) (who caller, join control.Join, err error) {
	var request remote.JoinRequest
	if err = readJSON(w, r, &request, maxJoinBytes); err != nil {
		return who, join, err
	}
	switch who, err = g.identify(r, request.PlayerID); {
	case err != nil:
		return who, join, err
	case request.ExperienceID == "":
		return who, join, invalid("experienceId is missing")
	}
	if err = cmp.Or(g.limitPlayer(who), g.checkBan(who)); err != nil {
		return who, join, err
	}
	join = control.Join{Player: control.Player{ID: who.id, Skill: who.skill}, Experience: request.ExperienceID, Version: request.Version}
	for _, id := range request.Party {
		if err = checkID("each id in party", id); err != nil {
			return who, join, err
		}
		if who.guest {
			id = guestPrefix + id
		}
		join.Party = append(join.Party, id)
	}
	join.Player.RTTs, err = g.rtts(r, request.Pings)
	return who, join, err
}

// rtts takes a player's pings to the regions that exist, or else guesses from its address.
func (g *Gateway) rtts(r *http.Request, pings map[string]float64) (control.RTTs, error) {
	rtts, regions := control.RTTs{}, g.config.Placer.Regions()
	for _, region := range regions {
		if ms, sent := pings[region.Name]; ms < 0 || ms > maxPing {
			return nil, invalid("the ping to %s must be from 0 to %d milliseconds", region.Name, maxPing)
		} else if sent {
			rtts[region.Name] = time.Duration(ms * float64(time.Millisecond))
		}
	}
	if len(rtts) > 0 {
		return rtts, nil
	}
	if latitude, longitude, known := g.locator.place(r); known {
		return control.EstimateRTTs(regions, latitude, longitude), nil
	}
	return nil, nil
}

func (g *Gateway) answer(w http.ResponseWriter, r *http.Request, who caller, placement control.Placement, rtts control.RTTs) error {
	if placement.Session == nil {
		w.Header().Set("Retry-After", "1")
		return writeJSON(w, http.StatusAccepted, remote.TicketReply{TicketID: g.sign(ticketPass, who, placement.Ticket.ID), WaitingFor: placement.Ticket.For})
	}
	reply, err := g.joinReply(r, who, placement, rtts)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, reply)
}

func (g *Gateway) joinReply(r *http.Request, who caller, placement control.Placement, rtts control.RTTs) (reply remote.JoinReply, err error) {
	s := placement.Session
	resumes := time.Duration(who.first) * time.Millisecond
	who.party, who.first = cmp.Or(placement.Party, who.party), cmp.Or(who.first, placement.Until.UnixMilli())
	reply = remote.JoinReply{
		SessionID: s.ID, ServerAddr: s.Handle(), Region: s.Region, PreferredRegion: placement.Preferred,
		ResumeToken: g.sign(resumePass, who, s.ID),
	}
	if placement.Ticket != nil {
		rtts = placement.Ticket.Player.RTTs
	}
	if g.config.Direct != nil {
		reply.Edge = g.config.Direct(r)
	} else if edges, err := g.edges.nearest(r.Context(), s.Region, rtts); err != nil {
		return reply, err
	} else {
		reply.Edge, reply.SpareEdges, reply.RoutingTicket = edges[0], edges[1:], g.config.RoutingTicket(s.Handle())
	}
	reply.JoinToken, err = transport.Mint(g.config.TokenKey, transport.Claims{
		Session: s.ID, Player: who.id, Expires: time.Duration(placement.Until.UnixNano()), Resumes: resumes,
		Details: session.Details(ecs.Player{Party: who.party, Claims: who.claims}),
	}, rand.Reader)
	return reply, err
}
