package registry_test

import (
	"context"
	"crypto/rand"
	"testing"
)

var ctx = context.Background()

func unique() string { return rand.Text() }
var _ testing.T
