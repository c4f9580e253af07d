package load

import (
	"fmt"
	"os"
	"strings"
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
	credentials := strings.Fields(strings.TrimPrefix(string(text), "\ufeff"))
	if len(credentials) == 0 {
		return nil, fmt.Errorf("%s holds no credential", path)
	}
	for i, credential := range credentials {
		if strings.Count(credential, ".") != 2 || strings.ContainsFunc(credential, func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil, fmt.Errorf("credential %d of %s is not a JWT; the file must be UTF-8, with one on each line", i+1, path)
		}
	}
	return credentials, nil
}
