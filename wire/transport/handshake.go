package transport

import "time"

// A handshake is hello, challenge, request, and then an acceptance or a refusal.
// Each message starts with its kind and the client's nonce, and each answer is
// shorter than its question.
const (
	kindHello byte = iota + 1
	kindChallenge
	kindRequest
	kindAcceptance
	kindRefusal
)

const (
	// Version is the protocol's, as a hello gives it.
	Version = 1

	prefixSize     = 1 + nonceSize
	nonceSize      = 16
	helloSize      = 64
	challengeSize  = prefixSize + cookieSize
	minRequestSize = prefixSize + cookieSize + 8 + minTokenSize + tagSize
	maxRequestSize = minRequestSize - minTokenSize + maxTokenSize
	acceptanceSize = prefixSize + nonceSize + idSize + 4 + tagSize
	refusalSize    = prefixSize + 1 + tagSize
)

// nonce is one side's random share of a connection's keys.
type nonce [nonceSize]byte

func appendPrefix(b []byte, kind byte, client nonce) []byte {
	return append(append(b, kind), client[:]...)
}

func clientNonce(message []byte) nonce { return nonce(message[1:]) }

func appendHello(b []byte, client nonce) []byte {
	var padding [helloSize - prefixSize - 2]byte
	b = le.AppendUint16(appendPrefix(b, kindHello, client), Version)
	return append(b, padding[:]...)
}

// request asks for a connection. Its signature proves that the client knows the secret.
type request struct {
	client nonce
	cookie cookie
	schema uint64
	token  []byte
}

func (r *request) append(b []byte, secret *Secret) []byte {
	b = append(appendPrefix(b, kindRequest, r.client), r.cookie[:]...)
	b = le.AppendUint64(b, r.schema)
	return sign(secret, append(b, r.token...))
}

func parseRequest(message []byte) (request, bool) {
	if len(message) < minRequestSize || len(message) > maxRequestSize {
		return request{}, false
	}
	body := message[prefixSize : len(message)-tagSize]
	return request{
		client: clientNonce(message),
		cookie: cookie(body),
		schema: le.Uint64(body[cookieSize:]),
		token:  body[cookieSize+8:],
	}, true
}

// acceptance is the rest of what a client needs to set up its end.
type acceptance struct {
	server  nonce
	id      connID
	timeout time.Duration
}

func (a *acceptance) append(b []byte, client nonce, secret *Secret) []byte {
	b = append(appendPrefix(b, kindAcceptance, client), a.server[:]...)
	b = le.AppendUint32(a.id.append(b), uint32(a.timeout.Milliseconds()))
	return sign(secret, b)
}

// parseAcceptance reads a message of acceptanceSize bytes.
func parseAcceptance(message []byte) acceptance {
	body := message[prefixSize:]
	return acceptance{
		server:  nonce(body),
		id:      parseID(body[nonceSize:]),
		timeout: time.Duration(le.Uint32(body[nonceSize+idSize:])) * time.Millisecond,
	}
}

// noSecret signs the refusals of a server that shares no secret with the client.
var noSecret Secret

func appendRefusal(b []byte, client nonce, why Reason, secret *Secret) []byte {
	return sign(secret, append(appendPrefix(b, kindRefusal, client), byte(why)))
}
