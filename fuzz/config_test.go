package fuzz

import (
	"strings"
	"testing"

	"github.com/tickwire/tickwire/control/config"
	"github.com/tickwire/tickwire/internal/settings"
)

func FuzzConfig(f *testing.F) {
	f.Add([]byte("seats = 8\r\n[identity]\nclaims = ['a']\n[[experience]]\nid = 'a'\nmax_rtt = '1s'\nsettings = {a = [{b = 1}]}\n[[pool.launch]]\nat = 2030-01-01T00:00:00Z"))
	f.Add([]byte("http = :80\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := settings.Of(new(config.Config)).Decode("file", text); err != nil && !strings.HasPrefix(err.Error(), "file") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
