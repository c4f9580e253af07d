package link

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// maxDelay bounds an RTT or a jitter, far above that of any playable path.
const maxDelay = 10 * time.Minute

// bytesPerUnit is case-sensitive, because a B is eight times a b.
var bytesPerUnit = map[string]float64{
	"B/s": 1, "kB/s": 1e3, "KB/s": 1e3, "MB/s": 1e6,
	"bit/s": 1.0 / 8, "kbit/s": 1e3 / 8, "Kbit/s": 1e3 / 8, "mbit/s": 1e6 / 8, "Mbit/s": 1e6 / 8,
	"bps": 1.0 / 8, "kbps": 1e3 / 8, "Kbps": 1e3 / 8, "Mbps": 1e6 / 8,
}

// Parse reads settings parted by commas, any subset of
//
//	rtt=60ms,jitter=5ms,loss=1%,dup=0.5%,reorder=2%,rate=256kbit/s
//
// An RTT may be a range, as in rtt=20ms..200ms, and a rate may be in bytes, as
// in rate=4KB/s (4,000). Empty text is a perfect path.
//
// Text that has no "=", or ends in ".csv" or ".gz", is the path of a trace with
// the columns t_ms, rtt_ms and lost (a chance from 0 to 1, applied in each
// direction). Each row holds until the next, and the trace loops.
func Parse(text string) (Spec, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Spec{}, nil
	}
	if !strings.Contains(text, "=") || strings.HasSuffix(text, ".csv") || strings.HasSuffix(text, ".gz") {
		recording, err := readRecording(text)
		return Spec{recording: recording}, err
	}

	var spec Spec
	seen := map[string]bool{}
	for setting := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(setting, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		if seen[key] {
			return Spec{}, fmt.Errorf("link setting %.40q: %s is given twice", setting, key)
		}
		seen[key] = true
		if err := spec.set(key, strings.TrimSpace(value)); err != nil {
			return Spec{}, fmt.Errorf("link setting %.40q: %w", setting, err)
		}
	}
	return spec, nil
}

func (s *Spec) set(key, value string) (err error) {
	switch key {
	case "rtt":
		s.RTT, s.MaxRTT, err = parseDelayRange(value)
	case "jitter":
		s.Jitter, err = parseDelay(value)
	case "loss":
		s.Loss, err = parsePercent(value)
	case "dup":
		s.Dup, err = parsePercent(value)
	case "reorder":
		s.Reorder, err = parsePercent(value)
	case "rate":
		s.Rate, err = parseRate(value)
	default:
		err = errors.New("want one of rtt, jitter, loss, dup, reorder and rate")
	}
	return err
}

func parseDelayRange(text string) (low, high time.Duration, err error) {
	lowText, highText, isRange := strings.Cut(text, "..")
	if low, err = parseDelay(lowText); err != nil || !isRange {
		return low, 0, err
	}
	if high, err = parseDelay(highText); err == nil && high < low {
		err = errors.New("want the lower end first, as in 20ms..200ms")
	}
	return low, high, err
}

func parseDelay(text string) (time.Duration, error) {
	delay, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || delay < 0 || delay > maxDelay {
		return 0, fmt.Errorf("want a duration with its unit, such as 60ms, from 0 to %v", maxDelay)
	}
	return delay, nil
}

// parsePercent insists on the sign: a bare 1 could mean 1% or everything.
func parsePercent(text string) (float64, error) {
	number, hasSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if inRange := percent >= 0 && percent <= 100; err != nil || !inRange || (!hasSign && percent != 0) {
		return 0, errors.New("want a percentage from 0% to 100%, such as 1%")
	}
	return percent / 100, nil
}

func parseRate(text string) (int, error) {
	number := strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '/' })
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	rate := math.Round(amount * bytesPerUnit[text[len(number):]])
	if inRange := rate >= 1 && rate <= 2e9; err != nil || !inRange {
		return 0, errors.New("want a rate such as 4KB/s or 256kbit/s, from 1B/s to 2000MB/s")
	}
	return int(rate), nil
}
