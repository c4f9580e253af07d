package server

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/netio/web"
	"github.com/tickwire/tickwire/wire/transport"
)

const (
	maxJoinBytes   = 4096
	maxPlayerBytes = 64
	// guestPrefix keeps self-declared names apart from any that a credential proves.
	guestPrefix = "guest:"
)

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, fmt.Errorf(format, args...)}
}

func (s *Server) join(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	r.Body = http.MaxBytesReader(w, r.Body, maxJoinBytes)
	reply, refused := s.admit(r)
	if refused != nil {
		w.WriteHeader(refused.status)
		_ = json.NewEncoder(w).Encode(remote.Refusal{Error: refused.Error()})
		return
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *Server) admit(r *http.Request) (*remote.JoinReply, *refusal) {
	if !s.config.AllowGuests && !s.isLocal(r) {
		return nil, refuse(http.StatusUnauthorized, "guests may join only over loopback and through no proxy, unless the server's configuration sets allow_guests")
	}
	request, refused := s.readJoin(r)
	if refused != nil {
		return nil, refused
	}
	type placement struct {
		claims transport.Claims
		err    error
	}
	placed, err := ask(r.Context(), s.loop, func(now time.Duration) (p placement) {
		p.claims, p.err = s.loop.lobby.place(now, guestPrefix+request.PlayerID)
		return p
	})
	if err = errors.Join(err, placed.err); err != nil {
		return nil, &refusal{http.StatusServiceUnavailable, err}
	}
	token, err := transport.Mint(s.key, placed.claims, rand.Reader)
	if err != nil {
		return nil, &refusal{http.StatusInternalServerError, err}
	}
	id := placed.claims.Session
	reply := &remote.JoinReply{
		SessionID: id, ServerAddr: "local/" + id, JoinToken: token,
		Edge: remote.Edge{EdgeAddr: s.edgeAddr(r), WebTransportURL: s.webTransportURL(r), WebSocketURL: webSocketURL(r)},
	}
	if s.webTransport != nil {
		reply.CertificateHashes = s.certificates.Hashes()
	}
	return reply, nil
}

func (s *Server) readJoin(r *http.Request) (request remote.JoinRequest, _ *refusal) {
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	wrongType, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch id := request.PlayerID; {
	case tooLarge:
		return request, refuse(http.StatusRequestEntityTooLarge, "the body is over %d bytes", maxJoinBytes)
	case wrongType != nil && wrongType.Field != "":
		return request, refuse(http.StatusBadRequest, "%s must be a JSON string", wrongType.Field)
	case wrongType != nil:
		return request, refuse(http.StatusBadRequest, "the body must be a JSON object with experienceId and playerId")
	case err != nil:
		return request, refuse(http.StatusBadRequest, "the body is not JSON: %w", err)
	case id == "" || len(id) > maxPlayerBytes || strings.ContainsFunc(id, isNotText):
		return request, refuse(http.StatusBadRequest, "playerId must be 1 to %d bytes of UTF-8, with no control characters", maxPlayerBytes)
	case request.ExperienceID == "":
		return request, refuse(http.StatusBadRequest, "experienceId is missing; this server runs %q", s.game.Name())
	case request.ExperienceID != s.game.Name():
		return request, refuse(http.StatusNotFound, "there is no experience %q; this server runs %q", request.ExperienceID, s.game.Name())
	}
	return request, nil
}

// isNotText refuses U+FFFD too: JSON decodes all bad UTF-8 to it, so two names would share a seat.
func isNotText(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }

// isLocal reports whether a request comes straight from a program on this
// machine: not through a proxy, and not from another site's page in a browser here.
func (s *Server) isLocal(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return s.onLoopback() && isDirect(r) && (origin == "" || origin == s.scheme()+"://"+r.Host)
}

// isDirect reports whether a request names this machine, as none by DNS rebinding does, and bears no mark of a proxy.
func isDirect(r *http.Request) bool {
	for name := range r.Header {
		if name == "Via" || strings.Contains(name, "Forwarded") || strings.HasSuffix(name, "-Ip") {
			return false
		}
	}
	return web.IsLoopback(hostname(r))
}

func (s *Server) onLoopback() bool { return s.public.Addr().(*net.TCPAddr).IP.IsLoopback() }

func hostname(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }

func (s *Server) edgeAddr(r *http.Request) string {
	switch bound := s.socket.Addr(); {
	case s.config.PublicUDP != "":
		return s.config.PublicUDP
	case bound.Addr().IsUnspecified():
		return net.JoinHostPort(hostname(r), strconv.Itoa(int(bound.Port())))
	default:
		return bound.String()
	}
}
