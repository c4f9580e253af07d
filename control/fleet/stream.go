package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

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
	conn    *websocket.Conn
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
	conn, _, err := websocket.Dial(ctx, url+"/follow", &websocket.DialOptions{HTTPClient: internal, HTTPHeader: c.header()}) //nolint:bodyclose // Dial does
	if err != nil {
		return nil, err
	}
	s := &Stream{Claim: claim, conn: conn}
	if err = wsjson.Write(ctx, conn, claim); err == nil {
		err = s.await(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func acceptStreams(follow func(context.Context, *Stream)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		s := &Stream{conn: conn}
		defer s.Close()
		ctx, cancel := context.WithTimeout(r.Context(), StreamTime)
		defer cancel()
		if conn.SetReadLimit(maxBodyBytes); wsjson.Read(ctx, conn, &s.Claim) == nil {
			conn.SetReadLimit(2 * checkpoint.MaxImage)
			follow(r.Context(), s)
		}
	}
}

// Send returns once the follower has answered a frame. It takes no context, since
// a stream that was cut short would look to a standby like its primary's death.
func (s *Stream) Send(frame Frame) error {
	ctx, cancel := context.WithTimeout(context.Background(), StreamTime)
	defer cancel()
	s.record = s.encoder.Delta(s.record[:0], frame.Image)
	if err := errors.Join(wsjson.Write(ctx, s.conn, frame), s.conn.Write(ctx, websocket.MessageBinary, s.record)); err != nil {
		return err
	}
	return s.await(ctx)
}

func (s *Stream) await(ctx context.Context) error {
	_, refusal, err := s.conn.Read(ctx)
	if err == nil && len(refusal) > 0 {
		return fmt.Errorf("the follower refused: %s", refusal)
	}
	return dismissal(err)
}

// Receive returns the next frame, whose image is valid until Receive next succeeds.
func (s *Stream) Receive(ctx context.Context) (frame Frame, err error) {
	if err = wsjson.Read(ctx, s.conn, &frame); err == nil {
		_, s.record, err = s.conn.Read(ctx)
	}
	if err == nil {
		frame.Image, err = s.decoder.Decode(s.record)
	}
	return frame, dismissal(err)
}

// Answer accepts the claim or the last frame, or refuses it with an error.
func (s *Stream) Answer(ctx context.Context, refusal error) {
	var text []byte
	if refusal != nil {
		text = []byte(refusal.Error())
	}
	_ = s.conn.Write(ctx, websocket.MessageText, text) // the next Receive fails too
}

// Close tells the other end that the stream ends on purpose.
func (s *Stream) Close() { _ = s.conn.Close(websocket.StatusNormalClosure, "") }

func dismissal(err error) error {
	if websocket.CloseStatus(err) == websocket.StatusNormalClosure {
		return ErrDismissed
	}
	return err
}
