package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"log/slog"
	"sync"
	"time"
)

const (
	day = 24 * time.Hour
	// Browsers trust a hash only if its certificate lasts under 14 days. Each one
	// is announced for a term and served for the next, with slack for wrong clocks.
	term, slackBefore, slackAfter = 5 * day, day, 2 * day

	rereadInterval = time.Second
)

// Certificates is a supply of TLS certificates that stay valid. It is safe for concurrent use.
type Certificates interface {
	// GetCertificate suits the field of that name in [tls.Config].
	GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// Hashes returns the SHA-256 hashes that a client must be told to trust, if any.
	Hashes() [][]byte
}

// SelfSigned returns certificates that need no set-up. Their hashes name the
// next one too, so that a renewal fails no client on its way to connect.
func SelfSigned() Certificates { return new(selfSigned) }

type selfSigned struct {
	mu            sync.Mutex
	current, next *tls.Certificate
}

func (s *selfSigned) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	current, _ := s.renewed()
	return current, nil
}

func (s *selfSigned) Hashes() [][]byte {
	current, next := s.renewed()
	return [][]byte{hashOf(current.Leaf), hashOf(next.Leaf)}
}

func (s *selfSigned) renewed() (current, next *tls.Certificate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for isOlder(s.current, 2*term) || isOlder(s.next, term) {
		s.current, s.next = s.next, makeCertificate()
	}
	return s.current, s.next
}

func isOlder(c *tls.Certificate, age time.Duration) bool {
	return c == nil || time.Since(c.Leaf.NotBefore) > slackBefore+age
}

func hashOf(c *x509.Certificate) []byte {
	hash := sha256.Sum256(c.Raw)
	return hash[:]
}

func makeCertificate() *tls.Certificate {
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Tickwire"},
		NotBefore: time.Now().Add(-slackBefore), NotAfter: time.Now().Add(2*term + slackAfter),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

// must is for calls whose arguments are fixed and right.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// LoadCertificates returns the certificate in a pair of PEM files. Handshakes
// read them again, at most once a second. While they are unusable, as in the
// middle of a renewal, the last good pair is served and logger is warned.
func LoadCertificates(certFile, keyFile string, logger *slog.Logger) (Certificates, error) {
	f := &files{certFile: certFile, keyFile: keyFile, logger: logger}
	if err := f.read(); err != nil {
		return nil, err
	}
	return f, nil
}

type files struct {
	certFile, keyFile string
	logger            *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
	broken  bool
}

func (f *files) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) >= rereadInterval {
		err := f.read()
		if err != nil && !f.broken {
			f.logger.Warn("the certificate files are unusable, so the last good certificate is served", "file", f.certFile, "error", err)
		}
		f.broken = err != nil
	}
	return f.current, nil
}

func (*files) Hashes() [][]byte { return nil }

func (f *files) read() error {
	f.readAt = time.Now()
	pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err == nil {
		f.current = &pair
	}
	return err
}
