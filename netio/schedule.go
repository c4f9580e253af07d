package netio

import "time"

// schedule says when ticks are due. Each time derives from the tick's number,
// so neither rounding nor lateness adds up.
type schedule struct {
	start      time.Duration
	rate       int64 // ticks a second
	maxCatchUp int64
	next       int64 // the number of the next tick
}

// due returns the time of the next tick.
func (s *schedule) due() time.Duration {
	seconds, ticks := s.next/s.rate, s.next%s.rate
	return s.start + time.Duration(seconds)*time.Second + time.Duration(ticks)*time.Second/time.Duration(s.rate)
}

// advance takes the tick that is due at now, and returns how many it skipped to
// leave no more than maxCatchUp others overdue.
func (s *schedule) advance(now time.Duration) (skipped int64) {
	late := now - s.due()
	overdue := int64(late/time.Second)*s.rate + int64(late%time.Second)*s.rate/int64(time.Second)
	skipped = max(overdue-s.maxCatchUp, 0)
	s.next += skipped + 1
	return skipped
}
