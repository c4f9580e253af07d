package web_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/netio/web"
)

// A hub's owner answers a packet as soon as it arrives. A game loop would call Drain at each tick instead.
func ExampleHub() {
	hub := web.NewHub(web.Config{})
	defer hub.Close()
	server := httptest.NewServer(http.HandlerFunc(hub.ServeWebSocket))
	defer server.Close()

	client, err := web.DialWebSocket(context.Background(), server.URL, nil)
	if err != nil {
		panic(err)
	}
	defer func() { _ = client.Close() }()
	_, _ = client.Write([]byte("ping"))

	<-hub.Arrivals()
	hub.Drain(func(_ time.Duration, from netip.AddrPort, packet []byte) {
		hub.Send(from, bytes.ToUpper(packet))
	})

	answer := make([]byte, 16)
	n, _ := client.Read(answer)
	fmt.Println(string(answer[:n]))
	// Output: PING
}
