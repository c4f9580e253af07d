package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tickwire/tickwire/control"
)

// The files that [WriteSecrets] makes.
const (
	ClusterSecret = "cluster.secret"
	EdgeSecret    = "edge.secret"
	BackendSecret = "backend.secret"
)

// WriteSecrets puts a cluster's secret in a directory, with those derived from it for edges, backends and operators. It replaces none.
func WriteSecrets(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := control.EnsureSecret(filepath.Join(dir, ClusterSecret), control.NewSecret())
	if err != nil {
		return err
	}
	for name, purpose := range map[string]string{EdgeSecret: control.ForEdges, BackendSecret: control.ForBackend, AdminTokenFile: forAdmin} {
		path := filepath.Join(dir, name)
		if found, err := control.EnsureSecret(path, root.Derive(purpose)); err != nil {
			return err
		} else if found != root.Derive(purpose) {
			return fmt.Errorf("%s belongs to another cluster than the %s beside it", path, ClusterSecret)
		}
	}
	return nil
}

func (c Config) secret() (control.Secret, error) {
	if c.SecretFile == "" {
		return control.Secret{}, errors.New(`secret_file is not set; the "secrets" command makes one`)
	}
	secret, err := control.ReadSecret(c.SecretFile)
	if err != nil {
		return secret, fmt.Errorf("secret_file: %w", err)
	}
	return secret, nil
}

// edgeCredential is what edges show to gateways. It is not the key of their tunnels.
func edgeCredential(edges control.Secret) string { return edges.Derive(control.ForInternal).Hex() }
