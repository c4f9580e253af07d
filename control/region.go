package control

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// RTTs is a player's round trip to each region. With none at all, every region counts as near.
type RTTs map[string]time.Duration

// EstimateRTTs guesses round trips from where a player is, for one who sent no pings.
func EstimateRTTs(regions []Region, latitude, longitude float64) RTTs {
	// Light in fibre takes 1 ms there and back for 100 km, routes are longer than the great circle, and the last mile adds its own.
	const earthKm, perKm, lastMile = 6371, 13 * time.Microsecond, 10 * time.Millisecond
	const radians = math.Pi / 180
	rtts := RTTs{}
	for _, r := range regions {
		cosine := math.Sin(latitude*radians)*math.Sin(r.Latitude*radians) +
			math.Cos(latitude*radians)*math.Cos(r.Latitude*radians)*math.Cos((longitude-r.Longitude)*radians)
		rtts[r.Name] = lastMile + time.Duration(earthKm*math.Acos(min(max(cosine, -1), 1)))*perKm
	}
	return rtts
}

func (r RTTs) to(region string) time.Duration {
	if rtt, measured := r[region]; measured || len(r) == 0 {
		return rtt
	}
	return math.MaxInt64
}

// choice is a region, and the 95th percentile of some players' round trips to it.
type choice struct {
	region string
	p95    time.Duration
}

// rank returns the regions that are within reach of every player, the best first.
func (e *Experience) rank(players []Player) (choices []choice) {
	rtts := make([]time.Duration, len(players))
	for _, region := range e.Regions {
		for i, player := range players {
			rtts[i] = player.RTTs.to(region)
		}
		if slices.Sort(rtts); rtts[len(rtts)-1] <= time.Duration(e.MaxRTT) {
			choices = append(choices, choice{region, rtts[(95*len(rtts)+99)/100-1]})
		}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(a.p95, b.p95) })
	return choices
}
