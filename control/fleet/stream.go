package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/control"
	"github.com/tickwire/tickwire/control/checkpoint"
)

// StreamTime is how long either end of a [Stream] waits for the other's answer.
const StreamTime = 3 * time.Second

// ErrDismissed ends a stream that its other end closed on purpose.
var ErrDismissed = errors.New("the other process has closed the stream")

// Stream carries a session's images from the process that runs it to a follower, as
// checkpoint records. Each is answered before the next is taken, so none waits in a
// queue: a follower that is slow gets fewer, and always the latest.
type Stream struct {
	Claim
	sealed
	encoder checkpoint.Encoder
	decoder checkpoint.Decoder
	record  []byte
}

// Frame is one image of a [Stream].
type Frame struct {
	Taken time.Time `json:"taken"`
	// Frozen asks the follower to take the session over, and to answer only then.
	Frozen bool   `json:"frozen,omitempty"`
	Image  []byte `json:"-"`
}

// Follow has a process follow a session, and returns once it has a slot for it.
func (c Client) Follow(ctx context.Context, url string, claim Claim) (*Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, StreamTime)
	defer cancel()
	header, salt := c.header(), rand.Text()
	header.Set(saltHeader, salt)
	conn, response, err := websocket.Dial(ctx, url+"/follow", &websocket.DialOptions{HTTPClient: internal, HTTPHeader: header}) //nolint:bodyclose // Dial does
	if err != nil {
		return nil, err
	}
	s := &Stream{Claim: claim, sealed: newSealed(conn, c.Streams, "source "+salt, "follower "+response.Header.Get(saltHeader))}
	if err = s.write(ctx, []byte(control.Encode(claim))); err == nil {
		err = s.await(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func acceptStreams(secret control.Secret, follow func(context.Context, *Stream)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		salt := rand.Text()
		w.Header().Set(saltHeader, salt)
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		s := &Stream{sealed: newSealed(conn, secret, "follower "+salt, "source "+r.Header.Get(saltHeader))}
		defer s.Close()
		ctx, cancel := context.WithTimeout(r.Context(), StreamTime)
		defer cancel()
		if conn.SetReadLimit(maxBodyBytes); s.readJSON(ctx, &s.Claim) != nil {
			s.Answer(ctx, errUnsealed) // which the source cannot open either, and so reports
			return
		}
		conn.SetReadLimit(2 * checkpoint.MaxImage)
		follow(r.Context(), s)
	}
}

// Send returns once the follower has answered a frame. It takes no context, since
// a stream that was cut short would look to a standby like its primary's death.
func (s *Stream) Send(frame Frame) error {
	ctx, cancel := context.WithTimeout(context.Background(), StreamTime)
	defer cancel()
	s.record = s.encoder.Delta(s.record[:0], frame.Image)
	if err := errors.Join(s.write(ctx, []byte(control.Encode(frame))), s.write(ctx, s.record)); err != nil {
		return err
	}
	return s.await(ctx)
}

func (s *Stream) await(ctx context.Context) error {
	refusal, err := s.read(ctx)
	if err == nil && len(refusal) > 0 {
		return fmt.Errorf("the follower refused: %s", refusal)
	}
	return err
}

// Receive returns the next frame, whose image is valid until Receive next succeeds.
func (s *Stream) Receive(ctx context.Context) (frame Frame, err error) {
	if err = s.readJSON(ctx, &frame); err == nil {
		s.record, err = s.read(ctx)
	}
	if err == nil {
		frame.Image, err = s.decoder.Decode(s.record)
	}
	return frame, err
}

// Answer accepts the claim or the last frame, or refuses it with an error.
func (s *Stream) Answer(ctx context.Context, refusal error) {
	var text []byte
	if refusal != nil {
		text = []byte(refusal.Error())
	}
	_ = s.write(ctx, text) // the next Receive fails too
}

// Close tells the other end that the stream ends on purpose.
func (s *Stream) Close() { _ = s.conn.Close(websocket.StatusNormalClosure, "") }
