package fuzz

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/link"
	"github.com/tickwire/tickwire/netio/trace"
)

func FuzzLinkSettings(f *testing.F) {
	f.Add("rtt=60ms,jitter=5ms,loss=1%")
	f.Add("rtt=20ms..200ms,dup=0.5%,reorder=100%,rate=256kbit/s")
	f.Add("rate=1B/s,jitter=10m")
	f.Add("loss=NaN%,=")
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, "=") || strings.Contains(text, ".csv") || strings.Contains(text, ".gz") {
			t.Skip("a path, not settings")
		}
		spec, err := link.Parse(text)
		if err != nil {
			return
		}
		again, err := link.Parse(spec.String())
		require.NoError(t, err)
		require.Equal(t, spec.String(), again.String())
		requireCausalLink(t, spec)
	})
}

func FuzzLinkTrace(f *testing.F) {
	f.Add([]byte("t_ms,rtt_ms,lost\n0,40,0\n50,900,0.5\n100,-1,1\n"))
	f.Add([]byte("t_ms,rtt_ms,lost\n-1e308,0,0\n1e308,1e308,0\n"))
	f.Add([]byte("t_ms,rtt_ms,lost\n7,1,0\n7,2,0\n"))
	path := filepath.Join(f.TempDir(), "link.csv")
	f.Fuzz(func(t *testing.T, content []byte) {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		if spec, err := link.Parse(path); err == nil {
			requireCausalLink(t, spec)
		}
	})
}

// requireCausalLink checks that datagrams arrive whole, in order of time, and
// not before they were sent.
func requireCausalLink(t *testing.T, spec link.Spec) {
	t.Helper()
	pipe := link.NewPipe(spec.Client(2, 3), 1)
	for i := range byte(20) {
		pipe.Send(time.Duration(i)*time.Second, []byte{i})
	}
	var previous time.Duration
	for due, ok := pipe.Next(); ok; due, ok = pipe.Next() {
		datagram, arrived, _ := pipe.Receive(due)
		require.Len(t, datagram, 1)
		require.GreaterOrEqual(t, arrived, max(previous, time.Duration(datagram[0])*time.Second))
		previous = arrived
	}
}

func FuzzTraceRows(f *testing.F) {
	f.Add([]byte("x,y\n1,2\n"))
	f.Add([]byte("\xef\xbb\xbftitle\r\nY;note;X\r\n1,5;\"a\nb\";1,234\r\n;;\r\n"))
	f.Add([]byte("\xff\xfex\x00\t\x00y\x00\n\x001\x00\t\x002\x00"))
	f.Add([]byte("x,y\nInf,\"2"))
	f.Fuzz(func(t *testing.T, content []byte) {
		rows, err := trace.Read(bytes.NewReader(content), "x", "y")
		if err != nil {
			return
		}
		require.NotEmpty(t, rows)
		line := 1
		for _, row := range rows {
			require.Greater(t, row.Line, line)
			line = row.Line
			require.Len(t, row.Values, 2)
			for _, value := range row.Values {
				require.False(t, math.IsNaN(value) || math.IsInf(value, 0))
			}
		}
	})
}
