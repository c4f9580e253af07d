package web_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netio/web"
)

const day = 24 * time.Hour

func served(t *testing.T, from web.Certificates) *tls.Certificate {
	certificate, err := from.GetCertificate(nil)
	require.NoError(t, err)
	return certificate
}

func TestSelfSignedCertificateIsAlwaysAnnouncedAndValid(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		certificates := web.SelfSigned()
		for _, idle := range []time.Duration{time.Hour, 9 * day, 100 * day} {
			for range 300 {
				time.Sleep(idle)
				announced := certificates.Hashes()
				time.Sleep(time.Hour) // the client is on its way
				leaf := served(t, certificates).Leaf
				hash := sha256.Sum256(leaf.Raw)
				require.Contains(t, announced, hash[:])
				require.WithinRange(t, time.Now(), leaf.NotBefore.Add(day), leaf.NotAfter.Add(-day))
				require.Less(t, leaf.NotAfter.Sub(leaf.NotBefore), 14*day)
			}
		}
	})
}

func TestClientRefusesACertificateThatWasNotAnnounced(t *testing.T) {
	r := newRig(t, web.Config{})
	r.hashes = web.SelfSigned().Hashes()
	_, err := overWebTransport(r)
	assert.ErrorContains(t, err, "none of the trusted hashes")
	r.hashes = nil
	_, err = overWebTransport(r)
	assert.ErrorContains(t, err, "x509")
}

func TestHalfRenewedFilesLeaveTheOldCertificateServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		certFile, keyFile := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
		writeCert := func(c *tls.Certificate) {
			require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Leaf.Raw}), 0o600))
		}
		writeKey := func(c *tls.Certificate) {
			der, err := x509.MarshalPKCS8PrivateKey(c.PrivateKey)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600))
		}
		old, renewed := served(t, web.SelfSigned()), served(t, web.SelfSigned())
		writeCert(old)
		writeKey(old)
		var log bytes.Buffer
		files, err := web.LoadCertificates(certFile, keyFile, slog.New(slog.NewTextHandler(&log, nil)))
		require.NoError(t, err)

		writeCert(renewed)
		for range 3 {
			time.Sleep(time.Second)
			assert.Equal(t, old.Certificate, served(t, files).Certificate)
		}
		assert.Equal(t, 1, strings.Count(log.String(), "unusable"))
		writeKey(renewed)
		time.Sleep(time.Second)
		assert.Equal(t, renewed.Certificate, served(t, files).Certificate)
	})
}
