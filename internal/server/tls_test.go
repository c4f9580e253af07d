package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/client/remote"
	"github.com/tickwire/tickwire/examples/arena"
	"github.com/tickwire/tickwire/internal/server"
)

func withTLSFiles(t *testing.T) server.Config {
	dir := t.TempDir()
	return server.Config{TLSCert: filepath.Join(dir, "cert.pem"), TLSKey: filepath.Join(dir, "key.pem")}
}

// issue writes a new certificate for loopback, and returns the settings of a client that trusts only it.
func issue(t *testing.T, config server.Config) *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	require.NoError(t, os.WriteFile(config.TLSCert, public, 0o600))
	require.NoError(t, os.WriteFile(config.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(public))
	return &tls.Config{RootCAs: roots}
}

func TestCertificateFilesServeEveryTransportAcrossARenewal(t *testing.T) {
	t.Parallel()
	config := withTLSFiles(t)
	trust := issue(t, config)
	s := start(t, arena.Game, config)
	s.bot(remote.Config{Transport: remote.WebSocket, TLS: trust})
	s.playOn(1)

	trust = issue(t, config)
	s.playUntil(func() bool {
		conn, err := tls.Dial("tcp", strings.TrimPrefix(s.URL(), "https://"), trust)
		return err == nil && conn.Close() == nil
	})
	s.bot(remote.Config{Transport: remote.WebTransport, TLS: trust})
	s.bot(remote.Config{Transport: remote.UDP, TLS: trust})
	s.playOn(5)
}

func TestGuestRulesHoldUnderTLS(t *testing.T) {
	config := withTLSFiles(t)
	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: issue(t, config), ForceAttemptHTTP2: true}}
	s := start(t, arena.Game, config)
	defer browser.CloseIdleConnections()
	post := func(host, origin string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL()+"/join", strings.NewReader(joinBody("p1")))
		require.NoError(t, err)
		request.Host = host
		request.Header.Set("Origin", origin)
		response, err := browser.Do(request)
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		answer, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(answer)
	}

	status, answer := post("localhost", "https://localhost")
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, answer, `"wss://localhost/play"`)
	assert.Contains(t, answer, `"https://localhost:`, "the name that the certificate is checked against")
	assert.NotContains(t, answer, "certificateHashes")
	for _, foreign := range [][2]string{{"localhost", "http://localhost"}, {"localhost", "https://game.example"}, {"game.example", "https://game.example"}} {
		status, _ := post(foreign[0], foreign[1])
		assert.Equal(t, http.StatusUnauthorized, status, foreign)
	}
}
