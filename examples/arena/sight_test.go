package arena

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClientsNeedNotKnowOfLineOfSight(t *testing.T) {
	assert.Equal(t, Game.Schema(), Game.With(LineOfSight).Schema())
}
