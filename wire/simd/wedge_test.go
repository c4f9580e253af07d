package simd

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInWedgesMatchesItsTwin(t *testing.T) {
	s := newSource()
	for range trials {
		p, wedges := s.points(), make([]Wedge, s.IntN(5))
		for i := range wedges {
			wedges[i] = Wedge{s.float(), s.float(), Line{s.float(), s.float()}, Line{s.float(), s.float()}}
		}
		require.Equal(t, inWedgesGo(&p[0], &p[1], wedges), InWedges(&p[0], &p[1], wedges))
	}
}
