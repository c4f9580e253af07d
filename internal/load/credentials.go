package load

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadCredentials reads a file that has a JWT on each line. No path means none.
func ReadCredentials(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	credentials := strings.Fields(string(text))
	if len(credentials) == 0 {
		return nil, fmt.Errorf("%s holds no credential", path)
	}
	for i, credential := range credentials {
		if strings.Count(credential, ".") != 2 || strings.ContainsFunc(credential, func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil, fmt.Errorf("credential %d of %s is not a JWT; the file must have one on each line, and nothing else", i+1, path)
		}
	}
	return credentials, nil
}
