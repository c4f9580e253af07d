//go:build !js

package link

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/tickwire/tickwire/netio/trace"
)

// maxRecording keeps arithmetic on a trace's times far from overflow.
const maxRecording = 365 * 24 * time.Hour

func readRecording(path string) (*recording, error) {
	rows, err := trace.ReadFile(path, "t_ms", "rtt_ms", "lost")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("link is neither settings such as rtt=60ms,loss=1%% nor a trace: %w", err)
	}
	if err != nil {
		return nil, err
	}

	const ms = float64(time.Millisecond)
	samples := make([]sample, len(rows))
	for i, row := range rows {
		at, rtt, lost := row.Values[0], row.Values[1], row.Values[2]
		elapsed := (at - rows[0].Values[0]) * ms
		if lost == 1 {
			rtt = 0 // nothing came back to be timed
		}
		switch {
		case i > 0 && at < rows[i-1].Values[0]:
			err = fmt.Errorf("t_ms: %v is earlier than the row above", at)
		case elapsed > float64(maxRecording):
			err = fmt.Errorf("t_ms: %v is more than a year after the first row", at)
		case lost < 0 || lost > 1:
			err = fmt.Errorf("lost: %v is not a chance from 0 to 1", lost)
		case rtt < 0 || rtt*ms > float64(maxDelay):
			err = fmt.Errorf("rtt_ms: %v is not from 0 to %d", rtt, maxDelay.Milliseconds())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d, column %w", path, row.Line, err)
		}
		samples[i] = sample{from: time.Duration(elapsed), rtt: time.Duration(rtt * ms), loss: lost}
	}

	// The last row lasts as long as the average one.
	last := samples[len(samples)-1].from
	length := last + max(last/time.Duration(max(len(samples)-1, 1)), 1)
	return &recording{path: path, samples: samples, length: length}, nil
}
