package load_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/load"
)

func TestCredentialsAreReadAsEditorsSaveThem(t *testing.T) {
	read := func(text string) ([]string, error) {
		path := filepath.Join(t.TempDir(), "credentials")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return load.ReadCredentials(path)
	}
	credentials, err := read("\ufeffa.b.c\r\n\r\n d.e.f")
	require.NoError(t, err)
	assert.Equal(t, []string{"a.b.c", "d.e.f"}, credentials)
	wide, err := read("\xff\xfea\x00.\x00b\x00.\x00c\x00") // as PowerShell writes it
	require.NoError(t, err)
	assert.Equal(t, []string{"a.b.c"}, wide)
	for text, cause := range map[string]string{"\n": "no credential", "a.b.c\nname": "credential 2"} {
		_, err = read(text)
		require.ErrorContains(t, err, cause)
	}
	_, err = load.Bots(t.Context(), "", load.Plan{Players: 3, Credentials: credentials}, nil)
	assert.ErrorContains(t, err, "3 bots need a credential each")
}
